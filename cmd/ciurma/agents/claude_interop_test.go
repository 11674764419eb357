//go:build agents

package agents_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

func TestCiurmaWorksOnATeamThatClaudeCodeStarted(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude)
	m := c.model
	const anyone = "" // they have no briefing of ours
	c.Setenv("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "1")
	c.Setenv("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1")
	c.Setenv("ENABLE_TOOL_SEARCH", "false")
	m.On(anyone, "make a team", model.Tool("Agent", model.Args{"name": "alice", "description": "helper", "prompt": "Stand by for orders."}))
	c.Tmux("new-session", "-d", "-x", "200", "-y", "50", "-c", c.Dir, "--", "claude", "--permission-mode", "manual", "--teammate-mode", "tmux", "make a team")
	c.awaitOutput("alice", "status")
	m.Await(anyone, "Stand by for orders.")

	var teams []team.Summary
	c.decode(&teams, "teams")
	assert.Equal(t, team.TeamExternal, teams[0].State)
	var status team.Status
	c.decode(&status, "status")
	assert.Equal(t, team.Unknown, status.Members[1].State)

	c.Must("task", "add", "added from outside")
	c.Must("task", "add", "its dependent", "--after", "1")
	m.On(anyone, "look at the list", model.Tool("TaskList", nil), model.Tool("TaskCreate", model.Args{"subject": "added from inside", "description": "by alice"}))
	c.Must("send", "alice", "look at the list", "--wait")
	assert.Contains(t, m.Await(anyone, "added from outside").New, "blocked by #1")
	c.awaitOutput("added from inside", "task", "show", "3")
	c.Must("send", team.Lead, "a word for the lead", "--wait")
	m.Await(anyone, "a word for the lead")

	for _, command := range [][]string{{"spawn", "bob"}, {"shutdown", "alice"}, {"stop", "--force"}} {
		refused := c.Run(command...)
		assert.Equal(t, 3, refused.Code)
		assert.Contains(t, refused.Stderr, "needs ciurma's supervisor")
	}
	c.Must("clean")
	assert.FileExists(t, c.Home+"/.claude/teams/"+teams[0].Name+"/config.json")
	assert.Len(t, c.Panes(), 2)
}
