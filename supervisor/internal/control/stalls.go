package control

import (
	"context"
	"fmt"
	"strings"
	"time"

	"ciurma/internal/poll"
	"ciurma/internal/proc"
	"ciurma/internal/team"
)

const (
	// stallCheck is how often one who waits for the supervisor looks for what holds it up.
	stallCheck = 250 * time.Millisecond
	// suspendedTimeout is how long a supervisor that is suspended is waited for.
	suspendedTimeout = 12 * time.Second
)

// A stalledError is the cause of a wait that was given up before its caller's
// deadline, if it had one. It counts as a timeout.
type stalledError struct{}

func (stalledError) Error() string { return "the team is held up" }
func (stalledError) Unwrap() error { return context.DeadlineExceeded }

// UnlessStalled returns a context for waiting on the supervisor. It ends with
// ctx; or when something holds up the team at the time due or later, if due is
// not zero; or when the supervisor has long been suspended.
func UnlessStalled(ctx context.Context, t team.Team, due time.Time) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		lastAwake := time.Now()
		for poll.Sleep(ctx, stallCheck) == nil {
			if !proc.Suspended(t.SupervisorPID()) {
				lastAwake = time.Now()
			}
			overdue := !due.IsZero() && time.Now().After(due)
			if time.Since(lastAwake) > suspendedTimeout || overdue && len(t.Stalls()) > 0 {
				cancel(stalledError{})
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// NameStalls adds what holds up the team, if anything, to the error of a wait that was given up.
func NameStalls(t team.Team, err error) error {
	var names []string
	for _, stall := range t.Stalls() {
		names = append(names, stall.String())
	}
	if len(names) == 0 {
		return err
	}
	return fmt.Errorf("%w; %s: resume or end that process", err, strings.Join(names, ", and "))
}
