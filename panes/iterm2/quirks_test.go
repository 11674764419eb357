package iterm2_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
	"ciurma/internal/testkit/fakeit2"
	"ciurma/panes"
	"ciurma/panes/internal/panetest"
	"ciurma/panes/internal/text"
	"ciurma/panes/iterm2"
)

func TestAMarkThatIsNotKeptIsAnError(t *testing.T) {
	t.Parallel()
	m := newMac(t, fakeit2.Options{})
	forgetful := m.world.WriteFile("it2", "#!/bin/sh\n[ $2 = set-var ] || exec "+m.Program()+" \"$@\"\n")
	_, err := iterm2.Here(t.Context(), append(m.env(), "CIURMA_IT2="+forgetful), "crew", "crew")
	assert.ErrorContains(t, err, "did not keep the variable")
}

func TestHiddenPanesAreNotGone(t *testing.T) {
	eachFlavor(t, func(t *testing.T, o fakeit2.Options) {
		m := newMac(t, o)
		b := m.crew()
		ada := panetest.Open(t, b, "ada")
		m.Maximize(ada.Pane.ID)
		bob := panetest.Open(t, b, "bob")
		assert.Equal(t, ada.Pane.ID, m.Focused())

		m.Maximize(m.First())
		panetest.AwaitList(t, b, ada, bob)
		other := iterm2.At(m.env(), b.Place())
		other.Adopt([]panes.Pane{ada.Pane, bob.Pane})
		require.NoError(t, other.Release(t.Context()))
		assert.Len(t, m.Sessions(), 1)
		assert.False(t, ada.Running() || bob.Running(), "a program runs on while its close can be undone")
	})
}

func TestASpawnLeavesTheKeyboardWhereItWas(t *testing.T) {
	eachFlavor(t, func(t *testing.T, o fakeit2.Options) {
		o.Cols, o.Rows = 80, 24
		m := newMac(t, o)
		b := m.crew()
		for i, user := range []string{m.NewWindow(), m.NewTab(), m.First(), m.NewTab()} { // the third and fourth go to a further tab
			m.Click(user)
			panetest.Open(t, b, fmt.Sprint("mate-", i))
			assert.Equal(t, user, m.Focused(), "spawn %d", i)
		}
	})
}

func TestCallBudgets(t *testing.T) {
	eachFlavor(t, func(t *testing.T, o fakeit2.Options) {
		o.Cols, o.Rows = 80, 24
		m := newMac(t, o)
		others := []string{m.NewTab(), m.NewWindow()}
		m.Click(m.First())
		b := m.crew()
		b.Adopt(nil)
		spend := func(budget int, what string) {
			t.Helper()
			calls := m.Calls()
			assert.LessOrEqual(t, len(calls), budget, "%s: %q", what, calls)
			for _, id := range others {
				assert.NotContains(t, strings.Join(calls, "\n"), id, what)
			}
		}
		spend(4, "the start")
		for i := range 5 { // the third goes to a further tab
			panetest.Open(t, b, fmt.Sprint("mate-", i))
			spend(4, "a spawn")
		}
		require.NoError(t, b.Release(t.Context()))
		spend(5, "the release")
		assert.Len(t, m.Sessions(), 3)
	})
}

func TestAnAdoptedPaneNeedsTheMark(t *testing.T) {
	t.Parallel()
	m := newMac(t, fakeit2.Options{})
	b, users := m.crew(), m.NewTab()
	b.Adopt([]panes.Pane{{ID: users, Name: "ada"}, {ID: "%1"}})
	require.NoError(t, b.Release(t.Context()))
	assert.Len(t, m.Sessions(), 2)
}

func TestOnlyAStoredTeammateThatRunsThereStandsInForTheMark(t *testing.T) {
	t.Parallel()
	m := newMac(t, fakeit2.Options{})
	crashed, unstored, underTmux := m.crew(), m.NewTab(), m.NewTab()
	ada := panetest.Open(t, crashed, "ada").Pane
	b := iterm2.At(m.env(), crashed.Place())
	b.Adopt([]panes.Pane{{ID: m.First(), Name: "team-lead"}, ada, {ID: underTmux, Name: "bob"}},
		m.EnvIn(m.First()), m.EnvIn(ada.ID), m.EnvIn(unstored), append(m.EnvIn(underTmux), "TMUX=/its/socket,1,0"))
	m.Calls()

	require.NoError(t, b.Release(t.Context()))
	assert.Len(t, m.Calls(), 3, "one for each stored pane")
	assert.Empty(t, m.Session(ada.ID).ID)
	assert.Len(t, m.Sessions(), 3)
}

func TestASpawnNeedsNoAnswerFromTheTerminal(t *testing.T) {
	t.Parallel()
	b := newMac(t, fakeit2.Options{NoStatus: true}).crew()
	panetest.AwaitList(t, b, panetest.Open(t, b, "ada"))
}

func TestASpentCookieFailsNoCall(t *testing.T) {
	eachFlavor(t, func(t *testing.T, o fakeit2.Options) {
		m := newMac(t, o)
		m.world.Setenv("ITERM2_COOKIE", "single-use")
		require.NoError(t, iterm2.Probe(t.Context(), m.env()))
		b := m.crew()
		panetest.AwaitList(t, b, panetest.Open(t, b, "ada"))
	})
}

func TestADefaultProfileThatIsNoLocalShell(t *testing.T) {
	t.Parallel()
	for program, script := range map[string]string{"ssh": "exec cat", "tmux": "TMUX=/its/socket,1,0 exec /bin/sh"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			w := testkit.NewWorld(t)
			app := fakeit2.Start(t, fakeit2.Options{Env: append(slices.Clone(w.Env), "SHELL="+w.WriteFile(program, "#!/bin/sh\n"+script+"\n"))})
			m := mac{app, w, t}
			_, err := m.crew().Open(t.Context(), panetest.NewProgram(t, "ada").Spec)
			require.ErrorContains(t, err, "default profile, which runs "+program)
			assert.Len(t, m.Sessions(), 1)
			assert.Zero(t, m.Alerts())
		})
	}
}

// The first release wrote marks of three parts, which only the Python it2 stored.
func TestATeamOfTheFirstReleaseIsFoundAndStopped(t *testing.T) {
	t.Parallel()
	m := newMac(t, fakeit2.Options{KeepsPanes: true})
	ada := m.NewTab()
	m.Type(ada, "echo $$ >ada.new; mv ada.new ada.pid; exec cat\r")
	var pid int
	m.world.Await("ada to run", func() bool {
		data, _ := os.ReadFile(filepath.Join(m.world.Home, "ada.pid"))
		_, err := fmt.Sscan(string(data), &pid)
		return err == nil
	})
	m.entitle(m.First(), "team-lead  1/2 tasks")
	for id, mark := range map[string]string{m.First(): "lead:Default+%28ciurma%29:0", ada: fmt.Sprint("teammate:ada:", pid)} {
		require.NoError(t, exec.Command(m.Program(), "session", "set-var", "-s", id, "user.ciurma_"+text.Key("crew"), mark).Run())
	}

	b := iterm2.At(m.env(), panes.Place{Backend: "iterm2", Team: "crew", Tag: "crew", Lead: m.First()})
	listed, err := b.List(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []panes.Pane{{ID: ada, Name: "ada"}}, listed)
	require.NoError(t, b.Release(t.Context()))
	assert.Len(t, m.Sessions(), 1)
	assert.ErrorIs(t, syscall.Kill(pid, 0), syscall.ESRCH)
	assert.Equal(t, "Default (sh)", m.Session(m.First()).Name)
}
