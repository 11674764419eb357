package tmux_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/panes/tmux"
)

func TestASidebarDoesNotKeepTheSession(t *testing.T) {
	t.Parallel()
	for name, hook := range map[string]string{
		"a program":         `after-new-session 'split-window -dh -l 20 "exec cat"'`,
		"a shell":           `after-new-session 'split-window -dh -l 20'`,
		"that takes focus":  `after-new-session 'split-window -bh -l 20 "exec cat"'`,
		"from a script":     `session-created 'run-shell -b "tmux split-window -dh -l 20 cat"'`,
		"from a slow one":   `session-created 'run-shell -b "tmux wait-for opened; tmux split-window -dh -l 20 cat"'`,
		"for a later event": `after-rename-window 'split-window -dh -l 20 "exec cat -u"'`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			srv := unstartedServer(t, "set -g default-shell /bin/sh", "set -g default-command 'exec /bin/sh'", "set-hook -g "+hook)
			b, lead := srv.openSession("crew")
			srv.Tmux("rename-window", "-t", b.Place().Lead, "renamed", ";", "wait-for", "-S", "opened")
			srv.Await("the sidebar", func() bool { return len(srv.Panes()) == 2 })
			open(t, b, 1)

			require.NoError(t, b.Release(t.Context()))
			lead.Kill()
			srv.AwaitNoLeftovers()
		})
	}
}

func TestTheUsersOwnPanesOutliveTheTeam(t *testing.T) {
	t.Parallel()
	srv := unstartedServer(t, "set -g default-shell /bin/sh", `set-hook -g after-new-session 'split-window -dh -l 20 "exec cat"'`)
	b, _ := srv.openSession("crew")
	srv.Tmux("split-window", "-d", "-t", b.Place().Lead)
	srv.Tmux("new-window", "-d", "-t", "ciurma-crew:", "exec cat")
	before := srv.Panes()
	open(t, b, 1)

	require.NoError(t, b.Release(t.Context()))
	assert.ElementsMatch(t, before, srv.Panes())
}

func TestAPaneThatOnlyLooksLikeASidebarStays(t *testing.T) {
	t.Parallel()
	const sidebar = `split-window -dh -l 20 "exec cat"`
	for name, test := range map[string]struct {
		event, hook string
		user        []string
	}{
		"the hook brought it":     {"after-new-session", "join-pane -d -s %1", []string{"has-session"}},
		"the user took it away":   {"after-new-session", sidebar, []string{"break-pane", "-d", "-s", "%3", "-t", "work:"}},
		"it has its own window":   {"after-rename-window", sidebar, []string{"new-window", "-d", "-t", "ciurma-crew:", "exec cat"}},
		"it has the same command": {"after-rename-window", sidebar, []string{"rename-window", "-t", "%2", "x", ";", "split-window", "-d", "-t", "%2", "exec cat"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			srv := newTestServer(t, 80, 24)
			srv.create("split-window", "-t", "%0")
			srv.Tmux("set-hook", "-g", test.event, test.hook)
			b, _ := srv.openSession("crew")
			srv.Tmux(test.user...)
			before := srv.Panes()

			require.NoError(t, b.Release(t.Context()))
			assert.ElementsMatch(t, before, srv.Panes())
		})
	}
}

func TestASidebarThatTheUserWorksInStays(t *testing.T) {
	t.Parallel()
	srv := unstartedServer(t, "set -g default-shell /bin/sh", `set-hook -g after-new-session 'split-window -dh -l 20'`)
	b, _ := srv.openSession("crew")
	srv.Tmux("send-keys", "-t", "%1", "cat", "Enter")
	srv.Await("the program", func() bool { return srv.show("%1", "#{pane_current_command}") == "cat" })

	require.NoError(t, b.Release(t.Context()))
	assert.Contains(t, srv.Panes(), "%1")
}

func TestASessionOpensDespiteTheVariablesOfAServerThatIsGone(t *testing.T) {
	t.Parallel()
	srv := unstartedServer(t)
	env := append(slices.Clone(srv.Env), "TMUX="+srv.Dir+"/gone/socket,99999999,0")
	b, err := tmux.OpenSession(t.Context(), env, "crew", "crew", idle, 80, 24)
	require.NoError(t, err)
	assert.Equal(t, []string{b.Place().Lead}, srv.Panes())
}
