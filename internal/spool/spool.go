// Package spool writes to a terminal or a pipe that may stop being read.
//
// A write is queued and returns at once. What is queued arrives whole and in
// order whenever the reader goes on, for as long as this process lives. The
// queue has no limit of its own: a [Pacer] keeps one who writes much within one.
package spool

import (
	"bytes"
	"context"
	"io"
	"math"
	"sync"
	"time"
)

const (
	// piece is the most that is written at once, so that a slow reader is seen to make progress.
	piece = 4 << 10

	// maxIdle is the most memory that an empty queue keeps.
	maxIdle = 256 << 10

	// flushTimeout is how long Flush waits for a reader that takes nothing. It is well
	// above stallTimeout, since the reader may be a Pacer that is about to go on.
	flushTimeout = time.Second
)

// A Writer is a queue in front of another writer. Its methods are safe for
// concurrent use. It has a goroutine only while something is queued.
type Writer struct {
	to io.Writer

	mu       sync.Mutex
	queue    bytes.Buffer  // includes the piece that is being written
	taken    int64         // how many bytes have left the queue
	since    time.Time     // when the write of that piece began
	progress chan struct{} // closed when that write ends; nil if nobody waits for it
	err      error
}

// New returns a Writer that passes on to to.
func New(to io.Writer) *Writer { return &Writer{to: to} }

// Write queues p. It fails only if an earlier write has, after which nothing is passed on.
func (w *Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil || len(p) == 0 {
		return 0, w.err
	}
	if w.queue.Len() == 0 {
		w.since = time.Now()
		go w.passOn()
	}
	return w.queue.Write(p)
}

// passOn writes until the queue is empty.
func (w *Writer) passOn() {
	var buf [piece]byte
	for more := true; more; {
		w.mu.Lock()
		n := copy(buf[:], w.queue.Bytes())
		w.mu.Unlock()
		_, err := w.to.Write(buf[:n])
		more = w.advance(n, err)
	}
}

// advance takes a piece that was written off the queue, and reports whether more is left.
func (w *Writer) advance(n int, err error) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queue.Next(n)
	w.taken += int64(n)
	w.since, w.err = time.Now(), err
	if err != nil || w.queue.Len() == 0 && w.queue.Cap() > maxIdle {
		w.queue = bytes.Buffer{}
	}
	if w.progress != nil {
		close(w.progress)
		w.progress = nil
	}
	return w.queue.Len() > 0
}

// Len returns how many bytes the reader has yet to take.
func (w *Writer) Len() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.queue.Len()
}

// Err returns the error of the write that failed, if one has.
func (w *Writer) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

// Drain waits until the reader has taken what is queued now, or ctx ends.
func (w *Writer) Drain(ctx context.Context) { w.await(ctx, 0, forever) }

// Flush is Drain that gives up once the reader has taken nothing for a second.
func (w *Writer) Flush() { w.await(context.Background(), 0, flushTimeout) }

// FlushFor is Flush that also gives up on a slow reader, after limit.
func (w *Writer) FlushFor(limit time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	w.await(ctx, 0, flushTimeout)
}

// forever is a timeout that does not come.
const forever = time.Duration(math.MaxInt64)

// await waits until at most left bytes remain of those that are queued now. It gives
// up when ctx ends or one piece has been on its way for timeout.
func (w *Writer) await(ctx context.Context, left int, timeout time.Duration) {
	w.mu.Lock()
	goal := w.taken + int64(w.queue.Len()-left)
	w.mu.Unlock()
	for {
		progress, since := w.behind(goal)
		if progress == nil {
			return
		}
		select {
		case <-progress:
		case <-time.After(timeout - time.Since(since)):
			return
		case <-ctx.Done():
			return
		}
	}
}

// behind returns nil if the reader has taken goal bytes, or never will. Otherwise it returns
// a channel that is closed when it takes the next piece, and since when that is due.
func (w *Writer) behind(goal int64) (progress <-chan struct{}, since time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.taken >= goal || w.err != nil {
		return nil, w.since
	}
	if w.progress == nil {
		w.progress = make(chan struct{})
	}
	return w.progress, w.since
}
