package statefile

import (
	"context"
	"time"
)

// A Writer says on whose behalf a file is changed. The zero value is a program
// outside any team, which may hold any lock of its own, or none.
//
// A type that is exported to such programs embeds a Writer under an unexported
// name. InTeam can then reach it, and they cannot.
type Writer struct {
	inTeam bool            // true if the team's flock is held during every change
	ctx    context.Context // cuts its waits for locks short; nil if nothing does
}

func (w *Writer) joinTeam() { w.inTeam = true }

// InTeam marks v, which embeds a Writer, as one that changes files only while
// its caller holds the team's flock, and returns it.
func InTeam[T interface{ joinTeam() }](v T) T {
	v.joinTeam()
	return v
}

func (w *Writer) setContext(ctx context.Context) { w.ctx = ctx }

// Within makes v, which embeds a Writer, stop waiting for a lock when ctx ends,
// and returns it. It suits a v that was made for one change.
func Within[T interface{ setContext(context.Context) }](ctx context.Context, v T) T {
	v.setContext(ctx)
	return v
}

// pause waits between two tries at a lock. If the writer's context has ended,
// the error is its cause.
func (w Writer) pause() error {
	time.Sleep(lockRetry)
	if w.ctx == nil {
		return nil
	}
	return context.Cause(w.ctx)
}
