package tmux_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/panes"
	"ciurma/panes/internal/panetest"
	"ciurma/panes/tmux"
)

// awkward is a configuration that breaks whatever relies on the defaults.
var awkward = []string{
	"set -g base-index 7",
	"set -g pane-base-index 3",
	"set -g renumber-windows on",
	"set -g default-shell /usr/bin/false",
	"set -g remain-on-exit on",
	"set -g synchronize-panes on",
	"set -g allow-rename on",
	"set -g pane-border-status bottom",
}

func TestContract(t *testing.T) {
	t.Parallel()
	panetest.Run(t, func(t *testing.T) panetest.Fixture { return newTestServer(t, 200, 50).fixture() })
}

func TestContractInASmallWindowWithAwkwardOptions(t *testing.T) {
	t.Parallel()
	panetest.Run(t, func(t *testing.T) panetest.Fixture { return newTestServer(t, 80, 23, awkward...).fixture() })
}

func TestHereNeedsAPane(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 80, 23)
	_, err := tmux.Here(t.Context(), srv.Env, "crew", "tag")
	require.ErrorContains(t, err, "not inside tmux")
	_, err = tmux.Here(t.Context(), append(srv.envIn("%0"), "TMUX_PANE=%9"), "crew", "tag")
	require.ErrorContains(t, err, "no such pane")
}

func TestOneWordIsNotPassedToAShell(t *testing.T) {
	t.Parallel()
	_, err := newTestServer(t, 80, 23).lead("%0", "crew").Open(t.Context(), panes.Spec{Name: "ada", Argv: []string{"/bin/cat"}})
	require.ErrorContains(t, err, "needs an argument")
}

func TestARestartedServerIsNotOurs(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 200, 50)
	old := srv.lead("%0", "crew")
	stale := open(t, old, 1)[0]

	srv.killServer()
	assert.Empty(t, list(t, old))
	require.NoError(t, old.Release(t.Context()))

	srv.startServer(200, 50)
	resumed := srv.lead("%0", "crew")
	ada := panetest.Open(t, resumed, "ada").Pane
	require.Equal(t, stale.ID, ada.ID)
	before := srv.options(ada.ID)

	assert.Empty(t, list(t, old))
	require.NoError(t, old.Label(t.Context(), []panes.Label{{Pane: stale, Text: "stale"}}))
	require.NoError(t, old.Close(t.Context(), stale))
	require.NoError(t, old.Release(t.Context()))
	require.NoError(t, resumed.Close(t.Context(), stale))
	assert.Equal(t, []panes.Pane{ada}, list(t, resumed))
	assert.Equal(t, before, srv.options(ada.ID))
}

func TestAServerWithNoSessionsHasNoPanes(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 80, 23, "set -s exit-empty off")
	b := srv.lead("%0", "crew")
	ada := open(t, b, 1)[0]
	srv.Tmux("kill-session")
	assert.Empty(t, list(t, b))
	assert.NoError(t, b.Label(t.Context(), []panes.Label{{Pane: ada}}))
}

func TestAServerThatCannotBeAskedIsAnError(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 80, 23)
	b := srv.lead("%0", "crew")

	_, err := tmux.At(nil, b.Place()).List(t.Context())
	require.ErrorContains(t, err, "tmux is not on PATH")
	_, err = tmux.At(srv.Env, panes.Place{Tag: "crew"}).List(t.Context())
	require.ErrorContains(t, err, "does not name a tmux server")

	socket := srv.show("%0", "#{socket_path}")
	require.NoError(t, os.Rename(socket, socket+".moved"))
	t.Cleanup(func() { assert.NoError(t, os.Rename(socket+".moved", socket)) })
	_, err = b.List(t.Context())
	require.ErrorContains(t, err, "kill -USR1")
	require.Error(t, b.Release(t.Context()))
}

