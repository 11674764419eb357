package opencode

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/roles"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

func TestARoleLimitsTheCommands(t *testing.T) {
	role := roles.Role{Tools: []string{"Bash(git:*)", "Bash(make test)"}, DisallowedTools: []string{"Bash(git push:*)"}}
	own := rules("allow bash git status *", "allow bash ls *", "deny bash * --force")
	for _, mode := range []team.Mode{team.ModeManual, team.ModeBypass} {
		rs := enforced(t, mode, role, profile{Name: buildAgent, Permission: own})
		for command, want := range map[string]action{
			"git diff": ask, "make test": ask, "git status": allow, "git push origin": deny, "git clean --force": deny, "ls": deny, "make": deny,
		} {
			assert.Equal(t, want, rs.decide(shell, command), "%s in %s", command, mode)
		}
	}
}

func TestARoleWithAListMayUseItsOwnServer(t *testing.T) {
	rs := enforced(t, team.ModeBypass, roles.Role{Tools: []string{"Read"}, NamedServers: []string{"github"}}, profile{Name: buildAgent, Permission: rules()})
	assert.Equal(t, allow, rs.decide("github_get", "*"))
	assert.Equal(t, deny, rs.decide("db_drop", "*"))
}

func TestAPartOfAnotherToolIsLeftOutAndNamed(t *testing.T) {
	role := roles.Role{Tools: []string{"Read(*)", "Write(docs/**)"}}
	rs := enforced(t, team.ModeBypass, role, profile{Name: buildAgent, Permission: rules()})
	assert.Equal(t, allow, rs.decide("read", "a"))
	assert.Equal(t, deny, rs.decide(editing, "a"))

	remarks, err := Driver{}.Check(agent.Spec{Role: role})
	require.NoError(t, err)
	assert.Equal(t, []string{"OpenCode can only take or leave these tools as a whole, so it does not get Write(docs/**)"}, remarks)
}
