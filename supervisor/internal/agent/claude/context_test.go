package claude

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

func TestTheContextIsThatOfTheConversationsLatestRequest(t *testing.T) {
	r, project := startRig(t, memberSpec(team.Lead, "--continue")), newProject(t)
	request := func(input int) string {
		return fmt.Sprintf(`{"type":"assistant","message":{"usage":{"input_tokens":%d,"cache_read_input_tokens":2,"cache_creation_input_tokens":1,"output_tokens":50}}}`+"\n", input)
	}
	path := filepath.Join(project, "a.jsonl")
	appendRows(t, path, request(9000), request(100))
	r.enterConversation(t, project, "a", "resume")

	appendRows(t, filepath.Join(project, "a/subagents/agent-1.jsonl"), request(7000))
	appendRows(t, path, request(200), `{"type":"assistant","message":{"model":"<synthetic>","usage":{}}}`+"\n")
	r.Close()
	appendRows(t, path, `{"type":"system","subtype":"compact_boundary","compactMetadata":{"preTokens":253,"postTokens":30}}`+"\n")
	r.Close()

	assert.Equal(t, []agent.ContextUsed{{Tokens: 103}, {Tokens: 203}, {Tokens: 30}}, agenttest.Reported[agent.ContextUsed](r.host))
}

func TestOnlyTheCountOfTokensShowsThatAReplyGrows(t *testing.T) {
	// Frames as Claude Code draws them: on the whole screen, and under the cursor.
	for _, frame := range []func(string) string{
		func(cells string) string { return "\x1b[H\r\x1b[42B" + cells + "\x1b[39m\x1b[48;1H\x1b[46;3H" },
		func(cells string) string { return "\r\x1b[4A" + cells + "\r\r\n\r\n\r\n\r\n" },
	} {
		var w counterWatch
		for _, step := range []struct {
			what, cells string
			want        bool
		}{
			{"the first count", "✶ Stewing…\x1b[12G(8s\x1b[16G·\x1b[18G↓\x1b[20G432\x1b[24Gtokens)", false},
			{"the spinner", "\x1b[38;5;174m✽\x1b[3GS", false},
			{"the clock", "\x1b[12C\x1b[38;5;248m9", false},
			{"one digit", "\x1b[22G\x1b[38;5;248m5", true},
			{"a longer clock", "\x1b[13G10s · ↓ 435 tokens)", false},
			{"thousands", "\x1b[21G1.2k tokens)", true},
			{"a digit of those", "\x1b[23G3", true},
			{"a retry", "\x1b[K429 slow down · retrying in 3s · attempt 3/10", false},
			{"its countdown", "\x1b[29G2", false},
		} {
			before, after, _ := strings.Cut(frame(step.cells), "[")
			assert.Equal(t, step.want, w.moved([]byte(before)) || w.moved([]byte("["+after)), step.what)
		}
	}
}

func FuzzAnyOutputCanBeWatchedForItsCount(f *testing.F) {
	f.Add([]byte("\x1b[999A\x1b[999D↓ 1 tokens\x1b[999;999H界\x1b[K\x1b[0;0Hx\x1b[99999999999999999999Cx"))
	f.Fuzz(func(t *testing.T, output []byte) {
		assert.False(t, new(counterWatch).moved(output), "a first look has nothing to compare with")
	})
}
