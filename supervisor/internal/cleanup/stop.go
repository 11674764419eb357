package cleanup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/hooks/job"
	"ciurma/internal/poll"
	"ciurma/internal/proc"
	"ciurma/internal/prose"
	"ciurma/internal/rundir"
	"ciurma/internal/statefile"
	"ciurma/internal/team"
	"ciurma/panes"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/terminals"
)

const (
	// answerTimeout is how long a supervisor has to end its team in order.
	answerTimeout = 4 * runner.ExitTimeout

	// These bound the steps of a forced stop: the supervisor's answer, each wait
	// for a lock or a terminal, and the removal of the worktrees.
	forcedAnswerTimeout = 4 * time.Second
	forcedStepTimeout   = 2 * time.Second
	forcedGitTimeout    = 5 * time.Second
)

// Stop ends the team, with or without its supervisor, and returns a summary
// when all of it is gone. With force it ends every process whatever else fails,
// and the error says what could not be done after that.
func Stop(ctx context.Context, a team.Actor, env []string, force bool) ([]string, error) {
	if err := a.OnlyLead("end the team"); err != nil {
		return nil, err
	}
	t := a.Team
	if err := checkOurs(t); err != nil {
		return nil, err
	}
	if !force {
		control.AwaitSettled(ctx, t)
	}
	before, _ := t.Meta() // a team whose description is lost has not ended
	end := EndCrashed
	if force {
		end = endByForce
	}
	if supervisor := t.SupervisorPID(); supervisor != 0 {
		lines, err := askToStop(ctx, a, force)
		if err == nil {
			proc.AwaitExit(supervisor)
		}
		_, answered := errors.AsType[*control.Error](err)
		switch {
		case err == nil && (!force || !proc.Exists(supervisor)):
			return lines, nil
		case !a.Person && team.IsRefused(err), !force && answered:
			return lines, err
		case !force && t.SupervisorPID() != 0:
			return nil, fmt.Errorf("%w\n'ciurma stop --force' ends the team regardless", err)
		}
		diag.Fallback("ending the team without its supervisor", fmt.Sprint(err))
	}
	left, err := end(ctx, t, env)
	switch {
	case err != nil:
		return left, err
	case before.Ended():
		return append(left, "team "+t.Name+" has ended already"), nil
	}
	return append(left, prose.Summary(t)...), nil
}

// checkOurs refuses a team that ciurma does not run, as far as its files and the kernel tell.
func checkOurs(t team.Team) error {
	meta, err := t.Meta()
	if err == nil && !meta.External || t.MetaLost() || t.SupervisorPID() != 0 || len(t.Runners()) > 0 {
		return nil
	}
	if errors.Is(err, team.ErrNoTeam) && len(t.Processes().PIDs()) > 0 {
		return nil
	}
	_, err = t.OwnMeta()
	return err
}

// askToStop does not wait for ever for a supervisor that may be frozen.
func askToStop(ctx context.Context, a team.Actor, force bool) ([]string, error) {
	timeout, due := answerTimeout, time.Time{}
	if force {
		timeout, due = forcedAnswerTimeout, time.Now()
	}
	// A deadline would go to the supervisor with the request, and be waited past.
	asking, giveUp := context.WithCancelCause(context.WithoutCancel(ctx))
	defer giveUp(nil)
	defer context.AfterFunc(ctx, func() { giveUp(context.Cause(ctx)) })()
	defer time.AfterFunc(timeout, func() { giveUp(fmt.Errorf("waited %v", timeout)) }).Stop()
	return control.Stop.CallDue(asking, a, force, due)
}

// EndCrashed ends a team that has no supervisor, and returns a line about each
// worktree or pane that stays. Processes are known by their mark and panes by
// their tag: nothing is ended for having an id that the team once had.
func EndCrashed(ctx context.Context, t team.Team, env []string) (left []string, err error) {
	lock, err := control.TakeOver(ctx, t)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	stored := storedPanesOf(t)
	meta, _ := t.Meta() // without it, the jobs cannot be found
	unrecorded := t.End(ctx)
	dismissRunners(ctx, t)
	if err := endAll(t, t.Processes(), runner.SweepGrace); err != nil {
		return nil, err
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		ctx = context.WithoutCancel(ctx) // the caller is hung up on if it is in one of the team's panes
	}
	left = t.RemoveWorktrees(job.WithMark(ctx, meta.JobMark()), team.All)
	t.EndJobs(meta)
	left = append(left, stored.release(ctx, env)...)
	return left, notRecorded(t, unrecorded)
}

