package iterm2

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sys/unix"

	"ciurma/panes/internal/layout"
)

// look notes where the sessions that iTerm2 lists are.
func (b *Backend) look(ctx context.Context) error {
	all, err := b.it2.list(ctx)
	for _, s := range all {
		b.seen[s.ID] = s
	}
	return err
}

// measure returns a session with the size that its terminal has now, if that is
// known. The kernel tells it for nothing, and of a hidden pane too.
func (b *Backend) measure(id, tty string) session {
	s := b.seen[id]
	s.ID, s.TTY = id, cmp.Or(tty, s.TTY)
	fd, err := unix.Open(s.TTY, unix.O_WRONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return s
	}
	defer unix.Close(fd)
	if size, err := unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ); err == nil {
		s.Cols, s.Rows = int(size.Col), int(size.Row)
	}
	return s
}

// measureTeammates passes over those whose program has ended.
func (b *Backend) measureTeammates(members []member) (teammates sessions) {
	for _, m := range members {
		if m.role == teammateRole && (m.pid == 0 || exists(m.pid)) {
			teammates = append(teammates, b.measure(m.id, m.tty))
		}
	}
	return teammates
}

// chooseSplit halves the lead once, and after that the largest teammate that has
// room: in the lead's tab if it can, and not the one with the focus if it can.
func chooseSplit(lead session, teammates sessions, focused string) (session, layout.Direction, bool) {
	isBeside := func(s session) bool { return s.Tab == lead.Tab || s.Tab == "" } // one that was never listed is hidden in some tab
	if !slices.ContainsFunc(teammates, isBeside) && (lead.Cols == 0 || layout.FitsAcross(lead.Cols, lead.Rows)) {
		return lead, layout.Across, true
	}
	slices.SortStableFunc(teammates, func(a, b session) int {
		return cmp.Or(trueFirst(isBeside(a), isBeside(b)), trueFirst(a.ID != focused, b.ID != focused), cmp.Compare(b.Cols*b.Rows, a.Cols*a.Rows))
	})
	for _, s := range teammates {
		if direction, ok := layout.Halve(s.Cols, s.Rows); ok {
			return s, direction, true
		}
	}
	return session{}, 0, false
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
