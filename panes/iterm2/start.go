package iterm2

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/poll"
	"ciurma/panes"
)

const (
	startTimeout = time.Minute
	retypeAfter  = 2 * time.Second
	pollInterval = 10 * time.Millisecond
)

// start replaces the shell of a new session with the teammate's program.
func (b *Backend) start(ctx context.Context, id string, spec panes.Spec) error {
	late := fmt.Errorf("it did not start within %v: does your shell wait for input when it starts?", startTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, late)
	defer cancel()
	l, err := newLauncher(b.it2.env, spec.Argv)
	if err != nil {
		return err
	}
	defer l.remove()

	if err := b.it2.setName(ctx, id, sessionName(spec.Name, spec.Text)); err != nil {
		return err
	}
	pid, err := b.runLauncher(ctx, id, l)
	if err != nil {
		return err
	}
	if err := b.marks.set(ctx, id, mark{role: teammateRole, name: spec.Name, pid: pid}); err != nil {
		return err
	}
	if err := b.it2.typeLine(ctx, id, goAhead); err != nil {
		return err
	}
	return b.awaitStart(ctx, id, spec.Started)
}

// runLauncher types until the launcher runs: a shell that is still starting
// may read a line for its own purposes, or throw it away.
func (b *Backend) runLauncher(ctx context.Context, id string, l launcher) (pid int, err error) {
	for {
		if err := b.it2.typeLine(ctx, id, l.line()); err != nil {
			return 0, err
		}
		if await(ctx, retypeAfter, func() bool { return l.pid() != 0 }) {
			return l.pid(), nil
		}
		diag.Fallback("typing the command again", "the shell of the new iTerm2 pane has not run it")
	}
}

func (b *Backend) awaitStart(ctx context.Context, id string, started <-chan struct{}) error {
	for gone := false; started != nil; gone = b.it2.isGone(ctx, id) {
		// A pane that is gone gets one more wait: word of its start may be on its way.
		select {
		case <-started:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(time.Second):
		}
		if gone {
			return errors.New("its program exited before it was heard from")
		}
	}
	return nil
}

// await reports whether done came true before the time was up or ctx ended.
func await(ctx context.Context, limit time.Duration, done func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return poll.Until(ctx, pollInterval, done) == nil
}
