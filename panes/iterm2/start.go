package iterm2

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/charmbracelet/x/ansi"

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
func (b *Backend) start(ctx context.Context, id string, spec panes.Spec, l *launcher) error {
	late := fmt.Errorf("it did not start within %v: does your shell wait for input when it starts, or your default profile run something else?", startTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, late)
	defer cancel()
	pid, tty, err := b.runLauncher(ctx, id, l)
	if err != nil {
		return err
	}
	m := mark{role: teammateRole, name: spec.Name, pid: pid, tty: tty}
	b.marks.remember(id, m)
	if err := l.proceed(b.marks.sequence(m) + ansi.SetIconNameWindowTitle(sessionName(spec.Name, spec.Text))); err != nil {
		return err
	}
	if poll.Until(ctx, pollInterval, func() bool { pid, _ := l.waiting(); return pid == 0 || !exists(pid) }) != nil {
		return context.Cause(ctx)
	}
	return awaitStart(ctx, m.pid, spec.Started)
}

// runLauncher types until the launcher runs: a shell that is still starting
// may read a line for its own purposes, or throw it away.
func (b *Backend) runLauncher(ctx context.Context, id string, l *launcher) (pid int, tty string, err error) {
	for typed := l.typed; ; typed = false {
		if !typed {
			err = b.it2.typeLine(ctx, id, l.line)
		}
		if errors.Is(err, errNoSession) {
			return 0, "", profileError("a program that has ended")
		} else if err != nil {
			return 0, "", err
		}
		await(ctx, retypeAfter, func() bool {
			pid, tty = l.waiting()
			return pid != 0 || l.nested()
		})
		if pid != 0 {
			return pid, tty, nil
		}
		if l.nested() {
			return 0, "", profileError("tmux or another multiplexer")
		}
		if job := b.jobIn(ctx, id); slices.Contains([]string{"ssh", "mosh-client", "tmux", "screen"}, job) {
			return 0, "", profileError(job)
		}
		diag.Fallback("typing the command again", "the shell of the new iTerm2 pane has not run it")
	}
}

func profileError(program string) error {
	return fmt.Errorf("a new pane gets iTerm2's default profile, which runs %s: make one with a plain local shell the default, or start inside tmux", program)
}

// jobIn returns the program that a session runs, if its title says.
func (b *Backend) jobIn(ctx context.Context, id string) string {
	all, err := b.it2.list(ctx)
	diag.Ignore("see what a new pane runs", err)
	s, _ := all.find(id)
	_, job := splitTitle(s.Name)
	return job
}

func awaitStart(ctx context.Context, pid int, started <-chan struct{}) error {
	for gone := false; started != nil; gone = !exists(pid) {
		// A program that is gone gets one more wait: word of its start may be on its way.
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
