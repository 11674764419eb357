//go:build agents

package agents_test

import (
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

// stoppedByUser is in the reminder that Claude Code adds once a key has ended a turn.
const stoppedByUser = "You were stopped before you had finished"

// stopsSoon is in the status of a member that a pause has yet to stop.
const stopsSoon = "it stops after the step in hand"

func (c *crew) awaitReason(name, text string) (m team.MemberStatus) {
	c.t.Helper()
	c.Await("the status of "+name+" to say "+text, func() bool {
		m = c.member(name)
		return strings.Contains(m.Reason, text)
	})
	return m
}

// delegate has alice leave a subagent waiting for a file, and stop.
func (c *crew) delegate(file string) {
	c.t.Helper()
	c.model.On("", "wait for "+file, waitInShell(file))
	c.model.On("alice", "delegate "+file, model.Tool("Agent", model.Args{
		"description": "wait", "prompt": "wait for " + file, "subagent_type": "general-purpose", "run_in_background": true,
	}), model.Say("Delegated."))
	c.Must("send", "alice", "delegate "+file)
	c.awaitFile(file + ".begun")
	assert.Equal(c.t, team.Working, c.awaitReason("alice", "waiting for its subagents").State)
}

func TestTheStateOfClaudeIsTrue(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	m := c.model
	c.Setenv("CLAUDE_CODE_MAX_RETRIES", "10")
	c.WriteFile(filepath.Join(c.Home, ".claude/settings.json"), `{"editorMode": "vim", "fallbackModel": ["haiku"], "permissions": {"allow": ["Bash"]}}`)
	c.start()
	c.spawnClaude("alice", "--model", "opusplan")
	pane := c.member("alice").Pane
	c.Tmux("resize-window", "-t", pane, "-x", "220", "-y", "60")

	t.Run("with a server in the background", func(t *testing.T) {
		m.On("alice", "serve", model.Tool("Bash", model.Args{"command": "sleep 600", "run_in_background": true}), model.Say("It listens."))
		c.Must("send", "alice", "serve")
		c.awaitOutput("It listens.", "inbox", "--as", team.Lead)
		assert.Equal(t, "running 1 shell in the background", c.await("alice", team.Idle).Reason)
		c.Must("interrupt", "alice")
		c.Must("interrupt", "alice")
	})

	t.Run("paused in a tool call that then fails", func(t *testing.T) {
		m.On("alice", "build it", model.Shell("touch build.begun; until [ -e build ]; do sleep 0.05; done; false"))
		c.Must("send", "alice", "build it")
		c.awaitFile("build.begun")
		before := len(m.Requests("alice"))
		assert.Contains(t, c.Run("pause").Stderr, "alice is working")
		c.awaitReason("alice", stopsSoon)
		c.WriteFile("build", "")
		c.await("alice", team.Idle)
		assert.Len(t, m.Requests("alice"), before)

		c.Must("continue")
		assert.NotContains(t, m.Await("alice", "Your last turn was cut off").All, stoppedByUser)
		c.await("alice", team.Idle)
	})

	t.Run("at the token cap", func(t *testing.T) {
		before := len(m.Requests("alice"))
		c.Await("the count", func() bool { return c.member("alice").Tokens.Output == int64(before*model.OutputTokens) })
		c.Must("continue", "--max-tokens", strconv.FormatInt(c.member("alice").Tokens.Spent()+1, 10))
		m.On("alice", "spend", waitInShell("spent"), model.Say("All spent."))
		c.Must("send", "alice", "spend")
		c.awaitReason("alice", stopsSoon)
		c.WriteFile("spent", "")
		c.await("alice", team.Idle)
		assert.Len(t, m.Requests("alice"), before+1)

		c.Must("continue", "--max-tokens", "0")
		c.awaitOutput("All spent.", "inbox", "--as", team.Lead)
		c.await("alice", team.Idle)
	})

	t.Run("paused in a subagent", func(t *testing.T) {
		c.delegate("tide")
		before := len(m.Requests("alice")) + len(m.Requests(""))
		c.Must("pause")
		c.awaitReason("alice", stopsSoon)
		c.WriteFile("tide", "")
		c.await("alice", team.Idle)
		assert.Equal(t, before, len(m.Requests("alice"))+len(m.Requests("")))

		c.Must("continue")
		assert.Contains(t, m.Await("alice", "That stops subagents too").New, "Your last turn was cut off")
		c.await("alice", team.Idle)
	})

	t.Run("while it retries", func(t *testing.T) {
		end := m.Outage("alice", http.StatusTooManyRequests, "slow down")
		c.Must("send", "alice", "try hard")
		assert.Equal(t, team.Working, c.awaitReason("alice", "retrying").State)
		end()
		assert.NotContains(t, c.await("alice", team.Idle).Reason, "retrying")
	})

	t.Run("interrupted in vim mode, with a draft", func(t *testing.T) {
		const draft = "half a thought"
		c.Tmux("send-keys", "-t", pane, "-l", draft)
		c.AwaitScreen(pane, draft)
		c.delegate("dawn")
		before := len(m.Requests("alice"))
		c.Must("interrupt", "alice")
		c.await("alice", team.Idle)
		assert.Len(t, m.Requests("alice"), before)

		m.On("alice", "keep at it", waitInShell("ever"))
		c.Must("send", "alice", "keep at it")
		c.awaitFile("ever.begun")
		c.Must("interrupt", "alice")
		alice := c.member("alice")
		assert.Equal(t, team.Idle, alice.State)
		assert.Contains(t, alice.Reason, "type in its pane")
		assert.Contains(t, c.Screen(pane), draft)
	})

	t.Run("after a turn on a fallback model", func(t *testing.T) {
		m.On("alice", "rush hour", model.Fail(529, "Overloaded"), model.Shell("echo rerouted"))
		c.Must("send", "alice", "rush hour")
		require.Contains(t, m.Await("alice", "rerouted").Model, "haiku")
		assert.Equal(t, "opusplan", c.await("alice", team.Idle).Model)
		c.Must("restart", "alice")
		c.Must("send", "alice", "calm again")
		assert.Contains(t, m.Await("alice", "calm again").Model, "sonnet")
	})
}

func TestWithHooksOffADialogIsAnnouncedAndAPauseOwnsUpToItsKey(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	c.WriteFile(filepath.Join(c.Home, ".claude/settings.json"), `{"disableAllHooks": true}`)
	c.WriteFile(filepath.Join(c.Home, ".claude/keybindings.json"), `{"bindings": [{"context": "Chat", "bindings": {"escape": null}}]}`)
	c.model.On("bob", "wait", waitInShell("ever"))
	c.start()
	c.spawnClaude("bob", "--prompt", "wait")
	assert.Equal(t, "question", c.awaitApprovals(1)[0].Kind)

	assert.Contains(t, c.Run("pause").Stderr, "bob is blocked")
	c.Tmux("send-keys", "-t", c.member("bob").Pane, "Enter")
	c.awaitApprovals(0)
	assert.Equal(t, team.Idle, c.awaitReason("bob", "stopped with Esc, since ciurma's hooks do not run").State)
}
