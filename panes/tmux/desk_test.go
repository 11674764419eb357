package tmux_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
	"ciurma/panes"
	"ciurma/panes/internal/layout"
	"ciurma/panes/internal/panetest"
	"ciurma/panes/tmux"
)

// idle keeps a pane open, whatever the default shell is.
var idle = []string{"/bin/sh", "-c", "exec cat"}

// A desk is a private tmux server with one session of the user's, whose first pane is %0.
type desk struct {
	*testkit.World
	t *testing.T
}

func newDesk(t *testing.T, cols, rows int, config ...string) desk {
	t.Helper()
	d := emptyDesk(t, config...)
	d.startServer(cols, rows)
	return d
}

// emptyDesk has no server yet.
func emptyDesk(t *testing.T, config ...string) desk {
	t.Helper()
	d := desk{testkit.NewWorld(t), t}
	d.WriteFile(d.Home+"/.tmux.conf", strings.Join(config, "\n")+"\n")
	return d
}

func (d desk) startServer(cols, rows int) {
	d.create("new-session", "-s", "work", "-x", strconv.Itoa(cols), "-y", strconv.Itoa(rows))
	d.resize(cols, rows)
}

// resize is needed because tmux 3.2 may ignore the size given to new-session.
func (d desk) resize(cols, rows int) {
	d.Tmux("resize-window", "-x", strconv.Itoa(cols), "-y", strconv.Itoa(rows), ";", "set", "-wu", "window-size")
}

func (d desk) killServer() {
	d.Tmux("kill-server")
	d.Await("the server to exit", func() bool {
		out, _ := d.Command("tmux", "list-sessions").CombinedOutput()
		return strings.Contains(string(out), "no server running")
	})
}

// create makes a pane of the user's with the given command, and returns its ID.
func (d desk) create(args ...string) string {
	return d.Tmux(slices.Concat(args, []string{"-d", "-P", "-F", "#{pane_id}"}, idle)...)
}

func (d desk) envIn(pane string) []string {
	return append(slices.Clone(d.Env), "TMUX="+d.show(pane, "#{socket_path},#{pid},0"), "TMUX_PANE="+pane)
}

// lead starts a team, whose tag is its name, in a pane.
func (d desk) lead(pane, team string) *tmux.Backend {
	d.t.Helper()
	b, err := tmux.Here(d.t.Context(), d.envIn(pane), team, team)
	require.NoError(d.t, err)
	return b
}

func (d desk) show(pane, format string) string {
	return d.Tmux("display-message", "-p", "-t", pane, format)
}

// rects returns where each pane of the server is.
func (d desk) rects() map[string]layout.Rect {
	all := map[string]layout.Rect{}
	for line := range strings.Lines(d.Tmux("list-panes", "-a", "-F", "#{pane_id} #{pane_left} #{pane_top} #{pane_width} #{pane_height}")) {
		var id string
		var r layout.Rect
		_, err := fmt.Sscan(line, &id, &r.X, &r.Y, &r.Width, &r.Height)
		require.NoError(d.t, err)
		all[id] = r
	}
	return all
}

// options returns every option that bears on a pane, at every scope.
func (d desk) options(pane string) string {
	var args []string
	for _, scope := range []string{"-sq", "-gq", "-gwq", "-q", "-wq", "-pq"} {
		args = append(args, "show-options", scope, "-t", pane, ";")
	}
	return d.Tmux(args...)
}

// view runs a command that attaches to d on a terminal of its own: pane %0 of another desk.
func (d desk) view(cols, rows int, argv ...string) desk {
	outer := emptyDesk(d.t, "set -g status off", "set -g remain-on-exit on")
	if i := slices.Index(argv, ";"); i >= 0 {
		argv[i] = `\;`
	}
	outer.Tmux(slices.Concat([]string{"new-session", "-d", "env", "-u", "TMUX"}, argv)...)
	outer.resize(cols, rows)
	d.Await("a client", func() bool { return d.Tmux("list-clients") != "" })
	return outer
}

func (d desk) attach(cols, rows int, flags ...string) desk {
	return d.view(cols, rows, slices.Concat([]string{"tmux", "-u", "-S", d.show("", "#{socket_path}")}, flags, []string{"attach"})...)
}

func open(t *testing.T, b panes.Backend, n int) []panes.Pane {
	t.Helper()
	opened := make([]panes.Pane, n)
	for i := range opened {
		var err error
		opened[i], err = b.Open(t.Context(), panes.Spec{Name: fmt.Sprint("mate-", i+1), Argv: idle})
		require.NoError(t, err)
	}
	return opened
}

func list(t *testing.T, b panes.Backend) []panes.Pane {
	t.Helper()
	listed, err := b.List(t.Context())
	require.NoError(t, err)
	return listed
}

func rect(x, y, width, height int) layout.Rect {
	return layout.Rect{X: x, Y: y, Width: width, Height: height}
}

func (d desk) fixture() panetest.Fixture {
	return panetest.Fixture{
		Backend:   d.lead("%0", "crew"),
		At:        func(p panes.Place) panes.Backend { return tmux.At(d.Env, p) },
		Neighbour: func() panes.Backend { return d.lead(d.create("split-window", "-t", "%0"), "other") },
		Focused:   func() string { return d.show("work:", "#{pane_id}") },
		Label: func(p panes.Pane) string {
			// tmux 3.4 prints, but does not draw, a backslash before "$".
			return strings.NewReplacer("##", "#", `\$`, "$").Replace(d.show(p.ID, "#{T:pane-border-format}"))
		},
	}
}
