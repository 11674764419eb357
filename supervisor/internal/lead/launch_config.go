package lead

import (
	"ciurma/internal/settings"
	"ciurma/supervisor/internal/drivers"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/terminals"
)

// nextLaunch puts together what the member's runner is to run.
func (m *member) nextLaunch() (launch runner.Launch, err error) {
	s := m.s
	if m.record.Tree != nil {
		if err := m.prepareWorktree(s.ctx); err != nil {
			return launch, err
		}
	}
	launch = runner.Launch{
		Team: s.Team, Member: m.record, Role: m.currentRole(), Policy: drivers.Policy(s.settings),
		Env: s.agentEnv, Prompt: m.prompt, GoOn: m.goOn, Grace: s.settings.OrphanGrace, SharedTerminal: terminals.OnConsole(s.Terminal.Mode),
	}
	if m.isLead() || launch.SharedTerminal {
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
