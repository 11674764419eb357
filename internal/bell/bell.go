// Package bell lets a process sleep until another one has something for it.
//
// A bell is a file that writers touch. A ring says only "look again": rings
// merge, and one may come with nothing behind it.
package bell

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"ciurma/internal/diag"

	"github.com/fsnotify/fsnotify"
)

const (
	// recheck covers a missed file event.
	recheck = 30 * time.Second
	// idleRecheck is the same for a process that spends hours asleep. Each time
	// that a Go program wakes, its runtime wakes some sixty times more.
	idleRecheck = 5 * time.Minute
	// pollInterval stands in for file events where the system has no watch to give.
	pollInterval = 200 * time.Millisecond
)

// Ring wakes the watchers of path. It cannot fail its caller, whose change is
// on disk already and will be seen at the next recheck.
func Ring(path string) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err == nil {
		defer f.Close()
		_, err = f.WriteString("!")
	}
	if err != nil { // a full disk has no room for the byte, but a new time is an event too
		err = os.Chtimes(path, time.Time{}, time.Now())
	}
	diag.Ignore("ring a bell", err)
}

// Nudge is Ring within one process: it wakes whoever waits on c, a channel with
// room for one, unless that is under way already.
func Nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Watch returns a channel that receives after any of the bells was rung, until
// ctx is done. No ring that comes after Watch returns is missed.
func Watch(ctx context.Context, paths ...string) <-chan struct{} {
	return start(ctx, &watcher{paths: paths, create: true, recheck: recheck})
}

// WatchFolders is Watch for writers that ring no bell: it receives after any
// change in the folders.
func WatchFolders(ctx context.Context, dirs ...string) <-chan struct{} {
	return start(ctx, &watcher{paths: dirs, recheck: recheck})
}

// WatchIdly watches files or folders that exist, for a process that should cost
// nothing while it is idle. It makes up for a missed event only after minutes.
func WatchIdly(ctx context.Context, paths ...string) <-chan struct{} {
	return start(ctx, &watcher{paths: paths, recheck: idleRecheck})
}

func start(ctx context.Context, w *watcher) <-chan struct{} {
	w.rung = make(chan struct{}, 1)
	if notify, err := fsnotify.NewWatcher(); err == nil {
		w.notify, w.events, w.errors = notify, notify.Events, notify.Errors
	} else {
		diag.Fallback("polling for want of a file watcher", err.Error())
	}
	w.watching = w.notify != nil // so that addWatches logs its first failure
	w.addWatches()
	go w.run(ctx)
	return w.rung
}

type watcher struct {
	paths    []string
	create   bool // the paths are bell files, to be made if they are missing
	recheck  time.Duration
	rung     chan struct{}
	notify   *fsnotify.Watcher // nil if the system would not give one
	events   <-chan fsnotify.Event
	errors   <-chan error
	watching bool // every path has a watch; if not, run polls
}

func (w *watcher) run(ctx context.Context) {
	if w.notify != nil {
		defer w.notify.Close()
	}
	for {
		wait := w.recheck
		if !w.watching {
			wait = pollInterval
		}
		select {
		case <-ctx.Done():
			return
		case event := <-w.events:
			if !event.Has(fsnotify.Write) && ctx.Err() == nil { // a watch that has ended makes no file
				w.addWatches() // the file was removed or replaced
			}
		case err := <-w.errors: // events were lost, so the reader must look again
			diag.Ignore("watch a bell", err)
		case <-time.After(wait):
			w.addWatches()
		}
		Nudge(w.rung)
	}
}

func (w *watcher) addWatches() {
	if w.notify == nil {
		return
	}
	var failure error
	for _, path := range w.paths {
		if w.create {
			if f, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600); err == nil {
				f.Close()
			}
		}
		failure = cmp.Or(failure, w.notify.Add(path))
	}
	if failure != nil && w.watching && diag.On() { // once, not at each poll
		diag.Fallback("polling", fmt.Sprintf("cannot watch %q: %v", w.paths, failure))
	}
	w.watching = failure == nil
}
