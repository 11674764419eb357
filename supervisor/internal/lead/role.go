package lead

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/roles"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/terminals"
)

const takeUpEdits = "'ciurma stop' and 'ciurma resume' take them up"

// role finds a role for a spawn, as its file stands now. It refuses one whose
// guard is newer than the team, since that would not run.
func (f *folder) role(name string) (roles.Role, error) {
	now, err := roles.Load(f.settings, f.roleDirs).Find(name)
	if err != nil && f.path != "" {
		err = fmt.Errorf("in %s, %w", plain.Line(f.path), err)
	}
	role := f.withFirstCommands(now)
	if now.Hooks.Guard() && !role.Hooks.Guard() {
		return role, fmt.Errorf("role %s has a PreToolUse hook, and hooks that are newer than the team do not run: %s", role.Name, takeUpEdits)
	}
	return role, err
}

// withFirstCommands gives a role the hooks and MCP servers that it had when the
// team started, since an agent can edit its file. A newer role has none.
func (f *folder) withFirstCommands(role roles.Role) roles.Role {
	var first roles.Role
	if i := slices.IndexFunc(f.roles.Roles, func(r roles.Role) bool { return r.Name == role.Name }); i >= 0 {
		first = f.roles.Roles[i]
	}
	if !reflect.DeepEqual(role.Hooks, first.Hooks) {
		role.Skip("hooks as edited since the team started", takeUpEdits)
	}
	if !reflect.DeepEqual(role.MCPServers, first.MCPServers) {
		role.Skip("mcpServers as edited since the team started", takeUpEdits)
	}
	role.Hooks, role.MCPServers, role.NamedServers = first.Hooks, first.MCPServers, first.NamedServers
	role.Project = role.Project || first.Project
	return role
}

// currentRole returns the role for the member's next run. No edit of its file,
// nor its loss, takes away its hooks or its limits on tools.
func (m *member) currentRole() roles.Role {
	s, name := m.s, m.record.Role
	if name == "" {
		return roles.Role{}
	}
	f := s.folderOf(m.record)
	role, err := roles.Load(f.settings, f.roleDirs).Find(name)
	role.Name = name
	role = f.withFirstCommands(role)
	if role.Project && f.settings.Trusted && !settings.Trusted(f.settings.Sources) {
		role, err = roles.Role{Name: name}, fmt.Errorf("%s is no longer trusted", f.settings.Sources.Dir)
	}
	if err != nil {
		kept := "limits on tools"
		if role.Hooks != nil {
			kept += " and its hooks"
		}
		s.outbox.report("%s comes back without its role %s, but with that role's %s: %v", m.record.Name, name, kept, err)
	}
	role.Tools, role.DisallowedTools = m.record.RoleTools, m.record.RoleDisallowed
	return role
}

// withinRole narrows the mode that a member goes on in after its plan to its
// role's. A role in plan mode asks only for the plan.
func (m *member) withinRole(mode team.Mode) team.Mode {
	if widest := m.record.RoleMode; widest != "" && widest != team.ModePlan && mode.WiderThan(widest) {
		return widest
	}
	return mode
}

// checkRole refuses a role that a rule denies, or whose guard the agent would not
// run. Otherwise it adds a remark that names each part of it that will have no effect.
func (s *supervisor) checkRole(p *spawnPlan, r settings.Restrictions) error {
	role, isClaude := p.role, p.driver.Traits().ClaudeSettings
	cause := r.Denied(role.IsNamedBy)
	if slices.ContainsFunc(p.Options.Disallowed, role.IsNamedBy) {
		cause = "--disallowedTools"
	}
	switch {
	case cause != "":
		return team.Refusef("%s forbids the role %s: choose another", cause, role.Name)
	case role.Hooks.Guard() && !isClaude:
		return team.Refusef("role %s has a PreToolUse hook, which only Claude Code runs: choose another role or agent", role.Name)
	}
	hooksOff, hasModel := r.FlagHooksOff(), p.Kind == team.Model
	for _, part := range []struct {
		isLost    bool
		what, why string
	}{
		{role.Hooks != nil && !isClaude, "hooks", "only Claude Code runs them"},
		{role.Hooks != nil && isClaude && hooksOff != "", role.Hooks.Describe(), "switched off by " + hooksOff},
		{role.Tools != nil && isClaude && hooksOff != "", "its limit on MCP tools", "that needs hooks"},
		{hasPatterns(role) && isClaude, "the patterns in tools", "it gets each whole tool, under your permission rules"},
		{hasModel && p.RoleMode != "" && p.RoleMode.WiderThan(p.Options.Mode) && p.Options.Mode != team.ModePlan, "permissionMode " + role.PermissionMode, "a role only narrows the mode"},
		{role.AutoCompactWindow != 0 && (!isClaude || !terminals.OnConsole(s.Terminal.Mode)), "autoCompactWindow", "only for Claude Code in-process"},
		{!hasModel && needsModel(role), "its body, model, effort, permissionMode and mcpServers", "a " + p.Agent + " member has no model"},
	} {
		if part.isLost {
			role.Skip(part.what, part.why)
		}
	}
	if isClaude {
		s.folderOf(p.Member).skipForbiddenServers(&role, r)
	}
	if role.Unapplied != nil {
		p.remarks = append(p.remarks, plain.Line(fmt.Sprintf("not applied from role %s: %s", role.Name, strings.Join(role.Unapplied, ", "))))
	}
	return nil
}

// skipForbiddenServers notes each MCP server of the role's that Claude Code will not load.
func (f *folder) skipForbiddenServers(role *roles.Role, r settings.Restrictions) {
	for _, name := range slices.Sorted(maps.Keys(role.MCPServers)) {
		server := settings.Server{Name: name}
		if defined, err := agent.ParseMCPServer(role.MCPServers[name], f.agentEnv); err == nil && defined.Command != "" {
			server.Command = append([]string{defined.Command}, defined.Args...)
		}
		if cause := r.ServerOff(server); cause != "" {
			role.Skip(fmt.Sprintf("the MCP server %q", name), "kept out by "+cause)
		}
	}
}

// hasPatterns reports whether the role lists only a part of some tool, as with "Bash(git diff:*)".
func hasPatterns(role roles.Role) bool {
	return slices.ContainsFunc(role.Tools, func(rule string) bool {
		tool, _ := roles.SplitRule(rule)
		return !role.Lists(tool)
	})
}

func needsModel(role roles.Role) bool {
	return role.Prompt+role.Model+role.Effort+role.PermissionMode != "" || role.MCPServers != nil
}
