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
	id, err := b.open(ctx, spec)
	if err != nil {
		if id != "" {
			err = errors.Join(err, b.Close(context.WithoutCancel(ctx), panes.Pane{ID: id}))
		}
		return panes.Pane{}, fmt.Errorf("open an iTerm2 pane for %s: %w", spec.Name, err)
	}
	return panes.Pane{ID: id, Name: spec.Name}, nil
}

// open returns the ID of any session that it made, even with an error.
func (b *Backend) open(ctx context.Context, spec panes.Spec) (string, error) {
	l, err := newLauncher(b.it2.env, spec.Argv)
	if err != nil {
		return "", err
	}
	defer l.remove()
	id, err := b.newSession(ctx, spec.Name, l)
	if err != nil {
		return "", err
	}
	return id, b.start(ctx, id, spec, l)
}

func (b *Backend) newSession(ctx context.Context, name string, l *launcher) (string, error) {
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
	made, err := b.splitAny(ctx, members, focused)
	if errors.Is(err, errNoRoom) {
		diag.Fallback("a new iTerm2 tab", err.Error())
		made, err = b.openTab(ctx, l, focused)
	}
	if err != nil {
		return "", err
	}
	b.seen[made.ID] = made
	b.marks.remember(made.ID, mark{role: teammateRole, name: name})
	return made.ID, nil
}

var errNoRoom = errors.New("no pane of the team could be split")

// splitAny splits the pane that suits best, and returns the new one.
func (b *Backend) splitAny(ctx context.Context, members []member, focused string) (session, error) {
	if len(b.seen) == 0 {
		if err := b.look(ctx); err != nil {
			return session{}, err
		}
	}
	anchor, direction, ok := chooseSplit(b.measure(b.place.Lead, ""), b.measureTeammates(members), focused)
	if !ok {
		return session{}, errNoRoom
	}
	made, err := b.split(ctx, anchor, direction)
	switch {
	case errors.Is(err, errNoSession) && anchor.ID == b.place.Lead:
		return session{}, errors.New("the lead's pane is gone")
	case errors.Is(err, errNoSession):
		b.marks.remember(anchor.ID, mark{})
		return b.splitAny(ctx, b.marks.members(), focused)
	case process.StderrContains(err, "CANNOT_SPLIT", "Cannot split"):
		return session{}, errNoRoom
	case err == nil && anchor.ID == focused: // a split takes the focus only from the pane that was split
		b.giveFocusBack(ctx, focused)
	}
	return made, err
}

// openTab types the launcher's line with the same call, to make up for the list that names the new session.
func (b *Backend) openTab(ctx context.Context, l *launcher, focused string) (session, error) {
	tab, err := b.it2.newTab(ctx, b.seen[b.place.Lead].Window, l.line)
	if err != nil {
		return session{}, err
	}
	l.typed = true
	b.giveFocusBack(ctx, focused) // a new tab is selected
	all, err := b.it2.list(ctx)
	if err != nil {
		return session{}, err // the tab closes when its launcher is removed
	}
	in := all.where(func(s session) bool { return s.Tab == tab })
	if len(in) != 1 {
		return session{}, fmt.Errorf("the new tab has %d panes, not one: does your default profile run something that ends at once?", len(in))
	}
	return in[0], nil
}

func (b *Backend) giveFocusBack(ctx context.Context, to string) {
	if to != "" {
		diag.Ignore("give the focus back", b.it2.focus(ctx, to))
	}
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
