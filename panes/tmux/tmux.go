// Package tmux shows a team in the panes of tmux 3.2 or later.
//
// All that it knows is kept in tmux, as user options, so any process can take
// over from any other. Each change is a script which the server runs in one
// go, and which first checks that it is the same server and the same pane.
// Nothing is ever typed into a pane, and no server-wide option is changed.
package tmux

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"ciurma/panes"
	"ciurma/panes/internal/process"
	"ciurma/panes/internal/text"
)

const backendName = "tmux"

// A Backend keeps one team's panes on one tmux server.
type Backend struct {
	place  panes.Place
	server server

	// mark names the option that this team's panes have. Each team has its
	// own, so that a pane of one can lead another.
	mark string

	// controlled says that, when Here was called, only clients in control mode
	// showed the lead's session, as iTerm2 does under 'tmux -CC'.
	controlled bool

	// changing makes this process's changes take turns. Those of another
	// process are caught by the check that each script begins with.
	changing sync.Mutex
}

var _ panes.Backend = (*Backend)(nil)

// At returns the backend for a place that Here or OpenSession gave. It does
// no I/O. A server that has since exited or been restarted has no panes.
func At(env []string, place panes.Place) *Backend {
	return &Backend{place: place, server: parseServer(env, place.Server), mark: "@ciurma-" + text.Key(place.Tag)}
}

// Here makes the pane that env describes the lead's, and borrows its window's
// borders until Release. Teammates that have the same tag are adopted,
// wherever on the server they are.
func Here(ctx context.Context, env []string, team, tag string) (*Backend, error) {
	lead := process.Env(env).Get("TMUX_PANE")
	if process.Env(env).Get("TMUX") == "" || !isPaneID(lead) {
		return nil, errors.New("not inside tmux: $TMUX and $TMUX_PANE must both be set")
	}
	if _, err := Version(ctx, env); err != nil {
		return nil, err
	}
	b, err := connect(ctx, env, team, tag)
	if err == nil {
		err = b.adoptLeadPane(ctx, lead)
	}
	if err != nil {
		return nil, fmt.Errorf("use tmux pane %s for the lead: %w", lead, err)
	}
	return b, nil
}

// connect returns a backend, with no lead yet, on the server that plain tmux reaches.
func connect(ctx context.Context, env []string, team, tag string) (*Backend, error) {
	out, err := server{env: env}.run(ctx, script{show(addressFormat)})
	if err != nil {
		return nil, err
	}
	address := strings.Join(answers(out), "")
	return At(env, panes.Place{Backend: backendName, Team: team, Tag: tag, Server: address}), nil
}

func (b *Backend) adoptLeadPane(ctx context.Context, id string) error {
	all, err := b.snapshot(ctx)
	if err != nil {
		return err
	}
	lead, ok := all.pane(id)
	if !ok {
		return errors.New("there is no such pane")
	}
	own, err := b.server.run(ctx, script{cmd("show-options", "-w", "-t", lead.window)})
	if err != nil {
		return err
	}
	clients, err := b.server.run(ctx, script{cmd("list-clients", "-t", lead.session, "-F", answerPrefix+"#{client_control_mode}")})
	if err != nil {
		return err
	}
	b.controlled = slices.Equal(slices.Compact(answers(clients)), []string{"1"})
	var s script
	for _, former := range all.panes(pane.isLead) {
		s = append(s, b.unmark(former.id))
	}
	s = append(s, b.markLead(id)...)
	s = append(s, b.borrow(lead.window, own))
	b.place.Lead = id
	return b.apply(ctx, slices.Concat(s, giveBack(all)))
}

// Place says where the panes are.
func (b *Backend) Place() panes.Place { return b.place }

// ShowsTitles reports whether the user sees the titles that the panes' programs
// set, and no labels: a client in control mode draws borders of its own.
func (b *Backend) ShowsTitles() bool { return b.controlled }

// List returns the teammates' panes, window by window.
func (b *Backend) List(ctx context.Context) ([]panes.Pane, error) {
	all, err := b.snapshot(ctx)
	if err != nil {
		return nil, fmt.Errorf("list tmux panes: %w", err)
	}
	var list []panes.Pane
	for _, p := range all.panes(pane.isTeammate) {
		list = append(list, panes.Pane{ID: p.id, Name: p.name()})
	}
	return list, nil
}

// Focus selects a pane and its window. If the caller is on view in another
// session of the same server, its client follows.
func (b *Backend) Focus(ctx context.Context, target panes.Pane) error {
	all, err := b.snapshot(ctx)
	if err != nil {
		return fmt.Errorf("focus tmux pane %s: %w", target.ID, err)
	}
	p, ok := all.pane(target.ID)
	if !ok || !p.answersTo(target.Name) {
		return fmt.Errorf("focus tmux pane %s: the team has no such pane", target.ID)
	}
	s := script{cmd("select-window", "-t", p.id), cmd("select-pane", "-t", p.id)}
	from, ok := all.pane(b.server.env.Get("TMUX_PANE"))
	if ok && b.server.holdsCaller() && from.attached && from.session != p.session {
		s = append(s, cmd("switch-client", "-t", p.id))
	}
	out, err := b.server.run(ctx, script{when("", b.server.isSame(), b.ifOurs(p.id, append(s, show("focused"))...))})
	if err != nil && len(answers(out)) == 0 {
		return fmt.Errorf("focus tmux pane %s: %w", target.ID, err)
	}
	ignoreHookFailure(err)
	return nil
}

// apply runs a script that has nothing to do if the server is gone.
func (b *Backend) apply(ctx context.Context, s script) error {
	if len(s) == 0 {
		return nil
	}
	_, err := b.server.run(ctx, script{when("", b.server.isSame(), s...)})
	if errors.Is(err, errGone) {
		return nil
	}
	return err
}
