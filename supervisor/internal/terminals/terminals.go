// Package terminals knows which pane backends there are: how to tell that the
// user is in one, open panes in it, reach it again and attach to it. Nothing
// else in the supervisor names one, but for the console of package inline, which
// is the lead's terminal in every mode.
package terminals

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/team"
	"ciurma/panes"
)

// The teammate modes that name no entry of the table.
const (
	Auto      = "auto"
	InProcess = "in-process" // every member takes turns on the lead's terminal
)

// Modes returns the values of --teammate-mode.
func Modes() []string {
	modes := []string{Auto}
	for _, b := range table {
		modes = append(modes, b.mode)
	}
	return append(modes, InProcess)
}

// find returns the first backend that matches, or nil.
func find(match func(*backend) bool) *backend {
	if i := slices.IndexFunc(table, match); i >= 0 {
		return table[i]
	}
	return nil
}

func named(mode string) *backend { return find(func(b *backend) bool { return b.mode == mode }) }

func detect(env []string) *backend { return find(func(b *backend) bool { return b.inside(env) }) }

// Variables returns the names of the variables that describe the terminal that
// a process is in. A member has its own pane's, and not the lead's.
func Variables() []string {
	names := []string{"TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TERM_SESSION_ID", "COLUMNS", "LINES"}
	for _, b := range table {
		names = append(names, b.variables...)
	}
	return names
}

// Reach returns the backend of panes that another process opened, or nil if
// they ended with that process.
func Reach(env []string, place panes.Place) panes.Backend {
	if b := named(place.Backend); b != nil {
		return b.at(env, place)
	}
	return nil
}

// Adopt tells a backend which panes the team's records name, if it is one that
// would otherwise have to search for them. running has the environments of the
// team's runners, if the caller has seen them.
func Adopt(terminal panes.Backend, members []team.Member, running ...[]string) {
	if adopter, ok := terminal.(adopter); ok {
		var stored []panes.Pane
		for _, m := range members {
			if m.Name != team.Lead { // whose pane is the user's
				stored = append(stored, m.Pane())
			}
		}
		adopter.Adopt(stored, running...)
	}
}

type adopter interface {
	Adopt(stored []panes.Pane, running ...[]string)
}

// ShowsTitles reports whether the user sees, on each pane, the title that its program sets.
func ShowsTitles(terminal panes.Backend) bool {
	titled, ok := terminal.(interface{ ShowsTitles() bool })
	return ok && titled.ShowsTitles()
}

// A Coverer is a backend that can run a program over the whole window of a pane. See tmux.Backend.Cover.
type Coverer interface {
	Cover(ctx context.Context, pane panes.Pane, argv []string) (closed <-chan error, err error)
}

// HasBorders reports whether the panes of a place have labels apart from their titles.
func HasBorders(place panes.Place) bool {
	b := named(place.Backend)
	return b == nil || !b.titlesOnly
}

// OnConsole reports whether teammates of a mode are on the lead's own terminal.
// They have no borders there, and end with the lead process.
func OnConsole(mode string) bool { return mode == InProcess }

// Same reports whether two places are in one terminal.
func Same(a, b panes.Place) bool { return a.Backend == b.Backend && a.Server == b.Server }

// distinct returns one place for each terminal among places.
func distinct(places []panes.Place) (unique []panes.Place) {
	for _, place := range places {
		if !slices.ContainsFunc(unique, func(seen panes.Place) bool { return Same(seen, place) }) {
			unique = append(unique, place)
		}
	}
	return unique
}

// Release closes what is left of a team's panes, in each terminal that reach
// gives a backend for. It returns a line about each that could not be asked.
func Release(ctx context.Context, places []panes.Place, reach func(panes.Place) panes.Backend) (failures []string) {
	for _, place := range distinct(places) {
		backend := reach(place)
		if backend == nil {
			continue
		}
		if err := backend.Release(ctx); err != nil {
			failures = append(failures, fmt.Sprintf("the team's panes may still be open (%v): once %s answers, 'ciurma stop --team %s' closes them", err, place.Backend, place.Team))
		}
	}
	return failures
}

// TimeToRelease is how long Release may need for so many panes, beyond a moment.
func TimeToRelease(places []panes.Place, count int) (total time.Duration) {
	for _, place := range distinct(places) {
		if b := named(place.Backend); b != nil {
			total += time.Duration(count) * b.timePerPane
		}
	}
	return total
}

// AwaitClosing returns once the terminal has closed the panes that it was
// closing, if it is one that can tell.
func AwaitClosing(ctx context.Context, terminal panes.Backend) {
	if b := named(terminal.Place().Backend); b != nil && b.answersInOrder {
		_, err := terminal.List(ctx)
		diag.Ignore("wait for panes to close", err)
	}
}

// OpenSession runs argv in a new session that no terminal shows yet.
func OpenSession(ctx context.Context, env []string, team, tag string, argv []string, cols, rows int) (panes.Place, error) {
	session, err := openSession(ctx, env, team, tag, argv, cols, rows)
	if err != nil {
		return panes.Place{}, err
	}
	return session.Place(), nil
}

// An attacher is a backend whose panes can be shown on another terminal.
type attacher interface {
	Attach(ctx context.Context) (*exec.Cmd, error)
}

// Attach shows a team's panes on this process's terminal.
func Attach(ctx context.Context, env []string, place panes.Place) error {
	terminal, ok := Reach(env, place).(attacher)
	if !ok {
		return fmt.Errorf("team %s is not in %s, but in the terminal that started it: watch it from here with 'ciurma board'", place.Team, sessionHost.title)
	}
	cmd, err := terminal.Attach(ctx)
	if err != nil {
		return err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	err = cmd.Run()
	if _, hasSaidWhy := errors.AsType[*exec.ExitError](err); hasSaidWhy {
		return fmt.Errorf("%s could not show the team: mend what it says above, or look with 'ciurma status'", place.Backend)
	}
	return err
}
