package testkit

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"
)

// Tmux runs a command on the world's private tmux server, which must succeed,
// and returns its output without the trailing newlines.
func (w *World) Tmux(args ...string) string {
	w.t.Helper()
	out, err := w.tryTmux(args...)
	require.NoError(w.t, err)
	return out
}

// Screen returns the text that a pane shows now, with wrapped lines joined.
func (w *World) Screen(pane string) string {
	w.t.Helper()
	screen, err := w.capture(pane)
	require.NoError(w.t, err)
	return screen
}

// Panes returns the ids of all panes: none, if no server is running.
func (w *World) Panes() []string {
	out, _ := w.tryTmux("list-panes", "-a", "-F", "#{pane_id}") // It fails without a server.
	return strings.Fields(out)
}

// Screens returns what every pane shows, for the message of a failing test.
func (w *World) Screens() string {
	var all strings.Builder
	for _, pane := range w.Panes() {
		screen, err := w.capture(pane)
		if err != nil {
			screen = err.Error()
		}
		fmt.Fprintf(&all, "──── pane %s ────\n%s\n", pane, strings.TrimRight(screen, " \n"))
	}
	if all.Len() == 0 {
		return "(no panes)\n"
	}
	return all.String()
}

func (w *World) capture(pane string) (string, error) {
	return w.tryTmux("capture-pane", "-p", "-J", "-t", pane)
}

// tryTmux finds the world's own tmux even if the test has changed PATH.
func (w *World) tryTmux(args ...string) (string, error) {
	var stderr strings.Builder
	cmd := w.Command(filepath.Join(w.root, "bin", "tmux"), args...)
	cmd.Env = append(cmd.Env, "TMUX_TMPDIR="+w.root)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("tmux %s: %w: %s", strings.Join(args, " "), err, strings.TrimSpace(stderr.String()))
	}
	return strings.TrimRight(string(out), "\n"), nil
}
