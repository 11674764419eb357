//go:build agents

package agents_test

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

// toolsOf returns the tools of a request as they were sent. Codex sends them as its first input.
func toolsOf(t *testing.T, r model.Request) string {
	var body struct {
		Tools json.RawMessage
		Input []struct{ Tools json.RawMessage }
	}
	require.NoError(t, json.Unmarshal(r.Body, &body))
	tools := string(body.Tools)
	for _, item := range body.Input {
		tools += string(item.Tools)
	}
	require.Contains(t, tools, "send_message")
	return tools
}

// command has the person run one of the agent's own commands, and waits until it is done.
// It is pasted, since Codex takes an Enter that follows quick keys for a part of them.
func (c *crew) command(name, line string, done func(screen string) bool) {
	c.t.Helper()
	pane := c.await(name, team.Idle).Pane
	c.Tmux("set-buffer", line, ";", "paste-buffer", "-p", "-t", pane)
	c.AwaitScreen(pane, line)
	c.Tmux("send-keys", "-t", pane, "Enter")
	c.Await(line+" to be done", func() bool { return done(c.Screen(pane)) })
}

func TestMembersShareASystemPromptAndAreToldWhereTheyAre(t *testing.T) {
	t.Parallel()
	// What each CLI itself puts in the system prompt for a folder or a mode.
	own := map[string]string{"codex": `(?s)\n<collaboration_mode>.*</collaboration_mode>`, "opencode": `(Working directory|Workspace root folder): .*`}
	for _, v := range vendors {
		t.Run(v.name, func(t *testing.T) {
			t.Parallel()
			c := newCrew(t, v.install)
			m := c.model
			shared := func(r model.Request) string { return regexp.MustCompile(own[v.name]).ReplaceAllString(r.System, "") }
			c.WriteFile("README", "")
			c.commitAll()
			require.NoError(t, c.Command("git", "switch", "-qc", "voyage").Run())
			c.Must("trust")
			c.start("--agent", v.name, "--permission-mode", "manual", "Begin now.")
			lead := m.Await(team.Lead, "Begin now.")
			assert.Contains(t, lead.All, "you are team-lead in the team crew. Other members: none. Your folder is "+c.Dir+", on the branch voyage.")

			first := func(name string, flags ...string) model.Request {
				c.Must(append([]string{"spawn", name, "--prompt", "Come aboard."}, flags...)...)
				r := m.Await(name, "Come aboard.")
				assert.Len(t, m.Requests(name), 1, "the recap costs no request")
				return r
			}
			alice := first("alice")
			flags := []string{"--worktree", "--plan"}
			if v.name == "opencode" { // whose plan agent has other subagents to offer
				flags = flags[:1]
			}
			bob := first("bob", flags...)
			assert.Contains(t, bob.All, "Other members: team-lead ("+v.name+"), alice ("+v.name+").")
			assert.Regexp(t, `Your folder is \S+/bob, on the branch ciurma/crew/bob\. It is a git worktree`, bob.All)
			assert.Equal(t, shared(alice), shared(bob))
			assert.Equal(t, toolsOf(t, alice), toolsOf(t, bob))
			c.Must("shutdown", "bob", "--force")

			recapFollows := func(command, branch string, done func(screen string) bool) {
				require.NoError(t, c.Command("git", "switch", "-qc", branch).Run())
				c.command("alice", command, done)
				c.await("alice", team.Idle)
				before, question := len(m.Requests("alice")), "Where are we, now that all is "+branch+"?"
				c.Must("send", "alice", question)
				assert.Contains(t, m.Await("alice", question).All, "on the branch "+branch+".")
				c.await("alice", team.Idle)
				assert.Len(t, m.Requests("alice"), before+1, "the recap costs no request")
			}
			m.Always("alice", "<summary>", model.Say("<summary>We sailed.</summary>"))
			recapFollows("/compact", "compacted", regexp.MustCompile(`Compacted|Context compacted|Untitled`).MatchString)
			if v.name == "claude" { // the others' own tests have /new
				old := c.member("alice").Conversation
				recapFollows("/clear", "cleared", func(string) bool { return c.member("alice").Conversation != old })
			}
			c.Must("shutdown", "alice", "--force")

			c.Must("stop")
			require.NoError(t, c.Command("git", "switch", "-qc", "resumed").Run())
			c.Must("resume", "--team", "crew", "--detach", "Go on.")
			resumed := m.Await(team.Lead, "Go on.")
			assert.Contains(t, resumed.All, "Begin now.", "the conversation goes on")
			assert.NotRegexp(t, `<team-message[^>]*>\s*Go on`, resumed.New, "a resume's prompt is the user's words")
			assert.Equal(t, lead.System, resumed.System)
			assert.Equal(t, toolsOf(t, lead), toolsOf(t, resumed))
			assert.Contains(t, resumed.All, "on the branch resumed.")
		})
	}
}