func TestAServerWithNeitherSocketNorProcessIsGone(t *testing.T) {
	t.Parallel()
	srv := unstartedServer(t)
	ended := srv.Command("true")
	require.NoError(t, ended.Run())
	place := panes.Place{Tag: "crew", Server: fmt.Sprintf("%s/socket,%d,1", srv.Dir, ended.Process.Pid)}
	assert.Empty(t, list(t, tmux.At(srv.Env, place)))
}

func TestResumeFindsTeammatesInAnotherSession(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 200, 50)
	before := srv.options("%0")
	survivors := open(t, srv.lead("%0", "crew"), 2)

	b := srv.lead(srv.create("new-session", "-s", "later"), "crew")
	assert.Equal(t, survivors, list(t, b))
	require.Error(t, b.Focus(t.Context(), panes.Pane{ID: "%0"}), "the former lead's pane is the user's again")
	require.NoError(t, b.Focus(t.Context(), survivors[1]))
	assert.Equal(t, survivors[1].ID, srv.show("work:", "#{pane_id}"))

	require.NoError(t, b.Release(t.Context()))
	assert.Len(t, srv.Panes(), 2)
	assert.Equal(t, before, srv.options("%0"))
}

func TestAPaneInGroupedSessionsIsListedOnce(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 80, 23)
	srv.Tmux("new-session", "-d", "-t", "work")
	b := srv.lead("%0", "crew")
	opened := open(t, b, 4)
	assert.Equal(t, opened, list(t, b))
}

func TestOpensFromSeveralProcessesDoNotRace(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 80, 23)
	b := srv.lead("%0", "crew")
	opened := make([]panes.Pane, 8)
	var wg sync.WaitGroup
	for i := range opened {
		wg.Go(func() {
			var err error
			opened[i], err = tmux.At(srv.Env, b.Place()).Open(t.Context(), panes.Spec{Name: fmt.Sprint(i), Argv: idle})
			assert.NoError(t, err)
		})
	}
	wg.Wait()
	assert.ElementsMatch(t, opened, list(t, b))
	assert.Len(t, srv.Panes(), 9)
}

func TestOpenTakesTwoCallsAndLabelOne(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 80, 23)
	program, err := exec.LookPath("tmux")
	require.NoError(t, err)
	srv.WriteFile("spy/tmux", fmt.Sprintf("#!/bin/sh\necho >>%q\nexec %q \"$@\"\n", srv.Dir+"/calls", program))
	b := tmux.At(append(srv.envIn("%0"), "PATH="+srv.Dir+"/spy:/usr/bin:/bin"), srv.lead("%0", "crew").Place())

	var labels []panes.Label
	for _, p := range open(t, b, 8) {
		labels = append(labels, panes.Label{Pane: p, Text: strings.Repeat("船", 2000)})
	}
	require.NoError(t, b.Label(t.Context(), labels))

	calls, err := os.ReadFile(srv.Dir + "/calls")
	require.NoError(t, err)
	assert.Len(t, calls, 8*2+2+1, "each of the two new windows takes one more")
}

func TestVersion(t *testing.T) {
	t.Parallel()
	srv := unstartedServer(t)
	_, err := tmux.Version(t.Context(), nil)
	require.ErrorContains(t, err, "install tmux`")

	for version, usable := range map[string]bool{"2.9a": false, "3.1c": false, "3.2": true, "3.10": true, "next-3.7": true, "master": true} {
		srv.WriteFile(version+"/tmux", "#!/bin/sh\necho tmux "+version+"\n")
		got, err := tmux.Version(t.Context(), []string{"PATH=" + srv.Dir + "/" + version})
		if usable {
			require.NoError(t, err)
			assert.Equal(t, version, got)
		} else {
			assert.ErrorContains(t, err, version+" is too old: install 3.2 or later")
		}
	}
}

