package opencode

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/roles"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// rules reads lines of "action permission pattern", after OpenCode's defaults.
func rules(lines ...string) (rs ruleset) {
	defaults := []string{"allow * *", "ask external_directory *", "allow read *", "ask read *.env"}
	for _, line := range slices.Concat(defaults, lines) {
		words := strings.SplitN(line, " ", 3)
		rs = append(rs, rule{Action: action(words[0]), Permission: words[1], Pattern: words[2]})
	}
	return rs
}

// enforced returns what OpenCode goes by, once it has merged in the driver's layer.
func enforced(t *testing.T, mode team.Mode, role roles.Role, p profile) ruleset {
	t.Helper()
	l := launch{mode: mode, spec: agent.Spec{Role: role}}
	l.setup.config.MCP = map[string]struct{}{"github": {}}
	limits, err := roleLimits(role)
	require.NoError(t, err)
	all := slices.Clone(p.Permission)
	for _, permission := range *l.rulesFor(p, limits).layer() {
		for _, pattern := range *permission.value.(*object) {
			all = append(all, rule{permission.key, pattern.key, pattern.value.(action)})
		}
	}
	return all
}

func TestModesNarrowOpenCode(t *testing.T) {
	type outcome struct{ edit, shell, fetch, mcp, read action }
	for mode, want := range map[team.Mode]outcome{
		"":                   {allow, allow, allow, allow, allow},
		team.ModePlan:        {deny, ask, ask, ask, allow},
		team.ModeDontAsk:     {ask, ask, ask, ask, allow},
		team.ModeManual:      {ask, ask, ask, ask, allow},
		team.ModeAcceptEdits: {allow, ask, ask, ask, allow},
		team.ModeAuto:        {allow, ask, ask, ask, allow},
		team.ModeBypass:      {allow, allow, allow, allow, allow},
	} {
		rs := enforced(t, mode, roles.Role{}, profile{Name: buildAgent, Permission: rules("allow bash *", "allow edit *")})
		got := outcome{rs.decide("edit", "a.go"), rs.decide("bash", "make"), rs.decide("webfetch", "x"), rs.decide("github_merge", "*"), rs.decide("read", "a.go")}
		assert.Equal(t, want, got, "mode %q", mode)
		assert.Equal(t, allow, rs.decide("team_send_message", "*"), "mode %q", mode)
	}
}

func TestNoModeOrRoleLoosensTheUsersRules(t *testing.T) {
	uses := [][2]string{
		{"bash", "rm -rf x"},
		{"bash", "git push"},
		{"bash", "ls"},
		{"edit", "go.sum"},
		{"edit", "a.go"},
		{"read", "a.env"},
		{"webfetch", "x"},
		{"github_delete", "*"},
		{"github_get", "*"},
		{"github_gel", "*"},
		{"editor_open", "*"},
		{"external_directory", "/etc/*"},
	}
	owns := []ruleset{
		rules("deny bash rm *", "deny edit go.sum", "deny webfetch *", "deny github_delete *", "deny editor_* *"),
		rules("deny * *", "allow bash git *", "ask bash git push", "allow github_get *"),
		rules("deny *_delete *", "ask * ls", "deny external_directory /etc/*"),
		rules("deny github_* *", "allow github_get *", "deny bash *", "allow bash ls", "deny bash ls"),
	}
	width := func(a action) int { return slices.Index([]action{deny, ask, allow}, a) }
	for _, own := range owns {
		for _, mode := range []team.Mode{"", team.ModePlan, team.ModeDontAsk, team.ModeManual, team.ModeAcceptEdits, team.ModeBypass} {
			for _, role := range []roles.Role{{}, {Tools: []string{"Read", "Bash", "Edit", "mcp__github"}}, {DisallowedTools: []string{"Write"}}, {Tools: []string{"Bash(git:*)", "Bash(rm *)"}}} {
				rs := enforced(t, mode, role, profile{Name: buildAgent, Permission: own})
				for _, use := range uses {
					assert.LessOrEqual(t, width(rs.decide(use[0], use[1])), width(own.decide(use[0], use[1])), "%v in %q as %v, over %v", use, mode, role, own)
				}
			}
		}
	}
}

