package supervisor

import (
	"context"
	"fmt"
	"sync"
	"time"

	"ciurma/internal/roles"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/panes"
	"ciurma/supervisor/internal/runner"
)

// launch runs the member's agent: in its pane if the runner is still there.
func (m *member) launch() {
	m.ordered, m.leave = false, leave{}
	m.dropShutdownRequests()
	launch, err := m.describe()
	m.prompt, m.goOn = "", true
	switch {
	case err != nil:
	case m.link != nil && m.link.open() && !m.link.leaving:
		m.link.order(runner.Order{Launch: &launch})
	default:
		if m.link != nil {
			m.closePane()
		}
		err = m.openPane(launch)
	}
	if err != nil {
		m.exited(runner.Exit{Cause: err.Error(), Code: 1})
	}
}

func (m *member) launchFile() string { return m.s.dir.File(m.record.Spawn[:8]) }

func (m *member) openPane(launch runner.Launch) error {
	if err := publish(m.launchFile(), launch); err != nil {
		return err
	}
	started := make(chan struct{})
	m.mu.Lock()
	m.heard = sync.OnceFunc(func() { close(started) })
	m.mu.Unlock()

	ctx, cancel := context.WithTimeout(m.s.ctx, time.Minute)
	defer cancel()
	backend := m.s.panes
	if m.record.Name == team.Lead {
		backend = m.s.console
	}
	pane, err := backend.Open(ctx, panes.Spec{
		Name: m.record.Name, Color: m.record.Color, Text: string(team.Starting),
		Argv: []string{m.s.executable(), "runner", m.launchFile()}, Started: started,
	})
	if err != nil {
		return err
	}
	if m.record.Place, m.record.PaneID = m.s.panes.Place(), pane.ID; m.record.Name == team.Lead {
		m.record.PaneID = m.record.Place.Lead
	}
	m.save()
	m.after(connectTimeout, func() { m.kill("its pane opened, but ciurma's runner never called from it") })
	return nil
}

// endsWithLead reports whether the member's terminal is one that the lead process holds.
func (m *member) endsWithLead() bool {
	return m.record.Name == team.Lead || m.record.Place.Backend == modeInProcess
}

// describe puts together the member's next launch.
func (m *member) describe() (runner.Launch, error) {
	s := m.s
	if m.record.Tree != nil && !s.Team.HasWorktree(m.record.Name) { // it was clean and merged, and so removed
		if err := m.createWorktree(s.ctx); err != nil {
			return runner.Launch{}, err
		}
	}
	launch := runner.Launch{
		Team: s.Team, Member: m.record, Role: m.currentRole(), Policy: policy(s.config),
		Env: s.agentEnv, Prompt: m.prompt, GoOn: m.goOn, Grace: s.config.OrphanGrace,
	}
	var err error
	if launch.Member.Options.Settings, err = s.fixedSettings(m.record.Options.Settings); err != nil {
		return launch, err
	}
	if m.record.Name == team.Lead || s.Stage.Backend == modeInProcess {
		launch.Grace = 0
	}
	return launch, nil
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
	if err == nil && role.Project && m.s.config.Trusted && !settings.Trusted(m.s.config.Sources) {
		err = fmt.Errorf("%s is no longer trusted", m.s.Meta.Dir)
	}
	if err != nil {
		m.s.Team.ReportProblem(fmt.Sprintf("%s comes back without its role %s, but with that role's limits on tools: %v", m.record.Name, m.record.Role, err))
		role = roles.Role{Name: m.record.Role}
	}
	// An edit of the role's file must not widen a member that is restarted.
	role.Tools, role.DisallowedTools = m.record.RoleTools, m.record.RoleDisallowed
	return role
}
