package tmux

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"ciurma/internal/diag"
	"ciurma/panes"
	"ciurma/panes/internal/process"
	"ciurma/panes/internal/text"
)

// maxAttempts bounds how often a change is planned anew because a pane came or
// went between the snapshot and the script.
const maxAttempts = 20

var errKeepsChanging = errors.New("the window keeps changing")

// A launch is a program for a new pane, and what makes that pane ours.
type launch struct {
	lead  bool
	argv  []string
	setUp func(target string) script
}

// creatorArgs ends the arguments of any command that makes a pane.
func (l launch) creatorArgs(args ...string) []string {
	return slices.Concat(args, []string{"-d", "-P", "-F", answerPrefix + "#{pane_id}", "--"}, l.argv)
}

// confirm sets a new pane up and gives a second answer, if the window is as
// planned. A script cannot learn the new pane's ID, only foresee its position,
// and while a user's hook runs another pane may come to be there.
func confirm(window string, isSame condition, count int, setUp script) command {
	return when(window, isSame.and(equal("window_panes", strconv.Itoa(count))), append(setUp, show("confirmed"))...)
}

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
	for range maxAttempts {
		id, err = b.tryLaunch(ctx, l)
		if id != "" || err != nil && !process.StderrContains(err, " in use") {
			return id, err
		}
		diag.Fallback("planning the pane again", "the tmux window changed meanwhile")
	}
	return "", errKeepsChanging
}

func checkArgv(argv []string) error {
	if len(argv) < 2 {
		return errors.New("the program needs an argument, or tmux would pass it to a shell")
	}
	return nil
}

// tryLaunch returns no ID if the snapshot was out of date.
func (b *Backend) tryLaunch(ctx context.Context, l launch) (string, error) {
	all, err := b.snapshot(ctx)
	if err != nil {
		return "", err
	}
	s, opensWindow, err := b.plan(all, l)
	if err != nil {
		return "", err
	}
	out, err := b.server.run(ctx, script{when("", b.server.isSame(), s...)})
	answered := answers(out)
	if len(answered) == 0 {
		return "", err
	}
	id := answered[0]
	ignoreHookFailure(err)
	if confirmed := len(answered) > 1; !confirmed {
		diag.Fallback("setting the pane up in a second call", "the tmux window changed as the pane opened")
		if err := b.apply(ctx, script{when(id, equal("pane_id", id), append(l.setUp(id), b.borrow(id, ""))...)}); err != nil {
			return id, err
		}
	}
	if opensWindow {
		b.markSidebars(ctx, id)
	}
	return id, nil
}

// ignoreHookFailure takes the error of a call that has done its work all the same:
// tmux counts a user's hook that fails against the command that set it off.
func ignoreHookFailure(err error) { diag.Ignore("run the user's tmux hooks", err) }

func (b *Backend) plan(all snapshot, l launch) (s script, opensWindow bool, err error) {
	windows := all.ours()
	for _, w := range windows {
		if c, ok := w.add(l); ok && (!l.lead || w[0].sessionOurs) {
			return script{c}, false, nil
		}
	}
	home := all.panes(pane.isLead)
	if l.lead || len(home) == 0 {
		home = all.panes(pane.isInOurSession)
	}
	switch {
	case len(home) == 0 && l.lead:
		return nil, false, errNoSession
	case len(home) == 0:
		return nil, false, errors.New("the lead's pane is gone")
	}
	diag.Fallback("a new tmux window", "no window of the team has room for the pane")
	return b.newWindow(home[0].session, all.nextIndex(home[0].session), l), true, nil
}

func (b *Backend) newWindow(session, index string, l launch) script {
	target := session + ":" + index
	setUp := append(l.setUp(target), setWindow(target, "allow-rename", "off"), b.borrow(target, ""))
	return script{
		cmd("new-window", l.creatorArgs("-t", target, "-n", b.windowName())...),
		confirm(target, equal("session_id", session).and(equal("window_index", index)), 1, setUp),
	}
}

func (b *Backend) windowName() string { return literal(text.Line(b.place.Team)) }
