package supervisor

import (
	"context"
	"errors"
	"syscall"
	"time"

	"ciurma/internal/team"
)

// Spawn adds a teammate. It returns once the teammate is up or visibly
// blocked; if it fails, no pane or roster entry is left.
func Spawn(ctx context.Context, a team.Actor, r SpawnRequest) (Spawned, error) {
	return opSpawn.call(ctx, a, r)
}

// Shutdown ends a teammate, and reports in a few lines what it left. It is
// refused if the teammate declines.
func Shutdown(ctx context.Context, a team.Actor, r ShutdownRequest) ([]string, error) {
	return opShutdown.call(ctx, a, r)
}

// Respond answers the shutdown request that the actor was sent.
func Respond(ctx context.Context, a team.Actor, r Response) error {
	_, err := opRespond.call(ctx, a, r)
	return err
}

// Restart ends a teammate if it is running, and launches it again with its
// conversation, task and mail.
func Restart(ctx context.Context, a team.Actor, name string) error {
	_, err := opRestart.call(ctx, a, name)
	return err
}

// Interrupt ends a member's turn, or the command that it is running.
func Interrupt(ctx context.Context, a team.Actor, name string) error {
	_, err := opInterrupt.call(ctx, a, name)
	return err
}

// Focus gives the keyboard to a member's pane.
func Focus(ctx context.Context, a team.Actor, name string) error {
	_, err := opFocus.call(ctx, a, name)
	return err
}

// Approvals lists the requests that wait for the user, oldest first.
func Approvals(ctx context.Context, a team.Actor) ([]Approval, error) {
	return opApprovals.call(ctx, a, none{})
}

// Decide answers one of those requests.
func Decide(ctx context.Context, a team.Actor, v Verdict) error {
	_, err := opDecide.call(ctx, a, v)
	return err
}

// ReviewPlan approves or rejects the plan that a teammate is waiting with.
func ReviewPlan(ctx context.Context, a team.Actor, r Review) error {
	_, err := opReview.call(ctx, a, r)
	return err
}

// Stop ends the team, with or without its supervisor, and returns a summary
// when all of it is gone. With force, members get KILL and no TERM, and so does
// a supervisor that does not answer.
func Stop(ctx context.Context, a team.Actor, env []string, force bool) ([]string, error) {
	if err := a.OnlyLead("end the team"); err != nil {
		return nil, err
	}
	awaitHandover(ctx, a.Team)
	meta, err := a.Team.Meta()
	if err == nil && meta.Ended() {
		return []string{"team " + a.Team.Name + " has ended already"}, nil
	}
	lines, err := askToStop(ctx, a, force)
	switch {
	case err == nil:
		awaitExit(meta.Supervisor)
		return lines, nil
	case force && !team.IsRefused(err) && inCharge(a.Team):
		_ = syscall.Kill(meta.Supervisor, syscall.SIGKILL)
		awaitExit(meta.Supervisor)
	case meta.External || meta.SessionID == "" || inCharge(a.Team):
		return nil, err
	}
	kept, err := endCrashedTeam(context.WithoutCancel(ctx), a.Team, env)
	return append(kept, summary(a.Team)...), err
}

// askToStop does not wait for ever for a supervisor that may be frozen.
func askToStop(ctx context.Context, a team.Actor, force bool) ([]string, error) {
	patience := 4 * exitTimeout
	if force {
		patience = exitTimeout / 2
	}
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	defer time.AfterFunc(patience, func() { giveUp(errors.New("'ciurma stop --force' ends the team without it")) }).Stop()
	return opStop.call(ctx, a, force)
}
