package tmux_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/panes"
)

func TestCoverFillsTheTerminalAndChangesNothing(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 80, 24)
	b := srv.lead("%0", "crew")
	mate := open(t, b, 2)[0]
	terminal := srv.attach(80, 24)
	state := func() string {
		return srv.options(mate.ID) + srv.Tmux("list-keys") + srv.show("work:", "#{pane_id} #{window_layout} #{window_zoomed_flag}")
	}
	srv.Await("the window to fit the client", func() bool { return srv.show("work:", "#{window_height}") == "23" })
	before, heard := state(), filepath.Join(t.TempDir(), "a b;#{pid} $x")

	closed, err := b.Cover(t.Context(), mate, []string{"/bin/sh", "-c", `echo "size $(stty size)"; read -r line; echo "$line" >"$0"; exit 3`, heard})
	require.NoError(t, err)
	terminal.AwaitScreen("%0", "size ")
	assert.Regexp(t, `size (24 80|21 77)`, terminal.Screen("%0"), "tmux 3.2 keeps a row and a column, and draws a border")
	terminal.Tmux("send-keys", "-t", "%0", "hello", "Enter")

	require.NoError(t, <-closed, "the program's status is no complaint of tmux's")
	line, err := os.ReadFile(heard)
	require.NoError(t, err)
	assert.Equal(t, "hello", strings.TrimSpace(string(line)))
	assert.Equal(t, before, state())
}

func TestCoverNeedsSomeoneToShowItTo(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 80, 24)
	b := srv.lead("%0", "crew")
	cover := func() error {
		_, err := b.Cover(t.Context(), panes.Pane{ID: "%0"}, idle)
		return err
	}
	require.ErrorContains(t, cover(), "no client")

	srv.attach(80, 24, "-C")
	require.ErrorContains(t, cover(), "no client", "one in control mode draws no popup")

	srv.Tmux("select-window", "-t", srv.create("new-window"))
	srv.attach(80, 24)
	srv.Await("both clients", func() bool { return strings.Contains(srv.Tmux("list-clients"), "\n") })
	require.ErrorContains(t, cover(), "no client", "this one is in another window")
}
