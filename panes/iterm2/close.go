package iterm2

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"ciurma/internal/diag"
	"ciurma/panes"
	"ciurma/panes/internal/process"
)

const hangUpGrace = 2 * time.Second

// Close ends a teammate's program and removes its pane.
func (b *Backend) Close(ctx context.Context, pane panes.Pane) error {
	m, err := b.marks.get(ctx, pane.ID)
	if err == nil && m.role == teammateRole && m.answersTo(pane.Name) {
		err = b.close(ctx, pane.ID, m.pid)
	}
	if err != nil {
		return fmt.Errorf("close iTerm2 pane %s: %w", pane.ID, err)
	}
	return nil
}

func (b *Backend) close(ctx context.Context, id string, pid int) error {
	all, err := b.it2.list(ctx)
	s, ok := all.find(id)
	if !ok {
		return err
	}
	// iTerm2 may ask before it closes a pane with a program in it, despite -f.
	if pid > 0 && pid != os.Getpid() && b.terminalOf(ctx, pid) == s.TTY {
		_ = syscall.Kill(pid, syscall.SIGHUP) // closing the pane is the second try
		if !await(ctx, hangUpGrace, func() bool { return syscall.Kill(pid, 0) != nil }) {
			diag.Fallback("closing a busy iTerm2 pane", "its program outlived the hang-up")
		}
	}
	if err := b.it2.close(ctx, id); !errors.Is(err, errNoSession) {
		return err
	}
	return nil
}

// terminalOf tells a pane's program from a later process with the same ID.
func (b *Backend) terminalOf(ctx context.Context, pid int) string {
	out, err := b.it2.env.Run(ctx, process.Call{
		Program: "/bin/ps",
		Args:    []string{"-o", "tty=", "-p", strconv.Itoa(pid)},
		Timeout: callTimeout,
	})
	diag.Ignore("find the terminal of a pane's program", err)
	return "/dev/" + strings.TrimSpace(out)
}

// Release gives the lead's pane its name back and closes every teammate's.
// If the caller is in one of those, that one goes last.
func (b *Backend) Release(ctx context.Context) error {
	b.marks.forget()
	members, err := b.members(ctx)
	errs := []error{err}
	var last []member
	if i := slices.IndexFunc(members, func(m member) bool { return m.ID == ownSession(b.it2.env) }); i >= 0 {
		last = append(last, members[i])
		members = slices.Delete(members, i, i+1)
	}
	for _, batch := range [][]member{members, last} {
		errs = append(errs, inParallel(batch, func(_ int, m member) error { return b.release(ctx, m) }))
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("release iTerm2 panes: %w", err)
	}
	return nil
}

func (b *Backend) release(ctx context.Context, m member) error {
	if m.role == teammateRole {
		return b.close(ctx, m.ID, m.pid)
	}
	err := b.it2.setName(ctx, m.ID, m.name)
	if err == nil {
		err = b.marks.set(ctx, m.ID, mark{})
	}
	if errors.Is(err, errNoSession) {
		return nil
	}
	return err
}
