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
			d := newDesk(t, 80, 23)
			d.Tmux(set...)
			before := d.options("%0")
			b := d.lead("%0", "crew")
			open(t, b, 3)
			require.NotEqual(t, before, d.options("%0"))

			require.NoError(t, tmux.At(d.Env, b.Place()).Release(t.Context()))
			assert.Equal(t, before, d.options("%0"))
			assert.Equal(t, []string{"%0"}, d.Panes())
		})
	}
}

func TestTheLastTeamInAWindowPutsOptionsBack(t *testing.T) {
	t.Parallel()
	d := newDesk(t, 200, 49)
	below := d.create("split-window", "-t", "%0")
	before := d.options("%0")
	first, second := d.lead("%0", "first"), d.lead(below, "second")
	open(t, first, 2)
	open(t, second, 2)

	require.NoError(t, first.Release(t.Context()))
	assert.Equal(t, "top", d.show(below, "#{pane-border-status}"))
	require.NoError(t, second.Release(t.Context()))
	assert.Equal(t, before, d.options("%0"))
}

func TestOptionsAreBackEvenIfNoPaneOfTheTeamIsLeft(t *testing.T) {
	t.Parallel()
	d := newDesk(t, 80, 23)
	users := d.create("split-window", "-t", "%0")
	before := d.options(users)
	b := d.lead("%0", "crew")
	d.Tmux("kill-pane", "-t", "%0")
	require.NoError(t, b.Release(t.Context()))
	assert.Equal(t, before, d.options(users))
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
	d := newDesk(t, 80, 23)
	before := d.options("%0")
	b := d.lead("%0", "crew")
	place, err := json.Marshal(b.Place())
	require.NoError(t, err)
	self, err := os.Executable()
	require.NoError(t, err)

	orphan, err := b.Open(t.Context(), panes.Spec{Name: "orphan", Argv: []string{
		"/bin/sh", "-c", `read -r go; exec env "$@"`, "sh", releaseVariable + "=" + string(place), self, "-test.run=" + t.Name(),
	}})
	require.NoError(t, err)
	open(t, b, 3)
	d.Tmux("send-keys", "-t", orphan.ID, "Enter")

	d.Await("only the lead's pane to be left", func() bool { return len(d.Panes()) == 1 })
	assert.Equal(t, before, d.options("%0"))
}