// security stands in for that program of macOS. Started over ssh, a process and
// its descendants cannot use the login Keychain.
const security = `#!/bin/sh
[ "$1" = show-keychain-info ] || exit 2
[ -z "$SSH_CONNECTION" ] && echo 'Keychain "<NULL>" no-timeout' >&2 && exit 0
echo 'security: SecKeychainCopySettings <NULL>: User interaction is not allowed.' >&2
exit 36
`

func TestAdviceNamesAServerThatCannotReachTheKeychain(t *testing.T) {
	t.Parallel()
	const ssh = "192.0.2.1 50000 192.0.2.2 22"
	for _, test := range []struct{ server, caller string }{{server: ssh}, {caller: ssh}} {
		srv := unstartedServer(t)
		srv.Link("security", srv.WriteFile("security", security))
		srv.Setenv("SSH_CONNECTION", test.server)
		srv.startServer(80, 23)
		srv.Setenv("SSH_CONNECTION", test.caller)

		advice := strings.Join(tmux.At(srv.Env, panes.Place{}).Advice(t.Context()), "\n")

		assert.Equal(t, test.server == ssh, strings.Contains(advice, "cannot use your login Keychain"), advice)
	}
}

func TestAdvice(t *testing.T) {
	t.Parallel()
	srv := unstartedServer(t, "set -s escape-time 500")
	b := tmux.At(srv.Env, panes.Place{})
	assert.Empty(t, b.Advice(t.Context()), "no server is running")

	srv.startServer(80, 23)
	advice := strings.Join(b.Advice(t.Context()), "\n")
	for _, fix := range []string{"extended-keys on", "escape-time 10", "mouse on"} {
		assert.Contains(t, advice, fix)
	}

	srv.Tmux("set", "-s", "extended-keys", "on", ";", "set", "-s", "escape-time", "10", ";", "set", "-g", "mouse", "on")
	assert.Empty(t, b.Advice(t.Context()))
}

func TestAHookThatFailsStopsNoFocusCloseOrRelease(t *testing.T) {
	t.Parallel()
	for _, hook := range []string{"run-shell /no/such/plugin", "select-pane -t %99"} {
		srv := newTestServer(t, 200, 50)
		before := srv.options("%0")
		b := srv.lead("%0", "crew")
		mates := open(t, b, 4)
		for _, event := range []string{"after-select-pane", "after-kill-pane", "after-select-layout"} {
			srv.Tmux("set-hook", "-g", event, hook)
		}

		assert.NoError(t, b.Focus(t.Context(), mates[1]), hook)
		assert.Equal(t, mates[1].ID, srv.show("work:", "#{pane_id}"))
		assert.NoError(t, b.Close(t.Context(), mates[0]), hook)
		assert.ElementsMatch(t, mates[1:], list(t, b))
		assert.NoError(t, b.Release(t.Context()), hook)
		assert.Equal(t, []string{"%0"}, srv.Panes())
		assert.Equal(t, before, srv.options("%0"))
	}
}

func TestAChangeThatFailsIsAnError(t *testing.T) {
	t.Parallel()
	srv := newTestServer(t, 80, 23)
	program, err := exec.LookPath("tmux")
	require.NoError(t, err)
	const onlyLists = `#!/bin/sh
script=$(cat)
case $script in *list-panes*) ;; *) echo 'out of order' >&2; exit 1; esac
printf '%%s\n' "$script" | %q "$@"
`
	srv.WriteFile("broken/tmux", fmt.Sprintf(onlyLists, program))
	working := srv.lead("%0", "crew")
	mate := open(t, working, 1)[0]
	b := tmux.At(append(srv.envIn("%0"), "PATH="+srv.Dir+"/broken:/usr/bin:/bin"), working.Place())

	require.Equal(t, []panes.Pane{mate}, list(t, b))
	assert.ErrorContains(t, b.Focus(t.Context(), mate), "out of order")
	assert.ErrorContains(t, b.Close(t.Context(), mate), "out of order")
	assert.ErrorContains(t, b.Release(t.Context()), "out of order")
}
