package tmux_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/panes/internal/layout"
	"ciurma/panes/internal/panetest"
	"ciurma/panes/tmux"
)

// openSession starts a team whose tag is its name, and calls Here as its lead would.
func (srv testServer) openSession(team string) (*tmux.Backend, *panetest.Program) {
	srv.t.Helper()
	lead := panetest.NewProgram(srv.t, "team-lead", "an argument;")
	b, err := tmux.OpenSession(srv.t.Context(), srv.Env, team, team, lead.Spec.Argv, 200, 50)
	require.NoError(srv.t, err)
	lead.AwaitStart()
	require.Equal(srv.t, b.Place(), srv.lead(b.Place().Lead, team).Place())
	return b, lead
}

func TestASessionLastsAsLongAsTheTeam(t *testing.T) {
	t.Parallel()
	srv := unstartedServer(t, append([]string{"set -g destroy-unattached on"}, awkward...)...)
	b, lead := srv.openSession("crew")
	assert.Equal(t, []string{"an argument;"}, lead.Args())
	assert.Equal(t, "ciurma-crew 1 200x49", srv.show("%0", "#{session_name} #{mouse} #{window_width}x#{window_height}"))
	assert.Equal(t, "off", srv.Tmux("show-options", "-gv", "mouse"))
	assert.Empty(t, srv.show("%0", "#{status-left}"))

	ada := panetest.Open(t, b, "ada")
	assert.Equal(t, 119, srv.rects()[ada.Pane.ID].Width)
	lead.Kill()
	ada.Kill()
	srv.AwaitNoLeftovers()
	assert.Empty(t, list(t, b))
}

func TestABrokenConfigurationDoesNotStopASession(t *testing.T) {
	t.Parallel()
	b, _ := unstartedServer(t, "set -g no-such-option on").openSession("crew")
	opened := open(t, b, 1)
	assert.Equal(t, opened, list(t, b))
}

func TestSomeoneElsesSessionIsLeftAlone(t *testing.T) {
	t.Parallel()
	srv := unstartedServer(t)
	srv.create("new-session", "-s", "ciurma-a_b__c_")
	before := srv.options("%0")
	b, _ := srv.openSession("a.b:#c;")
	assert.Equal(t, "ciurma-a_b__c_-2", srv.show(b.Place().Lead, "#{session_name}"))
	assert.Equal(t, before, srv.options("%0"))
}

func TestAResumedLeadRejoinsItsSession(t *testing.T) {
	t.Parallel()
	srv := unstartedServer(t)
	b, lead := srv.openSession("crew")
	survivors := open(t, b, 2)
	lead.Kill()
	srv.Await("the lead's pane to go", func() bool { return len(srv.Panes()) == 2 })

	b, _ = srv.openSession("crew")
	assert.Equal(t, survivors, list(t, b))
	assert.Equal(t, "%3", srv.show("ciurma-crew:", "#{pane_id}"))
	assert.Equal(t, map[string]layout.Rect{
		"%3": rect(0, 1, 80, 48), "%1": rect(81, 1, 119, 23), "%2": rect(81, 25, 119, 24),
	}, srv.rects())
}

func TestAResumedLeadGetsAWindowIfThereIsNoRoom(t *testing.T) {
	t.Parallel()
	srv := unstartedServer(t)
	b, lead := srv.openSession("crew")
	open(t, b, 1)
	lead.Kill()
	srv.Await("the lead's pane to go", func() bool { return len(srv.Panes()) == 1 })
	srv.Tmux("resize-window", "-x", "60", "-y", "20")

	b, _ = srv.openSession("crew")
	assert.Equal(t, b.Place().Lead+" 2", srv.show("ciurma-crew:", "#{pane_id} #{session_windows}"))
}

func TestAttachLastsUntilTheSessionEnds(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 80, 23, "set -g detach-on-destroy off")
	b, lead := srv.openSession("crew")
	cmd, err := b.Attach(t.Context())
	require.NoError(t, err)
	screen := srv.view(120, 40, cmd.Args...)
	srv.Await("the window to follow the terminal", func() bool { return srv.show(b.Place().Lead, "#{window_width}") == "120" })
	assert.Equal(t, "ciurma-crew", srv.Tmux("list-clients", "-F", "#{session_name}"))

	lead.Kill()
	srv.Await("the client to exit", func() bool { return screen.show("%0", "#{pane_dead}") == "1" })
	_, err = b.Attach(t.Context())
	require.ErrorContains(t, err, "no panes left")
}

func TestInsideTheSameServerTheClientSwitchesAndComesBack(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 80, 23)
	srv.attach(80, 24)
	b, lead := srv.openSession("crew")
	onView := func() string { return srv.Tmux("list-clients", "-F", "#{session_name}") }
	fromWork := tmux.At(srv.envIn("%0"), b.Place())

	ada := open(t, b, 1)[0]
	require.NoError(t, fromWork.Focus(t.Context(), ada))
	assert.Equal(t, "ciurma-crew", onView())
	srv.Tmux("switch-client", "-t", "work")

	cmd, err := fromWork.Attach(t.Context())
	require.NoError(t, err)
	require.NoError(t, cmd.Run())
	assert.Equal(t, "ciurma-crew", onView())

	require.NoError(t, b.Release(t.Context()))
	lead.Kill()
	srv.Await("the client to come back", func() bool { return onView() == "work" })
}

func TestAHookThatFailsStopsNoSessionOrPane(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 80, 24)
	for _, event := range []string{"after-new-session", "after-new-window", "after-split-window"} {
		srv.Tmux("set-hook", "-g", event, "run-shell /no/such/plugin")
	}
	b, _ := srv.openSession("crew")
	srv.Tmux("resize-window", "-t", b.Place().Lead, "-x", "80", "-y", "13")
	opened := open(t, b, 2) // the second goes to a window of its own
	assert.Equal(t, opened, list(t, b))
}
