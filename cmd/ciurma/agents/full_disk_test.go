//go:build agents

package agents_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

func TestMailThatIsHeardOnAFullDiskSurvivesACrash(t *testing.T) {
	t.Parallel()
	for agent, test := range map[string]struct {
		install     func(*testkit.World, *model.Server)
		transcripts string // their folder, in the home
	}{
		"claude": {(*testkit.World).InstallClaude, ".claude/projects"},
		"codex":  {(*testkit.World).InstallCodex, ".codex/sessions"},
	} {
		t.Run(agent, func(t *testing.T) {
			testkit.WithPrivateMounts(t, func(t *testing.T) {
				c := newCrew(t, test.install)
				disk := testkit.Mount(t, filepath.Join(c.Home, test.transcripts), 8<<20, 0)
				c.start()
				c.Must("spawn", "alice", "--agent", agent)
				c.tellAlice("warm up")

				disk.Fill()
				c.tellAlice(longMessage("the code is 4711"))
				inbox, err := c.team().Mail("alice")
				require.NoError(t, err)
				assert.Len(t, inbox, 1, "it stays in the inbox")
				c.tellAlice("still there?")
				assert.Equal(t, 1, c.shown("alice", "the code is 4711"), "the live model is shown it once")

				pid := c.member("alice").PID
				c.kill("alice")
				disk.Free()
				c.Await("alice to be back", func() bool { return !slices.Contains([]int{0, pid}, c.member("alice").PID) })
				c.tellAlice("after the crash")
				assert.Equal(t, 1, c.shown("alice", "the code is 4711"), "the next run has it once")
			})
		})
	}
}

func TestMailLeavesTheInboxOfAClaudeThatKeepsNoTranscript(t *testing.T) {
	t.Parallel()
	c := claudeCrew(t, `{"env": {"CLAUDE_CODE_SKIP_PROMPT_HISTORY": "1"}}`)
	c.spawnClaude("alice")
	for _, text := range []string{"the code is 4711", "still there?"} {
		c.tellAlice(text)
		c.Await("an empty inbox", func() bool {
			inbox, err := c.team().Mail("alice")
			return err == nil && len(inbox) == 0
		})
		assert.Contains(t, c.Run("log").Stdout, text)
	}
	transcripts, err := filepath.Glob(filepath.Join(c.Home, ".claude/projects/*/*.jsonl"))
	require.NoError(t, err)
	assert.Empty(t, transcripts, "the setting has its effect")
}

// tellAlice sends her a message, and returns once she has answered it.
func (c *crew) tellAlice(text string) {
	c.t.Helper()
	c.Must("send", "alice", text)
	c.model.Await("alice", text)
	c.await("alice", team.Idle)
}

// longMessage does not fit in what is left of a file's last block.
func longMessage(text string) string { return text + strings.Repeat(" and so on", 1000) }
