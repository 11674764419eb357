package supervisor

import (
	"context"

	"ciurma/supervisor/internal/cleanup"
	"ciurma/supervisor/internal/startup"
)

// Options say how to start or resume a team.
type Options startup.Options

// Start starts a team and returns the exit code for it: the lead's, once the
// team has ended, or 0 if the team goes on detached.
//
// Every process of the team is the calling program, run again with ciurma's
// commands as its arguments. Any other program runs 'ciurma start --detach'.
func Start(ctx context.Context, o Options) (int, error) {
	return startup.Start(ctx, startup.Options(o))
}

// Resume brings back a team that ended or crashed, and is otherwise like [Start].
func Resume(ctx context.Context, o Options) (int, error) {
	return startup.Resume(ctx, startup.Options(o))
}

// Attach brings a running team onto this terminal.
func Attach(ctx context.Context, t Team, env []string) error { return startup.Attach(ctx, t, env) }

// Stop ends the team, with or without its supervisor, and returns a summary
// when all of it is gone. With force, members get KILL and no TERM, and so does
// a supervisor that does not answer.
func Stop(ctx context.Context, a Actor, env []string, force bool) ([]string, error) {
	return cleanup.Stop(ctx, a, env, force)
}
