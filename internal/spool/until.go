package spool

import (
	"context"
	"io"
)

// Until returns a writer that waits for its reader as to does, until ctx ends.
// From then on it does not wait for a reader that takes nothing.
func Until(ctx context.Context, to io.Writer) io.Writer { return until{ctx, New(to)} }

type until struct {
	ctx   context.Context
	queue *Writer
}

func (u until) Write(p []byte) (int, error) {
	n, _ := u.queue.Write(p) // Err has any error
	u.queue.Drain(u.ctx)
	u.queue.Flush()
	return n, u.queue.Err()
}
