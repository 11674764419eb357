package tmux

import (
	"context"
	"errors"
	"fmt"

	"ciurma/panes"
	"ciurma/panes/internal/process"
	"ciurma/panes/internal/text"
)

// attempts bounds how often a change is planned anew because a pane came or
// went between the snapshot and the script.
const attempts = 20

var errUnsettled = errors.New("the window keeps changing")

// Open starts a teammate in the first of the team's windows that has room for
// it, or else in a new one. It does not wait for spec.Started.
func (b *Backend) Open(ctx context.Context, spec panes.Spec) (panes.Pane, error) {
	label := borderLabel(spec.Name, spec.Color, spec.Text)
	id, err := b.launch(ctx, launch{argv: spec.Argv, setUp: func(target string) script {
		return script{
			setPane(target, b.mark, teammateRole(spec.Name)),
			setPane(target, labelOption, label),
			setPane(target, "remain-on-exit", "off"),
			setPane(target, "synchronize-panes", "off"),
		}
	}})
	if err != nil {
		return panes.Pane{}, fmt.Errorf("open a tmux pane for %s: %w", spec.Name, err)
	}
	return panes.Pane{ID: id, Name: spec.Name}, nil
}

func (b *Backend) launch(ctx context.Context, l launch) (id string, err error) {
	if err := checkArgv(l.argv); err != nil {
		return "", err
	}
	b.changing.Lock()
	defer b.changing.Unlock()
	for range attempts {
		id, err = b.tryLaunch(ctx, l)
		if id != "" || err != nil && !process.Said(err, " in use") {
			return id, err
		}
	}
	return "", errUnsettled
}

func checkArgv(argv []string) error {
	if len(argv) < 2 {
		return errors.New("the program needs an argument, or tmux would pass it to a shell")
	}
	return nil
}

// tryLaunch returns no ID if the snapshot was out of date.
func (b *Backend) tryLaunch(ctx context.Context, l launch) (string, error) {
	all, err := b.look(ctx)
	if err != nil {
		return "", err
	}
	s, err := b.plan(all, l)
	if err != nil {
		return "", err
	}
	return b.server.ask(ctx, script{when("", b.server.isSame(), s...)})
}

func (b *Backend) plan(all snapshot, l launch) (script, error) {
	windows := all.ours()
	for _, w := range windows {
		if c, ok := w.add(l); ok && (!l.lead || w[0].sessionOurs) {
			return script{c}, nil
		}
	}
	home := all.panes(pane.isLead)
	if l.lead || len(home) == 0 {
		home = all.panes(pane.isInOurSession)
	}
	if len(home) == 0 {
		return nil, errors.New("the lead's pane is gone")
	}
	return b.newWindow(all.endOf(home[0].session), l), nil
}

func (b *Backend) newWindow(target string, l launch) script {
	s := script{cmd("new-window", l.creatorArgs("-t", target, "-n", b.windowName())...)}
	s = append(s, l.setUp(target)...)
	return append(s, setWindow(target, "allow-rename", "off"), borrow(target, ""))
}

func (b *Backend) windowName() string { return literal(text.Line(b.place.Team)) }
