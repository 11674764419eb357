package cleanup

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/proc"
	"ciurma/internal/prose"
	"ciurma/internal/rundir"
	"ciurma/internal/team"
	"ciurma/panes"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/terminals"
)

// Stop ends the team, with or without its supervisor, and returns a summary
// when all of it is gone.
func Stop(ctx context.Context, a team.Actor, env []string, force bool) ([]string, error) {
	if err := a.OnlyLead("end the team"); err != nil {
		return nil, err
	}
	control.AwaitHandover(ctx, a.Team)
	meta, err := a.Team.Meta()
	if err == nil && meta.Ended() {
		return []string{"team " + a.Team.Name + " has ended already"}, nil
	}
	lines, err := askToStop(ctx, a, force)
	switch {
	case err == nil:
		proc.AwaitExit(meta.Supervisor)
		return lines, nil
	case force && !team.IsRefused(err) && control.Serving(a.Team):
		diag.Ignore("kill the supervisor", syscall.Kill(meta.Supervisor, syscall.SIGKILL))
		proc.AwaitExit(meta.Supervisor)
	case meta.External || meta.SessionID == "" || control.Serving(a.Team):
		return nil, err
	}
	diag.Fallback("ending the team without its supervisor", err.Error())
	kept, err := EndCrashed(context.WithoutCancel(ctx), a.Team, env)
	return append(kept, prose.Summary(a.Team)...), err
}

// askToStop does not wait for ever for a supervisor that may be frozen.
func askToStop(ctx context.Context, a team.Actor, force bool) ([]string, error) {
	timeout := 4 * runner.ExitTimeout
	if force {
		timeout = runner.ExitTimeout / 2
	}
	// A deadline would go to the supervisor with the request, and be waited past.
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	defer time.AfterFunc(timeout, func() { giveUp(errors.New("'ciurma stop --force' ends the team without it")) }).Stop()
	return control.Stop.Call(ctx, a, force)
}

// EndCrashed ends a team that has no supervisor, and returns a line about each
// worktree that it kept. Processes are known by their mark and panes by their
// tag: nothing is ended for having an id that the team once had.
func EndCrashed(ctx context.Context, t team.Team, env []string) (kept []string, err error) {
	lock, err := control.TakeOver(ctx, t)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	meta, err := t.Meta()
	if err != nil {
		return nil, err
	}
	if err := t.End(); err != nil {
		return nil, err
	}
	members, err := t.OwnMembers()
	diag.Ignore("read the members", err) // one that cannot be read ends after its grace period
	t.WakeAll()
	runner.AwaitExit(t, members...)
	places := []panes.Place{meta.Place}
	for _, m := range members {
		proc.Family{Mark: team.SpawnMark(m.Spawn)}.End(runner.SweepGrace)
		places = append(places, m.Place)
	}
	kept = t.RemoveWorktrees(ctx, team.All)
	rundir.Prune()
	for _, place := range terminals.Distinct(places) {
		if backend := terminals.Reach(env, place); backend != nil {
			if err := backend.Release(ctx); err != nil {
				kept = append(kept, fmt.Sprintf("could not ask %s for the team's panes: %v", place.Backend, err))
			}
		}
	}
	return kept, nil
}
