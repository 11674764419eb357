package startup

import (
	"context"
	"log/slog"
	"os/signal"
	"syscall"

	"ciurma/internal/diag"
	"ciurma/internal/environ"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/cleanup"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/drivers"
	"ciurma/supervisor/internal/lead"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/wire"
)

// LeadProcess is the lead process of a team in a session of its own. Its launch
// is in the file at path.
func LeadProcess(ctx context.Context, path string) (err error) {
	defer func() { logFailure(err) }()
	var launch detachedLaunch
	if err := runner.LaunchFile(path).Take(&launch); err != nil {
		return err
	}
	startLog(launch.Env, "lead")
	starter, err := wire.Dial(launch.Starter, control.None{})
	if err != nil {
		return runner.ErrCancelled
	}
	defer starter.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		if starter.Receive(&control.None{}) == nil || launch.Unattended { // all that a starter ever says is to end the team, and a run ends with it
			cancel()
		}
	}()
	// The starter leaves when it likes, so sending to it may fail.
	end, err := lead.Run(ctx, launch.Config, true, func() { _ = starter.Send(startupStatus{Up: true}) })
	_ = starter.Send(startupStatus{Ending: &end, Error: control.ErrorOf(err)})
	return err
}

// RunnerProcess is the process of a member's pane. Its launch is in the file at path.
func RunnerProcess(ctx context.Context, path string) (err error) {
	defer func() { logFailure(err) }()
	var launch runner.Launch
	if err := runner.LaunchFile(path).Take(&launch); err != nil {
		return err
	}
	startLog(launch.Env, "runner-"+launch.Member.Name)
	orphaned, err := runner.Run(ctx, launch, drivers.Named)
	if err != nil || !orphaned {
		return err
	}
	// The last orphan to go ends the team. That may close its own pane.
	signal.Ignore(syscall.SIGHUP)
	if v, err := launch.Team.View(); err == nil && v.Condition == team.TeamCrashed && !v.Meta.External {
		diag.Log("the last runner ends the team", slog.String("team", launch.Team.Name))
		_, err := cleanup.EndCrashed(ctx, launch.Team, launch.Env)
		diag.Ignore("end the team", err) // 'ciurma clean' does what this could not
	}
	return nil
}

// logFailure keeps an error that is otherwise printed only in a pane that then closes.
func logFailure(err error) {
	if err != nil {
		diag.Log("failed", slog.String("error", err.Error()))
	}
}

// startLog goes by the team's environment, since a pane's own is the terminal's.
func startLog(env []string, process string) {
	_ = diag.Start(environ.Get(env, diag.EnvDir), process) // the command that started the team has said why it cannot
}
