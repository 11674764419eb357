package supervisor

import (
	"context"

	"ciurma/internal/rundir"
	"ciurma/internal/statefile"
	"ciurma/internal/team"
)

// inCharge reports whether the kernel's locks show a supervisor that answers for the team.
func inCharge(t team.Team) bool {
	supervised, _ := t.Supervised()
	meta, err := t.Meta()
	return supervised && err == nil && !meta.Ended() && rundir.Of(meta.Supervisor).Live()
}

// awaitHandover waits out whoever has the team's lock and is not in charge: a
// supervisor on its way up or down, or a process that clears up after one.
func awaitHandover(ctx context.Context, t team.Team) {
	poll(2*exitTimeout, func() bool {
		supervised, _ := t.Supervised()
		return !supervised || inCharge(t) || ctx.Err() != nil
	})
}

// takeCharge takes the team's lock, unless another supervisor is in charge.
func takeCharge(ctx context.Context, t team.Team) (*statefile.Held, error) {
	lock, err := t.HoldSupervisorLock()
	if team.IsRefused(err) {
		awaitHandover(ctx, t)
		return t.HoldSupervisorLock()
	}
	return lock, err
}
