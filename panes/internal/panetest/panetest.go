// Package panetest holds every pane backend to the contract in package panes.
//
// The suite runs real programs and looks at the terminal only through the
// Fixture, so it assumes nothing about how a backend works.
package panetest

import (
	"testing"

	"ciurma/panes"
)

// A Fixture is a backend with no teammates yet, on a terminal of its own.
// At and Neighbour may be nil, and the checks that need them are then skipped.
type Fixture struct {
	Backend panes.Backend

	// At reaches the panes of a place as another process would.
	At func(panes.Place) panes.Backend

	// Neighbour starts another team on the same terminal.
	Neighbour func() panes.Backend

	// Focused returns the ID of the pane that has the keyboard.
	Focused func() string

	// Label returns text that includes the label the user sees on the pane.
	Label func(panes.Pane) string
}

// Run checks each promise in a parallel subtest with a fresh fixture.
func Run(t *testing.T, setUp func(*testing.T) Fixture) {
	t.Helper()
	for name, check := range promises {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(t, setUp(t))
		})
	}
}

func skipIf(t *testing.T, missing bool, field string) {
	t.Helper()
	if missing {
		t.Skipf("the fixture has no %s", field)
	}
}
