package opencode

import (
	"encoding/json"
	"os"
	"runtime"
	"slices"
	"strings"

	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

const (
	toolsDisabled = `OpenCode has disabled the MCP server "team", ` + agent.NoTeamTools + "; look for mcp.team in your administrator's configuration"
	toolsRuled    = "denies team tools or makes them wait for your approval"
)

// managedPath is an administrator's configuration, which stands above ciurma's own layer.
func managedPath() string {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/opencode/opencode.json"
	}
	return "/etc/opencode/opencode.json"
}

// ReadPolicy implements agent.PolicyReader. What it cannot read shows once OpenCode has started.
func (Driver) ReadPolicy(settings.Settings, team.Member) agent.Policy {
	config, _ := os.ReadFile(managedPath()) // few systems have it
	return policyOf(config)
}

func policyOf(managed []byte) (p agent.Policy) {
	var config struct {
		MCP        map[string]struct{ Enabled *bool }
		Permission map[string]action
	}
	_ = json.Unmarshal(managed, &config) // a value of another shape is left empty, and the rest are read
	if enabled := config.MCP["team"].Enabled; enabled != nil && !*enabled {
		p.ToolsOff, p.Losses = true, []string{"mcp.team.enabled in " + managedPath() + " is false, " + agent.NoTeamTools}
		return p
	}
	for name, action := range config.Permission {
		if (rule{name, everything, action}).limitsTeamTools() {
			p.Losses = []string{"permission in " + managedPath() + " " + toolsRuled}
		}
	}
	return p
}

// limitsTeamTools reports whether a rule was written to hold back team tools.
// One about every tool was not, and so the team tools are excepted from it.
func (r rule) limitsTeamTools() bool {
	return (r.Action == deny || r.Action == ask) && (strings.HasPrefix(r.Permission, "team_") || r.Permission == "team*")
}

// teamRules allow the team tools, but for what the agent's own rules say of them.
func (p profile) teamRules() ruleset {
	if !p.selectable() {
		return ruleset{{teamTools, everything, deny}} // a subagent would speak in the member's name
	}
	rules := ruleset{{teamTools, everything, allow}}
	for _, r := range p.Permission {
		if r.limitsTeamTools() || strings.HasPrefix(r.Permission, "team_") {
			rules = rules.with(r)
		}
	}
	return rules
}

// reportLosses tells of what the running OpenCode keeps from the member, if its policy did not.
func (s *session) reportLosses(disabled bool) {
	switch p := s.spec.Policy; {
	case p.Losses != nil:
	case disabled:
		s.host.Report(p.Limited(toolsDisabled))
	case slices.ContainsFunc(s.setup.profile(s.workAgent).teamRules(), rule.limitsTeamTools):
		s.host.Report(p.Limited("permission in an opencode.json " + toolsRuled))
	}
}
