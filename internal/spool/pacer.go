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

	// runOnRate is how many bytes a second a writer may add once the reader is stalled. At
	// full speed, one hiccup of a slow line would put minutes of a flood before a Ctrl-C's effect.
	runOnRate = 512 << 10

	// maxBacklog is how far a writer may get ahead of a reader that is stalled.
	maxBacklog = 8 << 20
)

// A Pacer holds one writer to the speed of the reader, for as long as that
// reads. Past a stalled reader the writer runs on at 512 KiB a second, until it is 8 MiB ahead.
// A Pacer is not safe for concurrent use.
type Pacer struct {
	w     *Writer
	ahead int // how much of the queue may be this writer's
}

// NewPacer returns a Pacer for one of those who write to w.
func (w *Writer) NewPacer() *Pacer { return &Pacer{w: w} }

// Wait notes that n bytes were queued, and returns when more may follow, or ctx has ended.
func (p *Pacer) Wait(ctx context.Context, n int) {
	queued := p.w.Len()
	p.ahead = min(p.ahead+n, queued)
	timeout := stallTimeout + time.Duration(p.ahead)*time.Second/runOnRate
	if p.ahead >= maxBacklog {
		timeout = forever
	}
	// Behind a backlog the writer goes on at half the reader's speed. If it stood
	// still, whoever writes to it in turn would take it for stalled, and not flush to it.
	p.w.await(ctx, max(window, queued-2*n), timeout)
}
