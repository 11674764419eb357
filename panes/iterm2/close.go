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
		err = b.close(ctx, member{pane.ID, m})
	}
	if err != nil {
		return fmt.Errorf("close iTerm2 pane %s: %w", pane.ID, err)
	}
	return nil
}

func (b *Backend) close(ctx context.Context, m member) error {
	// A closed pane's program runs on for as long as the close can be undone.
	if b.stillRuns(ctx, m) {
		_ = syscall.Kill(m.pid, syscall.SIGHUP) // closing the pane is the second try
		if !await(ctx, hangUpGrace, func() bool { return !exists(m.pid) }) {
			diag.Fallback("closing a busy iTerm2 pane", "its program outlived the hang-up")
		}
	}
	if err := b.it2.close(ctx, m.id); err != nil && !errors.Is(err, errNoSession) {
		return err
	}
	b.marks.remember(m.id, mark{})
	return nil
}

func exists(pid int) bool { return pid > 0 && syscall.Kill(pid, 0) == nil }

// stillRuns reports whether a teammate's program is running, and is not this one.
func (b *Backend) stillRuns(ctx context.Context, m member) bool {
	if !exists(m.pid) || m.pid == os.Getpid() {
		return false
	}
	if m.tty == "" {
		all, err := b.it2.list(ctx)
		diag.Ignore("find the terminal of a pane", err)
		s, _ := all.find(m.id)
		m.tty = s.TTY
	}
	return b.terminalOf(ctx, m.pid) == m.tty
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

// Release closes every teammate's pane, and gives the lead's its name back if Label
// took it. If the caller is in one of those panes, that one goes last.
func (b *Backend) Release(ctx context.Context) error {
	if b.adopted.Load() == nil {
		b.marks.forgetOthers()
	}
	members, err := b.members(ctx)
	errs := []error{err}
	var last []member
	if i := slices.IndexFunc(members, func(m member) bool { return m.id == ownSession(b.it2.env) }); i >= 0 {
		last = append(last, members[i])
		members = slices.Delete(members, i, i+1)
	}
	for _, batch := range [][]member{members, last} {
		errs = append(errs, inParallel(batch, func(m member) error { return b.release(ctx, m) }))
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("release iTerm2 panes: %w", err)
	}
	return nil
}

func (b *Backend) release(ctx context.Context, m member) error {
	if m.role == teammateRole {
		return b.close(ctx, m)
	}
	if m.name == "" {
		return nil
	}
	name, _ := splitTitle(m.name)
	err := b.it2.setName(ctx, m.id, name)
	if err == nil {
		err = b.marks.set(ctx, m.id, mark{})
	}
	if errors.Is(err, errNoSession) {
		return nil
	}
	return err
}
