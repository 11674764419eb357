package claude

import (
	"fmt"
	"slices"
	"strings"

	"ciurma/internal/brackets"
	"ciurma/internal/roles"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/flags"
)

// Parse implements agent.Driver. Of a flag given twice Claude Code keeps the
// last, so those that the driver also sets are taken out here and merged.
func (Driver) Parse(args []string) (o team.Options, err error) {
	line := flags.Args(args)
	o.Model, o.Effort, o.Settings = line.Value("--model"), line.Value("--effort"), line.Value("--settings")
	if o.Mode, err = team.ParseMode(line.Value("--permission-mode")); err != nil {
		return o, err
	}
	if line.Switch("--dangerously-skip-permissions") {
		o.Mode = team.ModeBypass
	}
	o.Sources = splitList(line.Values("--setting-sources"))
	o.Tools = splitList(line.List("--tools"))
	if slices.Equal(o.Tools, []string{"default"}) {
		o.Tools = nil
	}
	o.Allowed = splitList(line.List("--allowedTools", "--allowed-tools"))
	o.Disallowed = splitList(line.List("--disallowedTools", "--disallowed-tools"))
	o.AddDirs = line.List("--add-dir")
	o.Args = line
	return o, nil
}

// splitList splits at commas and spaces, but not inside a rule such as "Bash(git log, git diff)".
func splitList(values []string) []string {
	if values == nil {
		return nil
	}
	list, _ := brackets.Round.Split(strings.Join(values, ","), func(r rune) bool { return r == ',' || r == ' ' }) // Claude Code judges the rules
	return list
}

// settingsFlag returns a member's --settings, with the lead's under a teammate's own so that no rule or hook is lost.
func settingsFlag(o team.Options) string {
	if o.LeadSettings == "" {
		return o.Settings
	}
	return string(merge([]byte(o.LeadSettings), []byte(o.Settings)))
}

// restrictedTools are the built-in tools that --restricted is known to leave.
var restrictedTools = []string{
	"Agent", "AskUserQuestion", "Edit", "EnterPlanMode", "ExitPlanMode", "Glob", "Grep", "MultiEdit",
	"NotebookEdit", "Read", "Skill", "Task", "TodoWrite", "ToolSearch", "WebSearch", "Write",
}

// holdRoleToFlags takes out of a member's role what its flags forbid, and says
// what that is. A role is passed on by --tools and --mcp-config, which Claude
// Code takes for the user's own exceptions to those flags.
func holdRoleToFlags(spec agent.Spec) (_ agent.Spec, remarks []string) {
	line, role := spec.Member.Flags(), &spec.Role
	if line.Has("--strict-mcp-config") && len(role.MCPServers) > 0 && role.Path != settings.AgentsFlag {
		role.MCPServers = nil
		remarks = append(remarks, fmt.Sprintf("--strict-mcp-config leaves out the MCP servers of role %s", role.Name))
	}
	if line.Has("--restricted") && role.Tools != nil && spec.Member.Options.Tools == nil {
		spec.Member.Options.Tools = restrictedTools
		lost := slices.DeleteFunc(slices.Clone(role.Tools), func(rule string) bool {
			name, _ := roles.SplitRule(rule)
			return strings.HasPrefix(name, roles.MCPPrefix) || slices.Contains(restrictedTools, name)
		})
		if len(lost) > 0 {
			remarks = append(remarks, fmt.Sprintf("--restricted leaves out these tools of role %s: %s", role.Name, strings.Join(lost, ", ")))
		}
	}
	return spec, remarks
}
