package tmux_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
	"ciurma/panes"
	"ciurma/panes/tmux"
)

func TestTheLogHasEachCallAndNothingPrivate(t *testing.T) {
	const label = `canary #[default] canary "#[default]" canary \ #`
	srv := unstartedServer(t)
	srv.Setenv("API_KEY", "canary")
	srv.startServer(60, 20)
	srv.Tmux("set", "-w", "@token", "canary")
	srv.Tmux("new-window", "-d", "exec env TOKEN=canary cat")
	readLog := testkit.CaptureLog(t)

	b := srv.lead("%0", "crew")
	ada, err := b.Open(t.Context(), panes.Spec{Name: "ada", Text: label, Argv: idle})
	require.NoError(t, err)
	require.NoError(t, b.Label(t.Context(), []panes.Label{{Pane: panes.Pane{ID: "%0"}}, {Pane: ada, Text: label}, {Pane: ada, Text: label}}))
	srv.killServer()
	require.Empty(t, list(t, tmux.At(srv.Env, b.Place())))

	log := readLog()
	assert.Regexp(t, `msg=tmux request=-V answer="tmux .+" took=\d`, log)
	assert.Regexp(t, `msg=tmux request=.* list-panes -a .* answer="%0 0 lead .* took=\d`, log)
	assert.Regexp(t, `msg=tmux request=.* new-window .* answer="%2\\nconfirmed" took=\d`, log)
	assert.Regexp(t, `msg=tmux request=.* ada \S+ \(omitted\) .* ada \S+ \(omitted\) `, log)
	assert.Regexp(t, `msg=tmux request=.* error="no server running.* took=\d`, log)
	assert.Contains(t, log, `msg=fallback to="a new tmux window"`)
	assert.NotContains(t, log, "canary")
}