func TestRulesForOneCommandOrToolStillAllow(t *testing.T) {
	rs := enforced(t, team.ModeManual, roles.Role{}, profile{Name: buildAgent, Permission: rules("allow bash git status *", "allow github_get *")})
	assert.Equal(t, allow, rs.decide("bash", "git status"))
	assert.Equal(t, allow, rs.decide("github_get", "*"))
	assert.Equal(t, ask, rs.decide("bash", "git push"))
}

func TestThePlanAgentEditsNothingButItsPlan(t *testing.T) {
	rs := enforced(t, team.ModeManual, roles.Role{}, profile{Name: planAgent, Permission: rules("allow edit *", "allow edit .opencode/plans/*.md")})
	assert.Equal(t, deny, rs.decide("edit", "a.go"))
	assert.Equal(t, allow, rs.decide("edit", ".opencode/plans/a.md"))
}

func TestASubagentIsHeldToTheModeAndHasNoTeamTools(t *testing.T) {
	rs := enforced(t, team.ModeManual, roles.Role{}, profile{Name: "general", Mode: "subagent", Permission: rules()})
	assert.Equal(t, ask, rs.decide("bash", "make"))
	assert.Equal(t, deny, rs.decide("team_send_message", "*"))
}

func TestARoleLimitsTheTools(t *testing.T) {
	role := roles.Role{Tools: []string{"Read", "Bash", "Write", "mcp__github__get", "NotebookEdit"}, DisallowedTools: []string{"Edit"}}
	rs := enforced(t, team.ModeManual, role, profile{Name: buildAgent, Permission: rules()})
	for permission, want := range map[string]action{
		"read": allow, "bash": ask, "github_get": ask, "team_task_list": allow,
		"edit": deny, "grep": deny, "task": deny, "github_merge": deny, "anything": deny,
	} {
		assert.Equal(t, want, rs.decide(permission, "*"), permission)
	}
}

func TestTheReportedModeIsNoWiderThanTheTruth(t *testing.T) {
	for _, c := range []struct {
		agent         string
		own           ruleset
		granted, want team.Mode
	}{
		{buildAgent, rules(), "", team.ModeAcceptEdits},
		{buildAgent, rules("ask edit *"), "", team.ModeManual},
		{buildAgent, rules("deny edit go.sum"), team.ModeAcceptEdits, team.ModeManual},
		{buildAgent, rules(), team.ModeManual, team.ModeManual},
		{buildAgent, rules(), team.ModeDontAsk, team.ModeDontAsk},
		{buildAgent, rules(), team.ModeAuto, team.ModeAcceptEdits},
		{buildAgent, rules("ask edit *"), team.ModeBypass, team.ModeBypass},
		{buildAgent, rules("deny bash rm *"), team.ModeBypass, team.ModeBypass},
		{planAgent, rules(), team.ModeBypass, team.ModePlan},
	} {
		assert.Equal(t, c.want, modeOf(profile{Name: c.agent, Permission: c.own}, c.granted), "%+v", c)
	}
}

func TestARestartKeepsTheRulesOfTheSpawn(t *testing.T) {
	assert.Equal(t, team.Mode(""), workingMode("", team.ModeAcceptEdits))
	assert.Equal(t, team.ModeBypass, workingMode(team.ModeBypass, team.ModePlan))
	assert.Equal(t, team.ModeManual, workingMode(team.ModePlan, team.ModePlan))
	assert.Equal(t, team.ModeAcceptEdits, workingMode(team.ModePlan, team.ModeAcceptEdits))
}

func TestAnObjectKeepsItsOrder(t *testing.T) {
	const text = `{"z":{"b":1,"a":[{"y":null}]},"a":null,"m":"x"}`
	var o object
	require.NoError(t, json.Unmarshal([]byte(text), &o))
	again, err := json.Marshal(&o)
	require.NoError(t, err)
	assert.Equal(t, text, string(again))
}
