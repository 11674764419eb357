package tmux_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/panes"
	"ciurma/panes/internal/layout"
	"ciurma/panes/internal/panetest"
)

func TestTeammatesFillTheRightInSpawnOrder(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 200, 49)
	open(t, srv.lead("%0", "crew"), 4)
	assert.Equal(t, map[string]layout.Rect{
		"%0": rect(0, 1, 80, 48),
		"%1": rect(81, 1, 59, 23), "%2": rect(141, 1, 59, 23),
		"%3": rect(81, 25, 59, 24), "%4": rect(141, 25, 59, 24),
	}, srv.rects())
}

func TestTwentyTeammatesFit(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct{ cols, rows, windows int }{{80, 23, 6}, {200, 49, 2}, {60, 23, 11}} {
		t.Run(fmt.Sprintf("%dx%d", tc.cols, tc.rows), func(t *testing.T) {
			t.Parallel()
			srv := newTestServer(t, tc.cols, tc.rows)
			const team = "crew #{pid} #(id);"
			b := srv.lead("%0", team)
			opened := open(t, b, 20)

			assert.Equal(t, opened, list(t, b))
			for id, r := range srv.rects() {
				assert.True(t, r.Width >= 39 && r.Height >= 10, "pane %s is %+v", id, r)
			}
			names := strings.Split(srv.Tmux("list-windows", "-F", "#{window_name}"), "\n")
			assert.Len(t, names, tc.windows)
			assert.Equal(t, team, names[1])
			assert.Equal(t, "%0", srv.show("work:", "#{pane_id}"))
		})
	}
}

func TestCloseRebalances(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 200, 49)
	b := srv.lead("%0", "crew")
	quitter := panetest.Open(t, b, "quitter")
	rest := open(t, b, 3)

	quitter.Kill()
	srv.Await("the pane to go", func() bool { return len(srv.Panes()) == 4 })
	require.NoError(t, b.Close(t.Context(), quitter.Pane))
	assert.Equal(t, map[string]layout.Rect{
		"%0": rect(0, 1, 80, 48), "%2": rect(81, 1, 119, 15), "%3": rect(81, 17, 119, 15), "%4": rect(81, 33, 119, 16),
	}, srv.rects())

	require.NoError(t, b.Close(t.Context(), rest[1]))
	assert.Equal(t, map[string]layout.Rect{
		"%0": rect(0, 1, 80, 48), "%2": rect(81, 1, 119, 23), "%4": rect(81, 25, 119, 24),
	}, srv.rects())
}

func TestTheUsersPanesKeepTheirPlace(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 240, 60)
	users := []string{
		srv.create("split-window", "-t", "%0", "-v", "-l", "8"),
		srv.create("split-window", "-t", "%0", "-h", "-b", "-l", "30"),
		srv.create("split-window", "-t", "%0", "-h", "-l", "20"),
	}
	bare := srv.rects()
	b := srv.lead("%0", "crew")
	labelled := srv.rects()
	unmoved := func(step string) {
		now := srv.rects()
		for _, id := range users {
			assert.Equal(t, labelled[id], now[id], "pane %s after %s", id, step)
		}
	}

	opened := open(t, b, 5)
	assert.Equal(t, "1", srv.show("%0", "#{session_windows}"))
	unmoved("opening")
	srv.Tmux("kill-pane", "-t", opened[0].ID)
	unmoved("an exit")
	require.NoError(t, b.Close(t.Context(), opened[4]))
	unmoved("closing")
	require.NoError(t, b.Release(t.Context()))
	assert.Equal(t, bare, srv.rects())
}

func TestPanesThatTheUserAddsKeepTheirPlace(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 200, 49)
	b := srv.lead("%0", "crew")
	first := open(t, b, 1)[0]

	underLead := srv.create("split-window", "-t", "%0")
	before := srv.rects()
	second := open(t, b, 1)[0]
	assert.Equal(t, before[underLead], srv.rects()[underLead])
	assert.Equal(t, "0", srv.show(second.ID, "#{window_index}"))

	srv.create("split-window", "-t", first.ID)
	before = srv.rects()
	third := open(t, b, 1)[0]
	assert.Subset(t, srv.rects(), before)
	assert.Equal(t, "1", srv.show(third.ID, "#{window_index}"))
}

