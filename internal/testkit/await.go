package testkit

import (
	"fmt"
	"strings"
	"time"
)

// Timeout is how long a test waits for evidence. Only a failing test spends
// it all, so it is sized for a machine under heavy load.
const Timeout = time.Minute

// Await returns once cond is true. If Timeout runs out first, the test fails,
// saying what it waited for and showing every pane.
func (w *World) Await(what string, cond func() bool) {
	w.t.Helper()
	if !eventually(cond) {
		w.fatalf("waited %v for %s", Timeout, what)
	}
}

// AwaitScreen returns once the pane exists and shows the text.
func (w *World) AwaitScreen(pane, text string) {
	w.t.Helper()
	w.Await(fmt.Sprintf("pane %s to show %q", pane, text), func() bool {
		screen, err := w.capture(pane)
		return err == nil && strings.Contains(screen, text)
	})
}

// AwaitNoLeftovers returns once the world has no pane and no process.
func (w *World) AwaitNoLeftovers() {
	w.t.Helper()
	if !eventually(w.isEmpty) {
		w.fatalf("left after %v: panes %v, processes %q", Timeout, w.Panes(), w.Leftovers())
	}
}

// isEmpty reports whether no pane or process is left. A tmux server that is about
// to exit counts as left, since it would drop the next client.
func (w *World) isEmpty() bool {
	if len(w.Panes()) > 0 || len(w.Leftovers()) > 0 {
		return false
	}
	exitEmpty, gone := w.tryTmux("show-options", "-sv", "exit-empty")
	return gone != nil || strings.TrimSpace(exitEmpty) == "off"
}

// eventually asks less and less often, so that a long wait leaves the
// processor to the programs that it is waiting for.
func eventually(cond func() bool) bool {
	deadline := time.Now().Add(Timeout)
	for pause := 2 * time.Millisecond; !cond(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
