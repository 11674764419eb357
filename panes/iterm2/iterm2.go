// Package iterm2 shows a team in the panes of iTerm2, through either of the
// two programs named it2: the Python one, and the one bundled with iTerm2.
//
// The team's sessions are marked with a variable that iTerm2 keeps, so any
// process can take over from any other. The package has been tested only
// against a stand-in for it2, never against iTerm2 itself.
package iterm2

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"ciurma/panes"
	"ciurma/panes/internal/process"
	"ciurma/panes/internal/text"
)

// A Backend keeps one team's sessions, as iTerm2 calls its panes.
type Backend struct {
	place panes.Place
	it2   client
	marks *marks

	// splitting is held from the choice of a pane to split until the new one is marked.
	splitting sync.Mutex
}

var _ panes.Backend = (*Backend)(nil)

// Inside reports whether env is that of a program which runs directly in an
// iTerm2 session. Under tmux it does not, even in tmux's iTerm2 integration.
func Inside(env []string) bool {
	e := process.Env(env)
	// Another terminal that was started from iTerm2 inherits its session ID.
	program := e.Get("TERM_PROGRAM")
	return e.Get("TMUX") == "" && (program == "" || program == "iTerm.app") && ownSession(e) != ""
}

// Probe checks that it2 is installed and that iTerm2 answers it. The program
// is $CIURMA_IT2 if that is set, or else it2 on env's PATH.
func Probe(ctx context.Context, env []string) error {
	_, err := newClient(env).list(ctx)
	return err
}

// At returns the backend for a place that Here gave. It does no I/O.
func At(env []string, place panes.Place) *Backend {
	it2 := newClient(env)
	return &Backend{place: place, it2: it2, marks: newMarks(it2, place.Tag)}
}

// Here makes the session that env describes the lead's, and borrows its name
// until Release. Teammates that have the same tag are adopted.
func Here(ctx context.Context, env []string, team, tag string) (*Backend, error) {
	if !Inside(env) {
		return nil, errors.New("not inside iTerm2: start from one of its windows, outside tmux")
	}
	b := At(env, panes.Place{Backend: "iterm2", Team: team, Tag: tag, Lead: ownSession(env)})
	if err := b.markLead(ctx); err != nil {
		return nil, fmt.Errorf("use this iTerm2 pane for the lead: %w", err)
	}
	return b, nil
}

func (b *Backend) markLead(ctx context.Context) error {
	all, err := b.it2.list(ctx)
	if err != nil {
		return err
	}
	lead, ok := all.find(b.place.Lead)
	if !ok {
		return fmt.Errorf("iTerm2 has no session %s", b.place.Lead)
	}
	// A lead that died here has left its label, and the name from before it.
	if m, err := b.marks.get(ctx, lead.ID); err != nil || m.role == leadRole {
		return err
	}
	return b.marks.set(ctx, lead.ID, mark{role: leadRole, name: lead.Name})
}

// Place says where the panes are.
func (b *Backend) Place() panes.Place { return b.place }

// List returns the teammates' panes.
func (b *Backend) List(ctx context.Context) ([]panes.Pane, error) {
	members, err := b.members(ctx)
	if err != nil {
		return nil, fmt.Errorf("list iTerm2 panes: %w", err)
	}
	var list []panes.Pane
	for _, m := range members {
		if m.role == teammateRole {
			list = append(list, panes.Pane{ID: m.ID, Name: m.name})
		}
	}
	return list, nil
}

func (b *Backend) members(ctx context.Context) ([]member, error) {
	all, err := b.it2.list(ctx)
	if err != nil {
		return nil, err
	}
	return b.marks.membersOf(ctx, all)
}

// Focus gives a pane the keyboard, and raises its window.
func (b *Backend) Focus(ctx context.Context, pane panes.Pane) error {
	m, err := b.marks.get(ctx, pane.ID)
	switch {
	case err != nil:
	case !m.answersTo(pane.Name):
		err = errors.New("the team has no such pane")
	default:
		err = b.it2.focus(ctx, pane.ID)
	}
	if err != nil {
		return fmt.Errorf("focus iTerm2 pane %s: %w", pane.ID, err)
	}
	return nil
}

// Label sets the sessions' names, with one call each. A name has no colour.
func (b *Backend) Label(ctx context.Context, labels []panes.Label) error {
	return inParallel(labels, func(_ int, l panes.Label) error {
		m, err := b.marks.get(ctx, l.Pane.ID)
		if err == nil && m.answersTo(l.Pane.Name) {
			err = b.it2.setName(ctx, l.Pane.ID, sessionName(l.Pane.Name, l.Text))
		}
		if err != nil && !errors.Is(err, errNoSession) {
			return fmt.Errorf("label iTerm2 pane %s: %w", l.Pane.ID, err)
		}
		return nil
	})
}

func sessionName(name, rest string) string {
	if rest != "" {
		name += "  " + rest
	}
	// iTerm2 evaluates \(...) in the strings that titles are made from.
	return strings.ReplaceAll(text.Line(name), `\(`, `\ (`)
}

// inParallel hides the half second that the Python it2 takes to start.
func inParallel[T any](items []T, do func(int, T) error) error {
	errs := make([]error, len(items))
	slots := make(chan struct{}, 4)
	var wg sync.WaitGroup
	for i, item := range items {
		slots <- struct{}{}
		wg.Go(func() {
			errs[i] = do(i, item)
			<-slots
		})
	}
	wg.Wait()
	return errors.Join(errs...)
}
