package spool

import (
	"context"
	"time"
)

const (
	// window is how far a writer may be ahead of a reader that reads. It is small,
	// so that Ctrl-C soon ends a flood on the screen.
	window = 32 << 10

	// stallTimeout is how long a reader takes nothing before it counts as stalled.
	stallTimeout = 250 * time.Millisecond

	// maxBacklog is how far a writer may get ahead of a reader that is stalled.
	maxBacklog = 8 << 20
)

// A Pacer holds one writer to the speed of the reader, for as long as that
// reads. Past a stalled reader the writer runs on, until it is 8 MiB ahead.
// A Pacer is not safe for concurrent use.
type Pacer struct {
	w     *Writer
	ahead int // bytes that the writer has queued since the reader last kept up
}

// NewPacer returns a Pacer for one of those who write to w.
func (w *Writer) NewPacer() *Pacer { return &Pacer{w: w} }

// Wait notes that n bytes were queued, and returns when more may follow, or ctx has ended.
func (p *Pacer) Wait(ctx context.Context, n int) {
	p.ahead += n
	timeout := stallTimeout
	if p.ahead >= maxBacklog {
		timeout = forever
	}
	if p.w.await(ctx, window, timeout) {
		p.ahead = 0
	}
}
