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
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"ciurma/panes"
	"ciurma/panes/internal/process"
	"ciurma/panes/internal/text"
)

// A Backend keeps one team's sessions, as iTerm2 calls its panes.
type Backend struct {
	place panes.Place
	it2   *client
	marks *marks

	adopted atomic.Pointer[[]string] // the IDs given to Adopt; nil until it is called

	// splitting is held from the choice of a pane to split until the new one is known.
	splitting sync.Mutex
	seen      map[string]session // each session as it was last listed or split; guarded by splitting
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
	return &Backend{place: place, it2: it2, marks: newMarks(it2, place.Tag), seen: map[string]session{}}
}

// Here makes the session that env describes the lead's. Teammates that
// have the same tag are adopted.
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
	if err := b.look(ctx); err != nil {
		return err
	}
	// The mark of a lead that died here may hold the name from before its label.
	id := b.place.Lead
	if m, err := b.marks.get(ctx, id); err != nil || m.role == leadRole {
		return err
	}
	if err := b.marks.set(ctx, id, mark{role: leadRole}); err != nil {
		return fmt.Errorf("mark session %s: %w", id, err)
	}
	// it2 reports success even for a value that iTerm2 dropped.
	b.marks.forget(id)
	if m, err := b.marks.get(ctx, id); err != nil || m.role == leadRole {
		return err
	}
	return fmt.Errorf("iTerm2 did not keep the variable that %s set, so the team's panes could not be told from yours: try the other it2, or start inside tmux", b.it2.program)
}

// Adopt names all the teammates' panes that other processes may have left. Each
// still has to have its mark. Without it the backend has to ask every session in
// iTerm2, and cannot find those that are hidden. It does no I/O.
//
// running has the environments of programs that are known to be the team's. A stored
// pane that one of them runs in is not asked for its mark, unless it is the lead's.
func (b *Backend) Adopt(stored []panes.Pane, running ...[]string) {
	ids := []string{b.place.Lead}
	for _, pane := range stored {
		if pane.ID == b.place.Lead {
			continue
		}
		ids = append(ids, pane.ID)
		runsThere := func(env []string) bool { return Inside(env) && ownSession(env) == pane.ID }
		if slices.ContainsFunc(running, runsThere) {
			b.marks.remember(pane.ID, mark{role: teammateRole, name: pane.Name})
		}
	}
	b.adopted.Store(&ids)
}

// ShowsTitles reports that a pane's label is the title that its program sets. A
// caller that controls the program can save the calls that Label makes.
func (b *Backend) ShowsTitles() bool { return true }

// members returns the team's sessions, of which some may be gone by now.
func (b *Backend) members(ctx context.Context) ([]member, error) {
	var err error
	if ids := b.adopted.Load(); ids != nil {
		err = b.marks.learn(ctx, *ids)
	} else {
		_, err = b.search(ctx)
	}
	return b.marks.members(), err
}

// search returns the sessions that iTerm2 lists. It reads the marks of the adopted
// ones, or without Adopt of them all.
func (b *Backend) search(ctx context.Context) (sessions, error) {
	all, err := b.it2.list(ctx)
	if err != nil {
		return nil, err
	}
	if adopted := b.adopted.Load(); adopted != nil {
		return all, b.marks.learn(ctx, *adopted)
	}
	ids := []string{b.place.Lead}
	for _, s := range all.where(func(s session) bool { return s.ID != b.place.Lead }) {
		ids = append(ids, s.ID)
	}
	return all, b.marks.learn(ctx, ids)
}

// Place says where the panes are.
func (b *Backend) Place() panes.Place { return b.place }

// List returns the teammates' panes.
func (b *Backend) List(ctx context.Context) ([]panes.Pane, error) {
	listed, err := b.search(ctx)
	if err != nil {
		return nil, fmt.Errorf("list iTerm2 panes: %w", err)
	}
	var list []panes.Pane
	for _, m := range b.marks.members() {
		if m.role != teammateRole {
			continue
		}
		if _, ok := listed.find(m.id); !ok { // it is gone, or only hidden
			_, err := b.it2.getVar(ctx, m.id, b.marks.variable)
			if errors.Is(err, errNoSession) {
				continue
			} else if err != nil {
				return nil, fmt.Errorf("list iTerm2 panes: %w", err)
			}
		}
		list = append(list, panes.Pane{ID: m.id, Name: m.name})
	}
	return list, nil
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
// A stock profile shows it only once the pane's program has set a title, as a
// teammate's has. The lead's name is borrowed until Release.
func (b *Backend) Label(ctx context.Context, labels []panes.Label) error {
	return inParallel(labels, func(l panes.Label) error {
		m, err := b.marks.get(ctx, l.Pane.ID)
		if m.role == leadRole && m.name == "" {
			err = b.borrowName(ctx, l.Pane.ID)
		}
		if err == nil && m.answersTo(l.Pane.Name) {
			err = b.it2.setName(ctx, l.Pane.ID, sessionName(l.Pane.Name, l.Text))
		}
		if err != nil && !errors.Is(err, errNoSession) {
			return fmt.Errorf("label iTerm2 pane %s: %w", l.Pane.ID, err)
		}
		return nil
	})
}

func (b *Backend) borrowName(ctx context.Context, lead string) error {
	all, err := b.it2.list(ctx)
	if err != nil {
		return err
	}
	s, ok := all.find(lead)
	if !ok {
		return errNoSession // a name that could not be put back is left alone
	}
	return b.marks.set(ctx, lead, mark{role: leadRole, name: s.Name})
}

// splitTitle takes apart a name as it is listed, which is the whole title: "Default (vim)", or only "vim".
func splitTitle(title string) (name, job string) {
	if parts := regexp.MustCompile(`^(.*) \(([^()]*)\)$`).FindStringSubmatch(title); parts != nil {
		return parts[1], parts[2]
	}
	return title, title
}

func sessionName(name, rest string) string {
	if rest != "" {
		name += "  " + rest
	}
	// iTerm2 evaluates \(...) in the strings that titles are made from.
	return strings.ReplaceAll(text.Line(name), `\(`, `\ (`)
}

// inParallel hides the half second that the Python it2 takes to start. The
// wait for a turn is no part of a call's time limit.
func inParallel[T any](items []T, do func(T) error) error {
	errs := make([]error, len(items))
	slots := make(chan struct{}, 4)
	var wg sync.WaitGroup
	for i, item := range items {
		slots <- struct{}{}
		wg.Go(func() {
			errs[i] = do(item)
			<-slots
		})
	}
	wg.Wait()
	return errors.Join(errs...)
}
