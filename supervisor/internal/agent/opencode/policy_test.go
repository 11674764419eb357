package opencode

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnAdministratorsLimitsOnTheTeamToolsAreNamed(t *testing.T) {
	assert.Zero(t, policyOf([]byte(`{"permission": {"*": "ask", "bash": {"rm *": "deny"}}}`)))
	for key, config := range map[string]string{
		"mcp.team.enabled": `{"mcp": {"team": {"enabled": false}}}`,
		"permission":       `{"permission": {"bash": {"rm *": "deny"}, "team_*": "deny"}}`,
	} {
		assert.Contains(t, strings.Join(policyOf([]byte(config)).Losses, ""), key+" in "+managedPath())
	}
}

func TestARuleThatNamesATeamToolStands(t *testing.T) {
	p := profile{Mode: "primary", Permission: ruleset{{everything, everything, deny}, {"team_spawn_teammate", everything, ask}}}
	assert.Equal(t, allow, p.teamRules().decide("team_send_message", everything))
	assert.Equal(t, ask, p.teamRules().decide("team_spawn_teammate", everything))
}

func TestOnlyOpenCodesOwnServerBypassesTheProxy(t *testing.T) {
	const proxy = "http_proxy=http://proxy.example"
	for env, want := range map[string][]string{
		"NO_PROXY=a":                     nil,
		proxy:                            {"NO_PROXY=own:1", "no_proxy=own:1"},
		"ALL_PROXY=x NO_PROXY=a":         {"NO_PROXY=a,own:1", "no_proxy=a,own:1"},
		proxy + " NO_PROXY=a no_proxy=b": {"NO_PROXY=a,own:1", "no_proxy=b,own:1"},
		proxy + " no_proxy=*":            {"NO_PROXY=*", "no_proxy=*"},
	} {
		assert.Equal(t, want, bypassProxy(strings.Fields(env), "own:1"), env)
	}
}
