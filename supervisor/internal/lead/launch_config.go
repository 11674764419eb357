package lead

import (
	"cmp"

	"ciurma/internal/environ"
	"ciurma/supervisor/internal/drivers"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/terminals"
)

// nextLaunch puts together what the member's runner is to run.
func (m *member) nextLaunch() (launch runner.Launch, err error) {
	s, f := m.s, m.s.folderOf(m.record)
	if f.broken != nil {
		return launch, f.broken
	}
	if m.record.Tree != nil {
		if err := m.refreshWorktree(); err != nil {
			return launch, err
		}
	}
	launch = runner.Launch{
		Team: s.Team, Member: m.record, Role: m.currentRole(), Prompt: m.prompt, GoOn: m.goOn,
		Env:        environ.With(f.agentEnv, "CIURMA_CHECK_COMMAND="+f.settings.CheckCommand),
		StallAfter: s.settings.StallAfter, WakeAfter: s.settings.WakeAfter, Grace: s.settings.OrphanGrace,
		SharedTerminal: terminals.OnConsole(s.Terminal.Mode), Unattended: s.Unattended,
	}
	if m.isLead() || launch.SharedTerminal {
		launch.Grace = 0 // its terminal goes with the supervisor
	} else {
		launch.BoardKey = s.settings.BoardKey
	}
	launch.Member.Options, err = s.fixedOptions(m.record)
	launch.Policy = drivers.Policy(f.settings, launch.Member)
	return launch, cmp.Or(err, launch.Policy.Err())
}
