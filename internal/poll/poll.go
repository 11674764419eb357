// Package poll waits for what no event announces, such as the end of a process
// that is not our child. Whatever can ring a bell should do that instead.
package poll

import (
	"context"
	"time"
)

// Until calls done at once and then at each interval, and returns nil when it
// reports true. If ctx ends first, the error is its cause.
func Until(ctx context.Context, interval time.Duration, done func() bool) error {
	return Backoff(ctx, interval, interval, done)
}

// Backoff is Until for what may never come: each interval is a quarter longer
// than the one before, from first up to longest.
func Backoff(ctx context.Context, first, longest time.Duration, done func() bool) error {
	for interval := first; !done(); interval = min(interval*5/4, longest) {
		if err := Sleep(ctx, interval); err != nil {
			return err
		}
	}
	return nil
}

// Sleep waits for d. If ctx ends first, the error is its cause.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

// For is Until with a time limit in place of a context. It has a last look at
// the limit, and reports whether done said true.
func For(limit, interval time.Duration, done func() bool) bool {
	deadline := time.Now().Add(limit)
	for !done() {
		left := time.Until(deadline)
		if left <= 0 {
			return false
		}
		time.Sleep(min(interval, left))
	}
	return true
}
