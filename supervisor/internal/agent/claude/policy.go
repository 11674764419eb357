package claude

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"ciurma/internal/roles"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/flags"
)

// noHooks completes a sentence about ciurma's hooks with what their loss means.
const noHooks = "so there are no final answers, queued approvals or file ownership"

// Check implements agent.Driver. Claude Code enforces all that a role can ask, unless a setting is in the way.
func (Driver) Check(spec agent.Spec) (remarks []string, err error) {
	_, remarks = holdRoleToFlags(spec)
	if spec.Policy.NoMCPFlag && len(spec.Role.MCPServers) > 0 {
		remarks = append(remarks, "your administrator allows no --mcp-config, so role "+spec.Role.Name+" does not get its MCP servers")
	}
	return remarks, nil
}

// ReadPolicy implements agent.PolicyReader.
func (Driver) ReadPolicy(s settings.Settings, m team.Member) agent.Policy {
	r := s.Restrictions(settingsFlag(m.Options), m.Options.Sources)
	server := settings.Server{Name: "team", Command: []string{"ciurma", "mcp"}}
	hooksOff, toolsOff := r.FlagHooksOff(), r.ServerOff(server)
	p := policy{agent.Policy{
		HooksOff: hooksOff != "", ToolsOff: toolsOff != "", NoMCPFlag: r.MCPFlagOff() != "", ToolsByName: r.AllowsCommand(server),
		Refusal: unreachable(r, hooksOff, toolsOff),
	}}
	p.lose(hooksOff, "switches off ciurma's hooks, "+noHooks)
	if hidden := cmp.Or(r.Denied(coversTeamTools), deniedByFlag(m), hiddenByAgent(s, r, m)); p.ToolsOff || hidden != "" {
		p.lose(toolsOff, `keeps out the MCP server "team" (ciurma mcp), `+agent.NoTeamTools)
		p.lose(hidden, "leaves out mcp__team, "+agent.NoTeamTools)
	} else {
		p.lose(r.Denied(namesTeamTool), "takes away some of the team tools")
		p.lose(r.Unapproved(coversTeamTools), "gives no leave for mcp__team, so a call of a team tool waits for your approval")
		p.lose(r.Asked(touchesTeamTools), "makes calls of team tools wait for your approval")
	}
	p.ToolsAsk = r.Unapproved(coversTeamTools) != "" || r.Asked(touchesTeamTools) != ""

	var inbound string
	if p.Inbound, inbound = r.Inbound(); p.Inbound != "accept" {
		p.lose(inbound, fmt.Sprintf("is %q, so Claude Code does not take team messages by itself", p.Inbound))
	}
	modeOff := map[team.Mode]string{team.ModeBypass: r.BypassOff(), team.ModeAuto: r.AutoOff()}
	p.lose(modeOff[m.Options.Mode], fmt.Sprintf("forbids the mode %s, so Claude Code chooses another", m.Options.Mode))
	return p.Policy
}

type policy struct{ agent.Policy }

// lose notes the effect of a setting, if there is a cause.
func (p *policy) lose(cause, effect string) {
	if cause != "" {
		p.Losses = append(p.Losses, cause+" "+effect)
	}
}

// unreachable says why no message could reach the member. They go in through the MCP server, or else a hook.
func unreachable(r settings.Restrictions, hooksOff, toolsOff string) string {
	const effect = "so no message could reach a Claude Code member"
	if cause := cmp.Or(r.Variable("CLAUDE_CODE_SAFE_MODE"), r.Variable("CLAUDE_CODE_SIMPLE")); cause != "" {
		return fmt.Sprintf("%s switches off what ciurma needs, %s: unset it, or choose another --agent", cause, effect)
	}
	// That variable keeps the address of the inbox socket from MCP servers.
	if noRelay := cmp.Or(toolsOff, r.Variable("CLAUDE_CODE_MCP_ALLOWLIST_ENV")); hooksOff != "" && noRelay != "" {
		return fmt.Sprintf("%s switches off ciurma's hooks, and %s stops its MCP server, %s: have one of them changed, or choose another --agent", hooksOff, noRelay, effect)
	}
	return ""
}

// coversTeamTools reports whether a permission rule is about every team tool.
func coversTeamTools(rule string) bool {
	matched, _ := path.Match(rule, teamServer+"__") // a rule that is no pattern matches nothing
	return matched || rule == teamServer
}

func namesTeamTool(rule string) bool {
	tool, _ := roles.SplitRule(rule)
	return isTeamTool(tool)
}

func touchesTeamTools(rule string) bool { return coversTeamTools(rule) || namesTeamTool(rule) }

// deniedByFlag is for a wildcard such as mcp__*. A rule that names the team tools is never passed on.
func deniedByFlag(m team.Member) string {
	for _, rule := range slices.Concat(m.Options.Disallowed, m.RoleDisallowed) {
		if coversTeamTools(rule) && !isTeamTool(rule) {
			return "the disallowed tool " + rule
		}
	}
	return ""
}

// hiddenByAgent returns the cause if the whole session runs as a role whose tools are not the team's.
func hiddenByAgent(s settings.Settings, r settings.Restrictions, m team.Member) string {
	name, cause := r.Agent()
	args := flags.Args(m.Options.Args)
	if given := args.Value("--agent"); given != "" {
		name, cause = given, "--agent"
	}
	if name == "" {
		return ""
	}
	s.Trusted = true // Claude Code asks for trust itself, and only the role's lists are read here
	role, err := roles.Load(s, m.Options.AddDirs).Find(name)
	// In a list of tools, mcp__* grants nothing.
	granted := role.Tools == nil || slices.ContainsFunc(role.Tools, func(tool string) bool { return tool == "*" || isTeamTool(tool) })
	if err != nil || granted && !slices.ContainsFunc(role.DisallowedTools, coversTeamTools) {
		return ""
	}
	return strings.TrimSpace(fmt.Sprintf("%s names the role %s, whose file %s", cause, role.Name, role.Path))
}
