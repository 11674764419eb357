package iterm2

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"ciurma/internal/diag"
	"ciurma/panes"
	"ciurma/panes/internal/layout"
	"ciurma/panes/internal/process"
)

// Open starts a teammate beside the lead, or in a further tab if there is no
// room, and gives the focus to the lead. It returns once spec.Started is
// closed. If it fails, it leaves no pane behind.
func (b *Backend) Open(ctx context.Context, spec panes.Spec) (panes.Pane, error) {
	id, err := b.newSession(ctx, spec.Name)
	if err == nil {
		err = b.start(ctx, id, spec)
	}
	if err != nil {
		if id != "" {
			err = errors.Join(err, b.Close(context.WithoutCancel(ctx), panes.Pane{ID: id}))
		}
		return panes.Pane{}, fmt.Errorf("open an iTerm2 pane for %s: %w", spec.Name, err)
	}
	return panes.Pane{ID: id, Name: spec.Name}, nil
}

// newSession returns the ID of any session that it made, even with an error.
func (b *Backend) newSession(ctx context.Context, name string) (string, error) {
	b.splitting.Lock()
	defer b.splitting.Unlock()
	all, err := b.it2.list(ctx)
	if err != nil {
		return "", err
	}
	lead, ok := all.find(b.place.Lead)
	if !ok {
		return "", errors.New("the lead's pane is gone")
	}
	members, err := b.marks.membersOf(ctx, all.where(func(s session) bool { return s.Window == lead.Window }))
	if err != nil {
		return "", err
	}
	// To give up between the split and the mark would leave a pane that nobody owns.
	ctx = context.WithoutCancel(ctx)
	id, err := b.makeRoom(ctx, all, lead, members)
	if err != nil {
		return "", err
	}
	return id, errors.Join(b.it2.focus(ctx, lead.ID), b.marks.set(ctx, id, mark{role: teammateRole, name: name}))
}

func (b *Backend) makeRoom(ctx context.Context, before sessions, lead session, members []member) (string, error) {
	anchor, direction, ok := chooseSplit(lead, members)
	if !ok {
		diag.Fallback("a new iTerm2 tab", "no pane of the team has room to split")
		return b.it2.newTab(ctx, lead.Window)
	}
	id, err := b.it2.split(ctx, anchor.ID, direction)
	if err == nil {
		return id, nil
	}
	if errors.Is(err, errNoSession) || process.StderrContains(err, "CANNOT_SPLIT", "Cannot split") {
		diag.Fallback("a new iTerm2 tab", "the chosen pane could not be split")
		return b.it2.newTab(ctx, lead.Window)
	}
	// it2 can fail after iTerm2 has made the pane.
	after, _ := b.it2.list(ctx)
	made := after.where(func(s session) bool {
		_, old := before.find(s.ID)
		return !old && s.Tab == anchor.Tab
	})
	if len(made) != 1 {
		return "", err
	}
	diag.Fallback("the pane that appeared", "it2 reported that the split failed")
	return made[0].ID, nil
}

// chooseSplit halves the lead once, and after that the largest teammate that
// has room, in the lead's tab if it can.
func chooseSplit(lead session, members []member) (session, layout.Direction, bool) {
	var beside, elsewhere sessions
	for _, m := range members {
		switch {
		case m.role != teammateRole:
		case m.Tab == lead.Tab:
			beside = append(beside, m.session)
		default:
			elsewhere = append(elsewhere, m.session)
		}
	}
	if len(beside) == 0 && layout.FitsAcross(lead.Cols, lead.Rows) {
		return lead, layout.Across, true
	}
	for _, s := range slices.Concat(largestFirst(beside), largestFirst(elsewhere)) {
		if direction, ok := layout.Halve(s.Cols, s.Rows); ok {
			return s, direction, true
		}
	}
	return session{}, 0, false
}

func largestFirst(all sessions) sessions {
	slices.SortStableFunc(all, func(a, b session) int { return cmp.Compare(b.Cols*b.Rows, a.Cols*a.Rows) })
	return all
}
