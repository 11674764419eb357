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

// A testServer is a private tmux server with one session of the user's, whose first pane is %0.
type testServer struct {
	*testkit.World
	t *testing.T
}

func newTestServer(t *testing.T, cols, rows int, config ...string) testServer {
	t.Helper()
	srv := unstartedServer(t, config...)
	srv.startServer(cols, rows)
	return srv
}

// unstartedServer has no server yet.
func unstartedServer(t *testing.T, config ...string) testServer {
	t.Helper()
	srv := testServer{testkit.NewWorld(t), t}
	srv.WriteFile(srv.Home+"/.tmux.conf", strings.Join(config, "\n")+"\n")
	return srv
}

func (srv testServer) startServer(cols, rows int) {
	srv.create("new-session", "-s", "work", "-x", strconv.Itoa(cols), "-y", strconv.Itoa(rows))
	srv.resize(cols, rows)
}

// resize is needed because tmux 3.2 may ignore the size given to new-session.
func (srv testServer) resize(cols, rows int) {
	srv.Tmux("resize-window", "-x", strconv.Itoa(cols), "-y", strconv.Itoa(rows), ";", "set", "-wu", "window-size")
}

func (srv testServer) killServer() {
	srv.Tmux("kill-server")
	srv.Await("the server to exit", func() bool {
		out, _ := srv.Command("tmux", "list-sessions").CombinedOutput()
		return strings.Contains(string(out), "no server running")
	})
}

// create makes a pane of the user's with the given command, and returns its ID.
func (srv testServer) create(args ...string) string {
	return srv.Tmux(slices.Concat(args, []string{"-d", "-P", "-F", "#{pane_id}"}, idle)...)
}

func (srv testServer) envIn(pane string) []string {
	return append(slices.Clone(srv.Env), "TMUX="+srv.show(pane, "#{socket_path},#{pid},0"), "TMUX_PANE="+pane)
}

// lead starts a team, whose tag is its name, in a pane.
func (srv testServer) lead(pane, team string) *tmux.Backend {
	srv.t.Helper()
	b, err := tmux.Here(srv.t.Context(), srv.envIn(pane), team, team)
	require.NoError(srv.t, err)
	return b
}

func (srv testServer) show(pane, format string) string {
	return srv.Tmux("display-message", "-p", "-t", pane, format)
}

// rects returns where each pane of the server is.
func (srv testServer) rects() map[string]layout.Rect {
	all := map[string]layout.Rect{}
	for line := range strings.Lines(srv.Tmux("list-panes", "-a", "-F", "#{pane_id} #{pane_left} #{pane_top} #{pane_width} #{pane_height}")) {
		var id string
		var r layout.Rect
		_, err := fmt.Sscan(line, &id, &r.X, &r.Y, &r.Width, &r.Height)
		require.NoError(srv.t, err)
		all[id] = r
	}
	return all
}

// options returns every option that bears on a pane, at every scope.
func (srv testServer) options(pane string) string {
	var args []string
	for _, scope := range []string{"-sq", "-gq", "-gwq", "-q", "-wq", "-pq"} {
		args = append(args, "show-options", scope, "-t", pane, ";")
	}
	return srv.Tmux(args...)
}

// view runs a command that attaches to srv on a terminal of its own: pane %0 of another server.
func (srv testServer) view(cols, rows int, argv ...string) testServer {
	outer := unstartedServer(srv.t, "set -g status off", "set -g remain-on-exit on")
	if i := slices.Index(argv, ";"); i >= 0 {
		argv[i] = `\;`
	}
	outer.Tmux(slices.Concat([]string{"new-session", "-d", "env", "-u", "TMUX"}, argv)...)
	outer.resize(cols, rows)
	srv.Await("a client", func() bool { return srv.Tmux("list-clients") != "" })
	return outer
}

func (srv testServer) attach(cols, rows int, flags ...string) testServer {
	return srv.view(cols, rows, slices.Concat([]string{"tmux", "-u", "-S", srv.show("", "#{socket_path}")}, flags, []string{"attach"})...)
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

func (srv testServer) fixture() panetest.Fixture {
	return panetest.Fixture{
		Backend:   srv.lead("%0", "crew"),
		At:        func(p panes.Place) panes.Backend { return tmux.At(srv.Env, p) },
		Neighbour: func() panes.Backend { return srv.lead(srv.create("split-window", "-t", "%0"), "other") },
		Focused:   func() string { return srv.show("work:", "#{pane_id}") },
		Label: func(p panes.Pane) string {
			// tmux 3.4 prints, but does not draw, a backslash before "$".
			return strings.NewReplacer("##", "#", `\$`, "$").Replace(srv.show(p.ID, "#{T:pane-border-format}"))
		},
	}
}
