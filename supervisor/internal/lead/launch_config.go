package lead

import (
	"fmt"

	"ciurma/internal/roles"
	"ciurma/internal/settings"
	"ciurma/supervisor/internal/drivers"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/terminals"
)

// nextLaunch puts together what the member's runner is to run.
func (m *member) nextLaunch() (launch runner.Launch, err error) {
	s := m.s
	if m.record.Tree != nil {
		if err := m.refreshWorktree(); err != nil {
			return launch, err
		}
	}
	launch = runner.Launch{
		Team: s.Team, Member: m.record, Role: m.currentRole(), Policy: drivers.Policy(s.settings),
		Env: s.agentEnv, Prompt: m.prompt, GoOn: m.goOn, Grace: s.settings.OrphanGrace,
	}
	if m.isLead() || terminals.OnConsole(s.Terminal.Mode) {
		launch.Grace = 0 // its terminal goes with the supervisor
	}
	launch.Member.Options.Settings, err = s.fixedSettings(m.record.Options.Settings)
	return launch, err
}

// fixedSettings returns a --settings value as the JSON that it was when first
// used, so that an agent's edit of that file gives no later launch a hook or a right.
func (s *supervisor) fixedSettings(flag string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.flagSettings[flag]; !known {
		content, err := settings.ReadFlag(flag)
		if err != nil {
			return "", err
		}
		s.flagSettings[flag] = string(content)
	}
	return s.flagSettings[flag], nil
}

// currentRole returns the member's role. Of one whose folder is no longer
// trusted it keeps only the limits on tools.
func (m *member) currentRole() roles.Role {
	if m.record.Role == "" {
		return roles.Role{}
	}
	role, err := m.s.role(m.record.Role)
	if err == nil && role.Project && m.s.settings.Trusted && !settings.Trusted(m.s.settings.Sources) {
		err = fmt.Errorf("%s is no longer trusted", m.s.Meta.Dir)
	}
	if err != nil {
		m.s.outbox.report("%s comes back without its role %s, but with that role's limits on tools: %v", m.record.Name, m.record.Role, err)
		role = roles.Role{Name: m.record.Role}
	}
	// An edit of the role's file must not widen a member that is restarted.
	role.Tools, role.DisallowedTools = m.record.RoleTools, m.record.RoleDisallowed
	return role
}

// role finds a role as its file stands now, but with the MCP servers that it
// had at the start, since those are commands.
func (s *supervisor) role(name string) (roles.Role, error) {
	role, err := roles.Load(s.settings, s.Lead.Options.AddDirs).Find(name)
	original, _ := s.roles.Find(role.Name) // a role that is newer than the team has none
	role.MCPServers = original.MCPServers
	return role, err
}
