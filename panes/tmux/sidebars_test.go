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
		"for a later event": `after-rename-window 'split-window -dh -l 20 "exec cat -u"'`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			srv := unstartedServer(t, "set -g default-shell /bin/sh", "set -g default-command 'exec /bin/sh'", "set-hook -g "+hook)
			b, lead := srv.openSession("crew")
			srv.Tmux("rename-window", "-t", b.Place().Lead, "renamed")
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
