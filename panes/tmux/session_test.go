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
func (d desk) openSession(team string) (*tmux.Backend, *panetest.Program) {
	d.t.Helper()
	lead := panetest.NewProgram(d.t, "team-lead", "an argument;")
	b, err := tmux.OpenSession(d.t.Context(), d.Env, team, team, lead.Spec.Argv, 200, 50)
	require.NoError(d.t, err)
	lead.AwaitStart()
	require.Equal(d.t, b.Place(), d.lead(b.Place().Lead, team).Place())
	return b, lead
}

func TestASessionLastsAsLongAsTheTeam(t *testing.T) {
	t.Parallel()
	d := emptyDesk(t, append([]string{"set -g destroy-unattached on"}, awkward...)...)
	b, lead := d.openSession("crew")
	assert.Equal(t, []string{"an argument;"}, lead.Args())
	assert.Equal(t, "ciurma-crew 1 200x49", d.show("%0", "#{session_name} #{mouse} #{window_width}x#{window_height}"))
	assert.Equal(t, "off", d.Tmux("show-options", "-gv", "mouse"))
	assert.Empty(t, d.show("%0", "#{status-left}"))

	ada := panetest.Open(t, b, "ada")
	assert.Equal(t, 119, d.rects()[ada.Pane.ID].Width)
	lead.Kill()
	ada.Kill()
	d.AwaitNoLeftovers()
	assert.Empty(t, list(t, b))
}

func TestABrokenConfigurationDoesNotStopASession(t *testing.T) {
	t.Parallel()
	b, _ := emptyDesk(t, "set -g no-such-option on").openSession("crew")
	opened := open(t, b, 1)
	assert.Equal(t, opened, list(t, b))
}

func TestSomeoneElsesSessionIsLeftAlone(t *testing.T) {
	t.Parallel()
	d := emptyDesk(t)
	d.create("new-session", "-s", "ciurma-a_b__c_")
	before := d.options("%0")
	b, _ := d.openSession("a.b:#c;")
	assert.Equal(t, "ciurma-a_b__c_-2", d.show(b.Place().Lead, "#{session_name}"))
	assert.Equal(t, before, d.options("%0"))
}

func TestAResumedLeadRejoinsItsSession(t *testing.T) {
	t.Parallel()
	d := emptyDesk(t)
	b, lead := d.openSession("crew")
	survivors := open(t, b, 2)
	lead.Kill()
	d.Await("the lead's pane to go", func() bool { return len(d.Panes()) == 2 })

	b, _ = d.openSession("crew")
	assert.Equal(t, survivors, list(t, b))
	assert.Equal(t, "%3", d.show("ciurma-crew:", "#{pane_id}"))
	assert.Equal(t, map[string]layout.Rect{
		"%3": rect(0, 1, 80, 48), "%1": rect(81, 1, 119, 23), "%2": rect(81, 25, 119, 24),
	}, d.rects())
}

func TestAResumedLeadGetsAWindowIfThereIsNoRoom(t *testing.T) {
	t.Parallel()
	d := emptyDesk(t)
	b, lead := d.openSession("crew")
	open(t, b, 1)
	lead.Kill()
	d.Await("the lead's pane to go", func() bool { return len(d.Panes()) == 1 })
	d.Tmux("resize-window", "-x", "60", "-y", "20")

	b, _ = d.openSession("crew")
	assert.Equal(t, b.Place().Lead+" 2", d.show("ciurma-crew:", "#{pane_id} #{session_windows}"))
}

func TestAttachLastsUntilTheSessionEnds(t *testing.T) {
	t.Parallel()
	d := newDesk(t, 80, 23, "set -g detach-on-destroy off")
	b, lead := d.openSession("crew")
	cmd, err := b.Attach(t.Context())
	require.NoError(t, err)
	screen := d.view(120, 40, cmd.Args...)
	d.Await("the window to follow the terminal", func() bool { return d.show(b.Place().Lead, "#{window_width}") == "120" })
	assert.Equal(t, "ciurma-crew", d.Tmux("list-clients", "-F", "#{session_name}"))

	lead.Kill()
	d.Await("the client to exit", func() bool { return screen.show("%0", "#{pane_dead}") == "1" })
	_, err = b.Attach(t.Context())
	require.ErrorContains(t, err, "no panes left")
}

func TestInsideTheSameServerTheClientSwitchesAndComesBack(t *testing.T) {
	t.Parallel()
	d := newDesk(t, 80, 23)
	d.attach(80, 24)
	b, lead := d.openSession("crew")
	onView := func() string { return d.Tmux("list-clients", "-F", "#{session_name}") }
	fromWork := tmux.At(d.envIn("%0"), b.Place())

	ada := open(t, b, 1)[0]
	require.NoError(t, fromWork.Focus(t.Context(), ada))
	assert.Equal(t, "ciurma-crew", onView())
	d.Tmux("switch-client", "-t", "work")

	cmd, err := fromWork.Attach(t.Context())
	require.NoError(t, err)
	require.NoError(t, cmd.Run())
	assert.Equal(t, "ciurma-crew", onView())

	require.NoError(t, b.Release(t.Context()))
	lead.Kill()
	d.Await("the client to come back", func() bool { return onView() == "work" })
}
