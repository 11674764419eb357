// Package retry makes good a write that failed, as on a full disk. It waits
// longer each time, and costs nothing while no write is owed.
package retry

import (
	"context"
	"time"

	"ciurma/internal/bell"
	"ciurma/internal/poll"
)

// Delay returns the wait that follows a number of failures in a row.
func Delay(failures int) time.Duration {
	const first, longest = 100 * time.Millisecond, 3 * time.Second
	return min(first<<min(max(failures-1, 0), 10), longest)
}

// While calls try until it returns an error that again does not want, or none.
// If ctx ends first, it returns the last error.
func While(ctx context.Context, again func(error) bool, try func() error) error {
	for failures := 1; ; failures++ {
		err := try()
		if err == nil || !again(err) || poll.Sleep(ctx, Delay(failures)) != nil {
			return err
		}
	}
}

// InBackground returns a function to call when a write has failed. That never
// blocks, and has settle called, after each Delay, until it returns nil or ctx ends.
func InBackground(ctx context.Context, settle func() error) (owe func()) {
	owed := make(chan struct{}, 1)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-owed:
			}
			for failures := 1; poll.Sleep(ctx, Delay(failures)) == nil && settle() != nil; {
				failures++
			}
		}
	}()
	return func() { bell.Nudge(owed) }
}
