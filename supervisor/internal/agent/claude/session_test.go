package claude

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/inbox"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

// A rig is a session whose hooks and status reports the test plays one by one.
type rig struct {
	*session
	host     *agenttest.Host
	terminal sync.Mutex // one goroutine at a time writes to it
}

func startRig(t *testing.T, spec agent.Spec) *rig {
	t.Helper()
	r := &rig{host: agenttest.NewHost(t)}
	spec.Scratch, spec.Env = t.TempDir(), []string{"HOME=" + t.TempDir()}
	r.session = newSession(t.Context(), spec, r.host)
	var err error
	r.command, err = r.prepare()
	require.NoError(t, err)
	r.toolsListed.set()
	return r
}

func (r *rig) hook(call hookCall) hookReply { return r.onHook(context.Background(), call) }

// play feeds a session hooks, which are capitalised, and status reports.
func (r *rig) play(steps ...string) {
	for i, step := range steps {
		if step[0] < 'a' {
			r.hook(hookCall{Event: step, Answer: fmt.Sprint("said at ", i)})
		} else {
			r.terminal.Lock()
			r.Output([]byte(statusOpening + "state=" + step + "\x1b\\"))
			r.terminal.Unlock()
		}
	}
}

func TestHowATurnEnds(t *testing.T) {
	const prompt = "UserPromptSubmit"
	for name, test := range map[string]struct {
		steps []string
		want  []agent.TurnEnded
	}{
		"with an answer":               {[]string{prompt, "working", "Stop", "done"}, []agent.TurnEnded{{Answer: "said at 2"}}},
		"by Esc, which no hook sees":   {[]string{prompt, "working", "idle"}, []agent.TurnEnded{{Interrupted: true}}},
		"in an error":                  {[]string{prompt, "working", "StopFailure", "error"}, []agent.TurnEnded{{Failure: "said at 2"}}},
		"in an error, status first":    {[]string{prompt, "working", "error:msg=NDI5", "StopFailure"}, []agent.TurnEnded{{Failure: "429"}}},
		"into a queued prompt":         {[]string{prompt, "working", "Stop", prompt}, []agent.TurnEnded{{Answer: "said at 2"}}},
		"not while a hook says no":     {[]string{prompt, "working", "Stop", "PreToolUse", "Stop", "done"}, []agent.TurnEnded{{Answer: "said at 4"}}},
		"not with a subagent's":        {[]string{prompt, "working", "done:id=7"}, nil},
		"not at /clear, which is none": {[]string{"idle", "working", "idle"}, nil},
		"with no status sequence":      {[]string{prompt, "Stop"}, []agent.TurnEnded{{Answer: "said at 1"}}},
	} {
		t.Run(name, func(t *testing.T) {
			r := startRig(t, agent.Spec{})
			r.play(test.steps...)
			assert.Equal(t, test.want, agenttest.Reported[agent.TurnEnded](r.host))
		})
	}
}

func TestATurnThatOnlyTheTranscriptTellsOfEnds(t *testing.T) {
	r, mail := startRig(t, agent.Spec{}), agenttest.Mail("a")
	r.sender.add(mail, r.transcript.holds)
	r.play("idle", "working")
	r.onMailInTranscript([]string{agent.Ref(mail[0])})
	r.play("done")
	assert.Contains(t, r.host.Await(agent.TurnEnded{}), agent.MailSeen{IDs: []string{"a"}})
}

func TestOnlyTheTranscriptMakesAMessagePersisted(t *testing.T) {
	mail := make([]team.Mail, 4)
	rows := ""
	for i, row := range []string{
		`{"type":"user","message":{"content":%s}}`,
		`{"type":"attachment","attachment":{"type":"queued_command","prompt":%s}}`,
		`{"type":"queue-operation","content":%s}`,
		`{"type":"user","message":{"content":[{"type":"tool_result","content":%s}]}}`,
	} {
		mail[i] = team.Mail{Message: inbox.NewMessage("bob", "hello")}
		quoted, err := json.Marshal(agent.FrameOne(mail[i]))
		require.NoError(t, err)
		rows += fmt.Sprintf(row+"\n", quoted)
	}
	transcript := filepath.Join(t.TempDir(), "old.jsonl")
	require.NoError(t, os.WriteFile(transcript, []byte(rows), 0o600))

	r := startRig(t, agent.Spec{Resume: team.Conversation{ID: "old", Transcript: transcript}})
	require.NoError(t, r.Deliver(t.Context(), mail))
	assert.Equal(t, []agent.MailPersisted{{IDs: team.IDs(mail[:2])}}, agenttest.Reported[agent.MailPersisted](r.host))
	assert.Equal(t, agent.Frame(mail[2:]), r.sender.takeForHook(), "the rest is delivered again")
}

func TestAMessageThatNeverReachesTheTranscript(t *testing.T) {
	const prompt = "UserPromptSubmit"
	for name, test := range map[string]struct {
		steps  []string
		resent bool
	}{
		"and is answered":                    {steps: []string{"working", "Stop", "done"}},
		"and whose turn fails":               {steps: []string{"working", "StopFailure", "error"}},
		"and is acted on until Esc":          {steps: []string{"working", "PreToolUse", "idle"}},
		"and is answered before a later Esc": {steps: []string{"working", "Stop", "done", prompt, "working", "idle"}},
		"and is taken away":                  {steps: []string{"working", "idle"}, resent: true},
		"and is taken away before an answer": {steps: []string{"working", "idle", prompt, "working", "PreToolUse", "Stop", "done"}, resent: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r, mail := startRig(t, agent.Spec{}), agenttest.Mail("a")
				r.sender.add(mail, r.transcript.holds)
				r.transcript.unfollow = func() {} // there is no file to watch
				r.hook(hookCall{Event: prompt, Prompt: r.sender.takeForHook()})
				r.play(test.steps...)
				<-time.After(transcriptLag)
				synctest.Wait()

				assert.Empty(t, agenttest.Reported[agent.MailPersisted](r.host))
				assert.Equal(t, test.resent, r.sender.takeForHook() != "", "sent again")
				assert.Equal(t, !test.resent, len(agenttest.Reported[agent.MailUnsaved](r.host)) == 1, "reported unsaved")
			})
		})
	}
}

func FuzzStatusIsFoundHoweverOutputIsCut(f *testing.F) {
	f.Add([]byte("a"+statusQuery+"\x1b[1m"+statusOpening+"state=blocked:kind=question:msg=V2h5Pw==\a\x1b]750"), uint8(3))
	f.Add([]byte(statusOpening+statusOpening+"state=done\x1b\\"), uint8(1))
	f.Fuzz(func(t *testing.T, output []byte, size uint8) {
		output = output[:min(len(output), maxStatus)]
		var whole, pieces []status
		new(statusScanner).scan(output, func(s status) { whole = append(whole, s) })
		var scanner statusScanner
		for piece := range slices.Chunk(output, int(size)+1) {
			scanner.scan(piece, func(s status) { pieces = append(pieces, s) })
		}
		assert.Equal(t, whole, pieces)
	})
}

func FuzzParseKeepsOrTakesEveryArgument(f *testing.F) {
	f.Add("--tools", "Read,Bash(x y)", "--ide")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		if o, err := (Driver{}).Parse([]string{a, b, c}); err == nil {
			assert.Subset(t, []string{a, b, c}, o.Args)
		}
	})
}
