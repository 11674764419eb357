package codex

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/roles"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

func TestAToolListGetsTheNearestSandboxThatCanChangeNoMore(t *testing.T) {
	var (
		everything = permissions{fullAccess, never, userReview, false}
		workspace  = permissions{workspaceWrite, never, userReview, false}
		nothing    = permissions{readOnly, never, userReview, false}
	)
	for _, c := range []struct {
		tools, denied string
		want          permissions
		said          string
	}{
		{"Read Write Edit Bash Glob Grep", "", everything, "coder: it has no web search"},
		{"Read Write Edit Bash(*) WebFetch", "TodoWrite", everything, "coder: it has no apps"},
		{"Read Write Edit", "", workspace, "reads through a shell"},
		{"Edit Bash(git:*)", "", workspace, "nothing outside its workspace"},
		{"Read Edit Bash", "Bash", workspace, "nothing outside its workspace"},
		{"Read Grep Bash", "", nothing, "read-only sandbox"},
		{"Read Write(docs/**) NotebookEdit", "", nothing, "read-only sandbox"},
		{"Read Edit Write", "Edit(go.sum)", nothing, "read-only sandbox"},
		{"WebSearch", "", nothing, "it has no shell, apps"},
		{"", "", nothing, "it has no shell, web search"},
	} {
		role := roles.Role{Name: "coder", Tools: strings.Fields(c.tools), DisallowedTools: strings.Fields(c.denied)}
		remarks, err := Driver{}.Check(agent.Spec{Role: role})
		require.NoError(t, err, c.tools)
		require.Len(t, remarks, 1, c.tools)
		assert.Contains(t, remarks[0], c.said)
		limits, _ := limitsOf(role)
		assert.Equal(t, &c.want, launchPermissions(team.Options{Mode: team.ModeBypass}, limits), c.tools)
	}
}

func TestARoleThatOnlyEditsCanStillAskForEachEdit(t *testing.T) {
	assert.Equal(t, &permissions{readOnly, onRequest, userReview, false}, launchPermissions(team.Options{Mode: team.ModeManual}, limits{noCommands: true}))
}

func TestAnMCPServerIsHeldToTheRolesLists(t *testing.T) {
	off := toolFilter{Enabled: new(false)}
	for name, c := range map[string]struct {
		role      roles.Role
		own, want toolFilter
	}{
		"not listed":        {role: roles.Role{Tools: []string{"Read", "mcp__db2"}}, want: off},
		"listed":            {role: roles.Role{Tools: []string{"mcp__db__*"}}},
		"the role's own":    {role: roles.Role{Tools: []string{"Read"}, NamedServers: []string{"db"}}},
		"some tools":        {role: roles.Role{Tools: []string{"mcp__db__get", "mcp__db__put"}}, own: toolFilter{Only: []string{"get", "drop"}}, want: toolFilter{Only: []string{"get"}}},
		"none in common":    {role: roles.Role{Tools: []string{"mcp__db__put"}}, own: toolFilter{Only: []string{"get"}}, want: off},
		"denied":            {role: roles.Role{DisallowedTools: []string{"mcp__*"}}, want: off},
		"a tool denied":     {role: roles.Role{DisallowedTools: []string{"mcp__db__put"}}, own: toolFilter{Denied: []string{"drop"}}, want: toolFilter{Denied: []string{"drop", "put"}}},
		"a wildcard denied": {role: roles.Role{DisallowedTools: []string{"mcp__db__drop_*"}}, want: off},
	} {
		assert.Equal(t, c.want, c.own.narrow(c.role, "db"), name)
	}
}