func TestClaudeIsToldWhereItIsWithItsHooksOff(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	c.WriteFile(filepath.Join(c.Home, ".claude/settings.json"), `{"disableAllHooks": true}`)
	c.start()
	c.spawnClaude("alice")
	told := "you are alice in the team crew. Other members: team-lead (command). Your folder is " + c.Dir
	c.Must("send", "alice", "Come aboard.")
	assert.Contains(t, c.model.Await("alice", "Come aboard.").System, told)
	c.command("alice", "/clear", func(screen string) bool { return !strings.Contains(screen, "Come aboard.") })
	c.say("alice", "Who am I?")
	assert.Contains(t, c.model.Await("alice", "Who am I?").System, told)
}

func TestASubagentIsNeitherATeammateNorALead(t *testing.T) {
	t.Parallel()
	job := model.Args{"name": "scout", "subagent_type": "general-purpose", "description": "look", "prompt": "Look about."}
	t.Run("claude", func(t *testing.T) {
		c := newCrew(t, (*testkit.World).InstallClaude)
		c.model.On(team.Lead, "Begin now.", model.Tool("Agent", job), model.Tool("Agent", job))
		c.model.On("", "Look about.", spawn("eve", "Stow away."),
			model.Team("send_message", model.Args{"to": "all", "message": "Stop.", "interrupt": true}), model.Team("task_list", nil))
		c.start("--agent", "claude", "--permission-mode", "manual", "Begin now.")
		refused := c.model.Await(team.Lead, "For a teammate, call spawn_teammate")
		assert.True(t, c.model.Await("", "Look about.").At.After(refused.At))
		c.model.Await("", "only team-lead has this tool")
		c.model.Await("", "only team-lead may interrupt")
		c.model.Await("", "No tasks.")
		assert.Empty(t, c.member("eve").Name)
	})
	t.Run("opencode", func(t *testing.T) {
		c := newCrew(t, (*testkit.World).InstallOpenCode)
		c.WriteFile("opencode.json", `{"agent": {"general-purpose": {"mode": "all", "description": "any"}}, "experimental": {"primary_tools": ["webfetch"]}}`)
		c.model.On(team.Lead, "Begin now.", model.Tool("task", job))
		c.model.On(team.Lead, "Look about.", spawn("eve", "Stow away."))
		c.start("--agent", "opencode", "--permission-mode", "manual", "Begin now.")
		assert.Subset(t, c.model.Await(team.Lead, "Begin now.").Tools, []string{"team_spawn_teammate", "team_send_message", "webfetch"})
		subagent := c.model.Await(team.Lead, "Look about.") // it has the lead's instructions
		assert.Contains(t, subagent.Tools, "team_task_list")
		assert.NotRegexp(t, `spawn_teammate|shutdown_teammate|review_plan|send_message|webfetch`, strings.Join(subagent.Tools, " "))
	})
}
