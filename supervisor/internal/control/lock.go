package control

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/poll"
	"ciurma/internal/rundir"
	"ciurma/internal/statefile"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/runner"
)

// Serving reports whether the kernel's locks show a supervisor that takes requests for the team.
func Serving(t team.Team) bool {
	supervised, _ := t.Supervised()
	meta, err := t.Meta()
	return supervised && err == nil && !meta.Ended() && rundir.Of(meta.Supervisor).Live()
}

// AwaitSettled waits out whoever has the supervisor's lock and is not serving:
// a supervisor on its way up or down, or a process that cleans up after one.
func AwaitSettled(ctx context.Context, t team.Team) {
	ctx, cancel := context.WithTimeout(ctx, 2*runner.ExitTimeout)
	defer cancel()
	diag.Ignore("wait for the supervisor's lock to change hands", poll.Until(ctx, 2*time.Millisecond, func() bool {
		supervised, _ := t.Supervised()
		return !supervised || Serving(t)
	}))
}

// TakeOver takes the supervisor's lock, unless a supervisor is serving.
func TakeOver(ctx context.Context, t team.Team) (*statefile.Held, error) {
	lock, err := t.HoldSupervisorLock()
	if !team.IsRefused(err) {
		return lock, err
	}
	AwaitSettled(ctx, t)
	lock, err = t.HoldSupervisorLock()
	if team.IsRefused(err) && !Serving(t) {
		return nil, fmt.Errorf("take over team %s: %w, while %s held %s",
			t.Name, cmp.Or[error](context.Cause(ctx), stalledError{}), statefile.Holder(t.SupervisorLockFile()), t.SupervisorLockFile())
	}
	return lock, err
}
