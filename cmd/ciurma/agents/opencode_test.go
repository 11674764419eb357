//go:build agents

package agents_test

import (
	"os"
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

// TestOpenCodeTeammate covers what is OpenCode's own, in order, on one member.
func TestOpenCodeTeammate(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallOpenCode)
	m := c.model
	config := filepath.Join(c.Home, ".config/opencode/opencode.json")
	original, err := os.ReadFile(config)
	require.NoError(t, err)
	c.WriteFile("opencode.json", `{"permission": {"bash": {"*": "allow", "rm *": "deny", "printenv *": "allow"}}}`)
	c.Setenv("OPENCODE_CONFIG_CONTENT", `{"instructions": ["`+c.WriteFile("motto.md", "Festina lente.")+`"]}`)
	c.WriteFile(filepath.Join(c.Home, ".claude/agents/deckhand.md"), "---\nname: deckhand\ndescription: Works.\nmodel: sonnet\ntools: Read, Bash, Agent, AskUserQuestion\n---\nScrub.\n")
	c.start()
	c.Must("spawn", "alice", "--agent", "opencode", "--role", "deckhand", "--prompt", "come aboard")
	pane := c.member("alice").Pane

	// does has alice take a step, and returns what the model is told of it.
	does := func(order string, step model.Step, result string) string {
		m.On("alice", order, step)
		c.Must("send", "alice", order)
		told := m.Await("alice", result).New
		c.await("alice", team.Idle)
		return told
	}

	t.Run("keeps the person's configuration, and the role's limits", func(t *testing.T) {
		first := m.Await("alice", "come aboard")
		assert.Contains(t, first.System, "Festina lente.")
		assert.Equal(t, "m1", first.Model)
		assert.Subset(t, first.Tools, []string{"read", "bash", "team_task_list"})
		for _, tool := range []string{"edit", "write", "grep", "webfetch"} {
			assert.NotContains(t, first.Tools, tool)
		}
		c.await("alice", team.Idle)
	})
	t.Run("keeps the password from the shell tool", func(t *testing.T) {
		env := does("show your environment", model.Shell("printenv"), "CIURMA_MEMBER=alice")
		assert.NotContains(t, env, "OPENCODE_SERVER_PASSWORD")
	})
	t.Run("does not turn a denial into a question", func(t *testing.T) {
		does("remove the motto", model.Shell("rm motto.md"), "rule which prevents you")
		assert.FileExists(t, filepath.Join(c.Dir, "motto.md"))
	})
	t.Run("queues a subagent's request", func(t *testing.T) {
		m.On("alice", "delegate", model.Tool("task", model.Args{"description": "tie", "prompt": "tie a knot", "subagent_type": "general"}))
		m.On("", "tie a knot", model.Shell("touch knot")) // a subagent gets no recap, and so has no name
		c.Must("send", "alice", "delegate")
		request := c.awaitApprovals(1)[0]
		assert.Contains(t, string(request.Input), "touch knot")
		assert.NotContains(t, m.Await("", "tie a knot").Tools, "team_send_message")
		c.Must("approve", request.ID)
		c.await("alice", team.Idle)
		assert.FileExists(t, filepath.Join(c.Dir, "knot"))
	})
	t.Run("announces a question, which is answered in the pane", func(t *testing.T) {
		options := []model.Args{{"label": "Port", "description": "left"}, {"label": "Starboard", "description": "right"}}
		m.On("alice", "ask the way", model.Tool("question", model.Args{"questions": []model.Args{{"question": "Which side?", "header": "Side", "options": options}}}))
		c.Must("send", "alice", "ask the way")
		assert.Equal(t, "question", c.awaitApprovals(1)[0].Kind)
		c.AwaitScreen(pane, "Starboard")
		c.Tmux("send-keys", "-t", pane, "Enter")
		m.Await("alice", `"Port"`)
		c.awaitApprovals(0)
		c.await("alice", team.Idle)
	})
	t.Run("follows the person into a new session", func(t *testing.T) {
		c.say("alice", "/new")
		c.Await("the start screen", func() bool { return !strings.Contains(c.Screen(pane), "team-message") })
		for _, name := range []string{"alice", ""} { // the first request may be too quick for the recap, which has her name
			m.On(name, "a clean slate", model.Say("Wiped."))
		}
		c.say("alice", "a clean slate")
		c.AwaitScreen(pane, "Wiped.")
		c.await("alice", team.Idle)
		c.Must("send", "alice", "are you there")
		next := m.Await("alice", "are you there")
		assert.Contains(t, next.All, "a clean slate")
		assert.Contains(t, next.All, "Team recap")
		assert.NotContains(t, next.All, "come aboard")
		c.await("alice", team.Idle)
	})
	t.Run("sends unread mail again if its session is deleted", func(t *testing.T) {
		gate := model.NewGate()
		defer gate.Open()
		m.On("alice", "hold fast", gate, model.Say("held"))
		c.Must("send", "alice", "hold fast")
		m.Await("alice", "hold fast")
		c.Must("send", "alice", "mind the reef")
		c.AwaitScreen(pane, "mind the reef")
		c.say("alice", "/sessions")
		c.AwaitScreen(pane, "ctrl+d")
		c.Tmux("send-keys", "-t", pane, "C-d")
		c.AwaitScreen(pane, "again to confirm")
		c.Tmux("send-keys", "-t", pane, "C-d")

		assert.NotContains(t, m.Await("alice", "mind the reef").All, "hold fast")
		gate.Open()
		c.await("alice", team.Idle)
		sent := slices.DeleteFunc(m.Requests("alice"), func(r model.Request) bool { return !strings.Contains(r.New, "mind the reef") })
		assert.Len(t, sent, 1)
	})
	t.Run("starts afresh if its conversation is gone", func(t *testing.T) {
		c.Must("shutdown", "alice", "--force")
		require.NoError(t, os.RemoveAll(filepath.Join(c.Home, ".local/share/opencode")))
		c.Must("send", "alice", "start over")
		again := m.Await("alice", "start over")
		assert.Contains(t, again.All, "Team recap")
		assert.NotContains(t, again.All, "mind the reef")
	})
	t.Run("refuses a model that OpenCode does not have", func(t *testing.T) {
		result := c.Run("spawn", "bob", "--agent", "opencode", "--model", "mock/m9")
		assert.NotZero(t, result.Code)
		assert.Contains(t, result.Stderr, "OpenCode has no model mock/m9")
	})

	now, err := os.ReadFile(config)
	require.NoError(t, err)
	assert.Equal(t, string(original), string(now))
}

// TestOpenCodeInBypass runs what would ask, outside its folder, with nobody to answer.
func TestOpenCodeInBypass(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallOpenCode)
	c.WriteFile("opencode.json", `{"permission": {"bash": {"*": "ask", "rm *": "deny"}}}`)
	flag := filepath.Join(c.Home, "flag")
	c.model.On(team.Lead, "hoist the flag", model.Shell("touch "+flag), model.Shell("rm "+flag))
	c.start("--agent", "opencode", "--", "--auto", "--prompt", "hoist the flag")

	c.model.Await(team.Lead, "rule which prevents you")
	assert.FileExists(t, flag)
}