// dismissRunners has each runner end its agent in order, and gives them the time for it.
func dismissRunners(ctx context.Context, t team.Team) {
	runners := t.Runners()
	if meta, _ := t.Meta(); !meta.Ended() { // or else End has told them
		for _, pid := range runners {
			_ = syscall.Kill(pid, syscall.SIGTERM) // it may have just ended
		}
	}
	ctx, cancel := context.WithTimeout(ctx, runner.ExitTimeout)
	defer cancel()
	diag.Ignore("wait for the runners", poll.Until(ctx, 5*time.Millisecond, func() bool {
		return !slices.ContainsFunc(runners, func(pid int) bool {
			return proc.Exists(pid) && rundir.Of(pid).Live()
		})
	}))
}

// endByForce is EndCrashed for a team in any state. It kills first, which needs
// no lock or file, and gives each later step a few seconds. It goes on if ctx
// ends, since the caller may be in one of the team's panes.
func endByForce(ctx context.Context, t team.Team, env []string) (left []string, err error) {
	meta, _ := t.Meta() // without it, the jobs cannot be found
	stored := storedPanesOf(t)
	if supervisor := t.SupervisorPID(); supervisor != 0 { // first, or it would bring members back
		// Its children are left to their marks: one may be the user's own, or a git that needs TERM to remove its locks.
		alone := proc.Family{Includes: func(pid int) bool { return pid == supervisor }, Shared: func(p proc.Program) bool { return p.PID != supervisor }}
		if err := endAll(t, alone, 0); err != nil {
			return nil, err
		}
	}
	if err := endAll(t, t.Processes(), 0); err != nil {
		return nil, err
	}
	step := func(timeout time.Duration, do func(context.Context)) {
		ctx, cancel := context.WithTimeoutCause(context.WithoutCancel(ctx), timeout, fmt.Errorf("gave up after %v", timeout))
		defer cancel()
		do(ctx)
	}
	var lock *statefile.Held
	step(forcedStepTimeout, func(ctx context.Context) { lock, err = control.TakeOver(ctx, t) })
	if err != nil && mayHaveSupervisor(t) {
		return nil, fmt.Errorf("the members of team %s were ended, but a lead process may run on: %w", t.Name, err)
	}
	if err == nil {
		defer lock.Release()
		step(forcedStepTimeout, func(ctx context.Context) { err = t.End(ctx) })
		step(forcedGitTimeout, func(ctx context.Context) { left = t.RemoveWorktrees(job.WithMark(ctx, meta.JobMark()), team.All) })
	}
	t.EndJobs(meta)
	timeout := forcedStepTimeout + terminals.TimeToRelease(stored.places, len(stored.members))
	step(timeout, func(ctx context.Context) { left = append(left, stored.release(ctx, env)...) })
	return left, notRecorded(t, err)
}

// mayHaveSupervisor reports whether the supervisor's lock is held by a
// supervisor, or by a process that the kernel does not name.
func mayHaveSupervisor(t team.Team) bool {
	held, _ := t.Supervised()
	return held && (t.SupervisorPID() != 0 || proc.FlockHolder(t.SupervisorLockFile()) == 0)
}

// endAll ends some of the team's processes, and fails if any lives on.
func endAll(t team.Team, family proc.Family, grace time.Duration) error {
	alive := family.End(grace)
	rundir.Prune()
	if len(alive) > 0 {
		return fmt.Errorf("team %s runs on: KILL did not end %s", t.Name, proc.Describe(alive[0]))
	}
	return nil
}

// notRecorded explains why the end of a team whose processes are gone is not on disk, if it is not.
func notRecorded(t team.Team, cause error) error {
	if cause == nil {
		return nil
	}
	if meta, err := t.Meta(); (err != nil || meta.External) && !t.MetaLost() {
		return t.FilesLost()
	}
	return t.EndNotRecorded(cause)
}

// storedPanes says where a team has panes, as far as its files tell.
type storedPanes struct {
	places  []panes.Place
	members []team.Member
	whole   bool       // no member's record is damaged
	running [][]string // the environments of the runners, which say what panes they are in
}

func storedPanesOf(t team.Team) storedPanes {
	meta, _ := t.Meta()
	members, err := t.OwnMembers()
	places := []panes.Place{meta.Place}
	for _, m := range members {
		places = append(places, m.Place)
	}
	var running [][]string
	for _, pid := range t.Runners() {
		running = append(running, proc.Environ(pid))
	}
	return storedPanes{places, members, err == nil, running}
}

func (s storedPanes) release(ctx context.Context, env []string) (failures []string) {
	return terminals.Release(ctx, s.places, func(place panes.Place) panes.Backend {
		backend := terminals.Reach(env, place)
		if s.whole {
			terminals.Adopt(backend, s.members, s.running...)
		}
		return backend
	})
}
