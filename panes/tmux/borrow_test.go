package tmux_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/panes"
	"ciurma/panes/tmux"
)

func TestReleasePutsOptionsBack(t *testing.T) {
	t.Parallel()
	for name, set := range map[string][]string{
		"inherited":      {"set", "-g", "pane-border-format", "global"},
		"own format":     {"set", "-w", "pane-border-format", `#{pane_id} ## "it's" $HOME \ ~ %H 船, }`},
		"empty format":   {"set", "-w", "pane-border-format", ""},
		"own status":     {"set", "-w", "pane-border-status", "bottom"},
		"same as global": {"set", "-w", "pane-border-status", "off"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			srv := newTestServer(t, 80, 23)
			srv.Tmux(set...)
			before := srv.options("%0")
			b := srv.lead("%0", "crew")
			open(t, b, 3)
			require.NotEqual(t, before, srv.options("%0"))

			require.NoError(t, tmux.At(srv.Env, b.Place()).Release(t.Context()))
			assert.Equal(t, before, srv.options("%0"))
			assert.Equal(t, []string{"%0"}, srv.Panes())
		})
	}
}

func TestTheLastTeamInAWindowPutsOptionsBack(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 200, 49)
	below := srv.create("split-window", "-t", "%0")
	before := srv.options("%0")
	first, second := srv.lead("%0", "first"), srv.lead(below, "second")
	open(t, first, 2)
	open(t, second, 2)

	require.NoError(t, first.Release(t.Context()))
	assert.Equal(t, "top", srv.show(below, "#{pane-border-status}"))
	require.NoError(t, second.Release(t.Context()))
	assert.Equal(t, before, srv.options("%0"))
}

func TestOptionsAreBackEvenIfNoPaneOfTheTeamIsLeft(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 80, 23)
	users := srv.create("split-window", "-t", "%0")
	before := srv.options(users)
	b := srv.lead("%0", "crew")
	srv.Tmux("kill-pane", "-t", "%0")
	require.NoError(t, b.Release(t.Context()))
	assert.Equal(t, before, srv.options(users))
}

// releaseVariable makes this test binary a teammate that releases the place it holds.
const releaseVariable = "RELEASE_PLACE"

func TestReleaseFromATeammatesPane(t *testing.T) {
	t.Parallel()
	if stored := os.Getenv(releaseVariable); stored != "" {
		var place panes.Place
		require.NoError(t, json.Unmarshal([]byte(stored), &place))
		require.NoError(t, tmux.At(os.Environ(), place).Release(t.Context()))
		return
	}
	srv := newTestServer(t, 80, 23)
	before := srv.options("%0")
	b := srv.lead("%0", "crew")
	place, err := json.Marshal(b.Place())
	require.NoError(t, err)
	self, err := os.Executable()
	require.NoError(t, err)

	orphan, err := b.Open(t.Context(), panes.Spec{Name: "orphan", Argv: []string{
		"/bin/sh", "-c", `read -r go; exec env "$@"`, "sh", releaseVariable + "=" + string(place), self, "-test.run=" + t.Name(),
	}})
	require.NoError(t, err)
	open(t, b, 3)
	srv.Tmux("send-keys", "-t", orphan.ID, "Enter")

	srv.Await("only the lead's pane to be left", func() bool { return len(srv.Panes()) == 1 })
	assert.Equal(t, before, srv.options("%0"))
}