func TestZoomAndCopyModeStay(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 200, 49)
	b := srv.lead("%0", "crew")
	open(t, b, 1)
	srv.Tmux("resize-pane", "-Z", "-t", "%0", ";", "copy-mode", "-t", "%0")
	state := func() string { return srv.show("work:", "#{pane_id} #{window_zoomed_flag} #{pane_in_mode}") }

	opened := open(t, b, 3)
	assert.Equal(t, "%0 1 1", state())
	require.NoError(t, b.Close(t.Context(), opened[0]))
	assert.Equal(t, "%0 1 1", state())

	require.NoError(t, b.Focus(t.Context(), opened[1]))
	assert.Equal(t, opened[1].ID+" 0 0", state(), "focus shows the pane")
}

func TestSynchronizedKeysDoNotReachTeammates(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 200, 49, "set -g synchronize-panes on")
	ada := panetest.Open(t, srv.lead("%0", "crew"), "ada")
	srv.Tmux("send-keys", "-t", "%0", "for the lead", "Enter")
	srv.Tmux("send-keys", "-t", ada.Pane.ID, "for ada", "Enter")
	srv.Await("ada to read a line", func() bool { return ada.Typed() != "" })
	assert.Equal(t, "for ada\n", ada.Typed())
}

func TestTeamsFollowEachOtherUnderControlMode(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 200, 49)
	srv.attach(200, 50, "-CC")
	for _, team := range []string{"first", "second"} {
		b := srv.lead("%0", team)
		opened := open(t, b, 3)
		assert.Equal(t, opened, list(t, b))
		require.NoError(t, b.Release(t.Context()))
		assert.Equal(t, []string{"%0"}, srv.Panes())
	}
}

func TestAPersonSeesLabelsAsGiven(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 200, 49, "set -g pane-border-format 'mine #{pane_id}'")
	srv.create("split-window", "-t", "%0", "-l", "5")
	b := srv.lead("%0", "crew")
	ada, err := b.Open(t.Context(), panes.Spec{Name: "ada", Argv: []string{"/bin/sh", "-c", `printf '\033]2;a title\033\\ready'; exec cat`}})
	require.NoError(t, err)
	screen := srv.attach(200, 50)
	screen.AwaitScreen("%0", "ready")

	const text = `task #3 ## #[fg=red] ##[x] #{pid} #(id) %H a,b} $HOME ~ \ "船" #`
	require.NoError(t, b.Label(t.Context(), []panes.Label{{Pane: ada, Color: "orange", Text: text + "\nend;"}}))
	screen.AwaitScreen("%0", " ada  "+text+" end; ")
	screen.AwaitScreen("%0", "mine %1")
	assert.Regexp(t, `38;5;208m\S* ada`, screen.Tmux("capture-pane", "-p", "-e", "-t", "%0"))
}

func TestAHookCannotMakeAUsersPaneOurs(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 80, 40)
	above := srv.create("split-window", "-t", "%0", "-b", "-l", "5")
	below := srv.create("split-window", "-t", "%0", "-l", "5")
	b := srv.lead("%0", "crew")
	// Each hook puts a pane of the user's where the new one was to be.
	srv.Tmux("set-hook", "-g", "after-split-window", "set-hook -gu after-split-window ; kill-pane -t "+above)
	srv.Tmux("set-hook", "-g", "after-new-window", "split-window -b cat")

	opened := open(t, b, 5)
	assert.ElementsMatch(t, opened, list(t, b))
	require.NoError(t, b.Release(t.Context()))
	assert.Equal(t, []string{"%0", below}, srv.Panes(), "a hook's pane goes only with a window of the team's")
}
