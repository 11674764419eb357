package iterm2

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"ciurma/internal/diag"
	"ciurma/panes"
	"ciurma/panes/internal/layout"
	"ciurma/panes/internal/process"
)

// Open starts a teammate beside the lead, or in a further tab if there is no
// room. If iTerm2 moves the focus to it, that is given back. It returns once
// spec.Started is closed. If it fails, it leaves no pane behind.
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
	members, err := b.members(ctx)
	if err != nil {
		return "", err
	}
	focused, err := b.it2.focused(ctx)
	if err != nil {
		return "", err
	}
	// To give up in the middle of a split would leave a pane that nobody owns.
	ctx = context.WithoutCancel(ctx)
	made, from, err := b.makeRoom(ctx, members, focused)
	if err != nil {
		return "", err
	}
	b.seen[made.ID] = made
	b.marks.remember(made.ID, mark{role: teammateRole, name: name})
	// A new tab is selected. A split takes the focus only from the pane that was split.
	if focused != "" && (from == "" || from == focused) {
		diag.Ignore("give the focus back", b.it2.focus(ctx, focused))
	}
	return made.ID, nil
}

// makeRoom returns a new session, and the ID of the one that it was split from, if any.
func (b *Backend) makeRoom(ctx context.Context, members []member, focused string) (made session, from string, err error) {
	if len(b.seen) == 0 {
		if err := b.look(ctx); err != nil {
			return session{}, "", err
		}
	}
	if anchor, direction, ok := chooseSplit(b.measure(b.place.Lead, ""), b.measureTeammates(members), focused); ok {
		made, err := b.split(ctx, anchor, direction)
		switch {
		case errors.Is(err, errNoSession) && anchor.ID == b.place.Lead:
			return session{}, "", errors.New("the lead's pane is gone")
		case errors.Is(err, errNoSession):
			b.marks.remember(anchor.ID, mark{})
			return b.makeRoom(ctx, b.marks.members(), focused)
		case !process.StderrContains(err, "CANNOT_SPLIT", "Cannot split"):
			return made, anchor.ID, err
		}
	}
	diag.Fallback("a new iTerm2 tab", "no pane of the team could be split")
	made, err = b.it2.newTab(ctx, b.seen[b.place.Lead].Window)
	return made, "", err
}

func (b *Backend) split(ctx context.Context, anchor session, direction layout.Direction) (session, error) {
	id, err := b.it2.split(ctx, anchor.ID, direction)
	if err != nil {
		return b.madeDespite(ctx, anchor, err)
	}
	half := anchor
	if direction == layout.Across {
		half.Cols = (half.Cols - 1) / 2
	} else {
		half.Rows = (half.Rows - 1) / 2
	}
	b.seen[anchor.ID] = half
	half.ID, half.TTY = id, ""
	return half, nil
}

// madeDespite returns the pane that a split made although it2 failed, or else that failure.
func (b *Backend) madeDespite(ctx context.Context, anchor session, failure error) (session, error) {
	if now := b.measure(anchor.ID, anchor.TTY); now.Cols*now.Rows >= anchor.Cols*anchor.Rows {
		return session{}, failure
	}
	before := maps.Clone(b.seen)
	diag.Ignore("look for a new pane", b.look(ctx))
	var made sessions
	for id, s := range b.seen {
		if _, old := before[id]; !old && s.Tab == anchor.Tab {
			made = append(made, s)
		}
	}
	if len(made) != 1 { // one may be the user's
		return session{}, failure
	}
	diag.Fallback("the pane that appeared", "it2 reported that the split failed")
	return made[0], nil
}
