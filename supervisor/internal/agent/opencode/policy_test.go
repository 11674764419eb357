package opencode

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

func TestAnAdministratorsLimitsOnTheTeamToolsAreNamed(t *testing.T) {
	assert.Zero(t, policyOf("", []byte(`{"permission": {"*": "ask", "team_*": "allow", "bash": {"rm *": "deny"}}}`)))
	for config, key := range map[string]string{
		`{"mcp": {"team": {"enabled": false}}}`:                        "mcp.team.enabled",
		`{"permission": {"bash": {"rm *": "deny"}, "team_*": "deny"}}`: "permission",
		`{"permission": {"team_task_create": {"*": "ask"}}}`:           "permission",
		`{"permission": {"team_*": "allow", "*": "deny"}}`:             "permission",
		"// All of it.\n{\"permission\": \"ask\",}":                    "permission",
	} {
		assert.Contains(t, strings.Join(policyOf("managed.json", []byte(config)).Losses, ""), key+" in managed.json", config)
	}
}

func TestTheTeamToolsAreNoExceptionToAnAdministratorsRuleAboutEveryTool(t *testing.T) {
	l := launch{mode: team.ModeBypass, spec: agent.Spec{Policy: policyOf("", []byte(`{"permission": {"*": "deny", "team_task_list": "allow"}}`))}}
	own := rules("deny * *", "allow team_task_list *")
	rs := slices.Concat(own, l.rulesFor(profile{Mode: "primary", Permission: own}, toolLimits{only: []string{"read"}}))
	assert.Equal(t, deny, rs.decide("team_send_message", everything))
	assert.Equal(t, allow, rs.decide("team_task_list", everything))
}

func TestARuleThatNamesATeamToolStands(t *testing.T) {
	p := profile{Mode: "primary", Permission: ruleset{{everything, everything, deny}, {"team_spawn_teammate", everything, ask}}}
	assert.Equal(t, allow, p.teamRules(agent.Policy{}).decide("team_send_message", everything))
	assert.Equal(t, ask, p.teamRules(agent.Policy{}).decide("team_spawn_teammate", everything))
}
