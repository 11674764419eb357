package opencode

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

const (
	toolsDisabled = `OpenCode has disabled the MCP server "team", ` + agent.NoTeamTools + "; look for mcp.team in your administrator's configuration"
	toolsRuled    = "denies team tools or makes them wait for your approval"
)

// managedDir holds an administrator's configuration, which stands above ciurma's own layer.
func managedDir() string {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/opencode"
	}
	return "/etc/opencode"
}

// ReadPolicy implements agent.PolicyReader. What it cannot read shows once OpenCode has started.
func (Driver) ReadPolicy(settings.Settings, team.Member) (p agent.Policy) {
	for _, name := range []string{"opencode.jsonc", "opencode.json"} {
		path := filepath.Join(managedDir(), name)
		config, _ := os.ReadFile(path) // few systems have it
		if p = policyOf(path, config); p.Losses != nil {
			break
		}
	}
	return p
}

func policyOf(path string, managed []byte) (p agent.Policy) {
	var config struct {
		MCP        map[string]struct{ Enabled *bool }
		Permission json.RawMessage
	}
	managed, _ = hujson.Standardize(managed) // OpenCode itself reports a broken file
	_ = json.Unmarshal(managed, &config)     // a value of another shape is left empty, and the rest are read
	switch enabled := config.MCP[teamServer].Enabled; {
	case enabled != nil && !*enabled:
		p.ToolsOff, p.Losses = true, []string{"mcp.team.enabled in " + path + " is false, " + agent.NoTeamTools}
	case parseRules(config.Permission).forTeamTools().holdsBack():
		p.ToolsAsk, p.Losses = true, []string{"permission in " + path + " " + toolsRuled}
	}
	return p
}

// parseRules reads a configuration's "permission". In it, an action alone stands for {"*": action}.
func parseRules(permission json.RawMessage) (rs ruleset) {
	entries := func(value any) (o object) {
		data, _ := json.Marshal(value) // what was decoded encodes
		if json.Unmarshal(data, &o) != nil {
			return object{{everything, value}}
		}
		return o
	}
	for _, tool := range entries(permission) {
		patterns := entries(tool.value)
		for _, pattern := range patterns {
			r := rule{Permission: tool.key, Pattern: pattern.key}
			patterns.decode(pattern.key, &r.Action)
			rs = append(rs, r)
		}
	}
	return rs
}

// forTeamTools returns the rules that can still decide a call of a team tool.
func (rs ruleset) forTeamTools() (live ruleset) {
	for _, r := range rs {
		switch {
		case !matches(r.Pattern, everything): // such a call has no other subject
		case matches(r.Permission, teamTools):
			live = ruleset{{teamTools, everything, r.Action}}
		case r.namesTeamTools():
			live = live.with(r)
		}
	}
	return live
}

func (rs ruleset) holdsBack() bool { return rs.has(deny) || rs.has(ask) }

func (r rule) namesTeamTools() bool {
	return strings.HasPrefix(r.Permission, teamPrefix) || r.Permission == "team*"
}

// teamRules allow the team tools, but for what the agent's own rules say of them.
// A user's rule about every tool was not written for them. An administrator's stands.
func (p profile) teamRules(policy agent.Policy) ruleset {
	if !p.selectable() {
		return ruleset{{teamTools, everything, deny}} // a subagent would speak in the member's name
	}
	own := slices.DeleteFunc(slices.Clone(p.Permission), func(r rule) bool { return !policy.ToolsAsk && !r.namesTeamTools() })
	return append(ruleset{{teamTools, everything, allow}}, own...).forTeamTools()
}

// reportLosses tells of what the running OpenCode keeps from the member, if its policy did not.
func (s *session) reportLosses(disabled bool) {
	switch p := s.spec.Policy; {
	case p.Losses != nil:
	case disabled:
		s.host.Report(p.Limited(toolsDisabled))
	case s.setup.profile(s.workAgent).teamRules(p).holdsBack():
		s.host.Report(p.Limited("permission in an opencode.json " + toolsRuled))
	}
}
