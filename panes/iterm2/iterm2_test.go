package iterm2_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
	"ciurma/internal/testkit/fakeit2"
	"ciurma/panes"
	"ciurma/panes/internal/panetest"
	"ciurma/panes/iterm2"
)

// A mac is a world with a stand-in iTerm2.
type mac struct {
	*fakeit2.App
	world *testkit.World
	t     *testing.T
}

// newMac gives each session a shell that first runs the commands in rc.
func newMac(t *testing.T, o fakeit2.Options, rc ...string) mac {
	t.Helper()
	w := testkit.NewWorld(t)
	w.Setenv("ENV", w.WriteFile("rc", strings.Join(rc, "\n")+"\n"))
	o.Env = w.Env
	return mac{fakeit2.Start(t, o), w, t}
}

func (m mac) env() []string { return slices.Concat(m.world.Env, m.Env()) }

func (m mac) lead(id, team string) *iterm2.Backend {
	m.t.Helper()
	b, err := iterm2.Here(m.t.Context(), slices.Concat(m.world.Env, m.EnvIn(id)), team, team)
	require.NoError(m.t, err)
	return b
}

func (m mac) crew() *iterm2.Backend { return m.lead(m.First(), "crew") }

// entitle has a session's shell set a title, as many prompts do.
func (m mac) entitle(id, title string) {
	m.t.Helper()
	m.Type(id, `printf '\033]0;`+title+`\007'`+"\r")
	m.world.Await("the title", func() bool { return strings.HasPrefix(m.Session(id).Name, title) })
}

func eachFlavor(t *testing.T, test func(*testing.T, fakeit2.Options)) {
	t.Parallel()
	for _, flavor := range []fakeit2.Flavor{fakeit2.Python, fakeit2.Swift} {
		t.Run(string(flavor), func(t *testing.T) {
			t.Parallel()
			test(t, fakeit2.Options{Flavor: flavor})
		})
	}
}

func TestContract(t *testing.T) {
	eachFlavor(t, func(t *testing.T, o fakeit2.Options) {
		panetest.Run(t, func(t *testing.T) panetest.Fixture {
			m := newMac(t, o)
			m.entitle(m.First(), "Default")
			return panetest.Fixture{
				Backend:   m.crew(),
				At:        func(p panes.Place) panes.Backend { return iterm2.At(m.env(), p) },
				Neighbour: func() panes.Backend { return m.lead(m.NewTab(), "other") },
				Focused:   m.Focused,
				Label:     func(p panes.Pane) string { return m.Session(p.ID).Name },
			}
		})
	})
}

func TestInside(t *testing.T) {
	const id = "0A1B2C3D-0000-4000-8000-00000000ABCD"
	for env, want := range map[string]bool{
		"ITERM_SESSION_ID=w0t0p0:" + id:                         true,
		"TERM_PROGRAM=iTerm.app ITERM_SESSION_ID=w1t2p3." + id:  true,
		"TERM_PROGRAM=vscode ITERM_SESSION_ID=w0t0p0:" + id:     false,
		"TMUX=/tmp/socket,1,0 ITERM_SESSION_ID=w0t0p0:" + id:    false,
		"TERM_PROGRAM=iTerm.app ITERM_SESSION_ID=w0t0p0:active": false,
		"TERM_PROGRAM=iTerm.app":                                false,
	} {
		assert.Equal(t, want, iterm2.Inside(strings.Fields(env)), env)
	}
	_, err := iterm2.Here(t.Context(), nil, "crew", "tag")
	assert.ErrorContains(t, err, "not inside iTerm2")
}

func TestProbe(t *testing.T) {
	eachFlavor(t, func(t *testing.T, o fakeit2.Options) {
		m := newMac(t, o)
		require.NoError(t, iterm2.Probe(t.Context(), m.env()))
		require.NoError(t, iterm2.Probe(t.Context(), []string{"PATH=" + filepath.Dir(m.Program())}))

		err := iterm2.Probe(t.Context(), m.world.Env)
		require.ErrorContains(t, err, "uv tool install it2")
		require.ErrorContains(t, err, "Enable Python API")

		other := m.world.WriteFile("it2", "#!/bin/sh\necho hello\n")
		require.ErrorContains(t, iterm2.Probe(t.Context(), []string{"CIURMA_IT2=" + other}), "printed no list of sessions")

		m.SetFault(fakeit2.APIDisabled)
		require.ErrorContains(t, iterm2.Probe(t.Context(), m.env()), "Enable Python API")
	})
}

func TestATerminalThatCannotBeAskedIsAnError(t *testing.T) {
	eachFlavor(t, func(t *testing.T, o fakeit2.Options) {
		m := newMac(t, o)
		b := m.crew()
		ada := panetest.Open(t, b, "ada")

		m.SetFault(fakeit2.APIDisabled)
		_, err := b.List(t.Context())
		require.Error(t, err)
		require.Error(t, b.Label(t.Context(), []panes.Label{{Pane: ada.Pane}}))
		require.Error(t, b.Close(t.Context(), ada.Pane))
		require.Error(t, b.Release(t.Context()))

		m.SetFault(fakeit2.Silent)
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		_, err = b.List(ctx)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.NotContains(t, err.Error(), "Python API")
	})
}

func TestAPaneThatWentUnseenIsNoError(t *testing.T) {
	eachFlavor(t, func(t *testing.T, o fakeit2.Options) {
		m := newMac(t, o)
		b := m.crew()
		ada := panetest.Open(t, b, "ada")
		m.CloseByHand(ada.Pane.ID)
		assert.NoError(t, iterm2.At(m.env(), b.Place()).Close(t.Context(), ada.Pane))
	})
}

func TestFurtherTabsWhenItGetsTight(t *testing.T) {
	t.Parallel()
	m := newMac(t, fakeit2.Options{Cols: 80, Rows: 24})
	b := m.crew()
	for i := range 7 {
		panetest.Open(t, b, fmt.Sprint("mate-", i))
	}
	perTab := map[string]int{}
	for _, s := range m.Sessions() {
		perTab[s.Tab]++
		assert.True(t, s.Cols >= 39 && s.Rows >= 10, "%s is %dx%d", s.Name, s.Cols, s.Rows)
	}
	assert.Equal(t, map[string]int{"1": 3, "2": 4, "3": 1}, perTab)
	assert.Equal(t, m.First(), m.Focused())
}

func TestASplitThatFails(t *testing.T) {
	eachFlavor(t, func(t *testing.T, o fakeit2.Options) {
		m := newMac(t, o)
		b := m.crew()
		m.SetFault(fakeit2.FailsAfterSplit)
		assert.Equal(t, "1", m.Session(panetest.Open(t, b, "ada").Pane.ID).Tab)
		m.SetFault(fakeit2.CannotSplit)
		assert.Equal(t, "2", m.Session(panetest.Open(t, b, "bob").Pane.ID).Tab)
		assert.Len(t, m.Sessions(), 3)
	})
}

func TestTypingAgainIsHarmless(t *testing.T) {
	t.Parallel()
	for name, rc := range map[string]string{
		"the shell eats the first line":     "read -r answer",
		"the shell starts after the second": `until [ -e "$HOME/ready" ]; do sleep 0.05; done`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMac(t, fakeit2.Options{}, rc)
			var wg sync.WaitGroup
			defer wg.Wait()
			wg.Go(m.readyAfterTwoLines)
			ada := panetest.Open(t, m.crew(), "ada")
			m.Type(ada.Pane.ID, "hello\r")
			m.world.Await("ada to read a line", func() bool { return ada.Typed() != "" })
			assert.Equal(t, "hello\n", ada.Typed())
		})
	}
}

// readyAfterTwoLines creates ~/ready once the newest session has echoed the launch line twice.
func (m mac) readyAfterTwoLines() {
	assert.Eventually(m.t, func() bool {
		all := m.Sessions()
		return strings.Count(m.Output(all[len(all)-1].ID), "exec /bin/sh") >= 2
	}, testkit.Timeout, 10*time.Millisecond)
	assert.NoError(m.t, os.WriteFile(m.world.Home+"/ready", nil, 0o600))
}

func TestAFailedOpenLeavesNothing(t *testing.T) {
	t.Parallel()
	m := newMac(t, fakeit2.Options{})
	b := m.crew()
	_, err := b.Open(t.Context(), panes.Spec{Name: "ada", Argv: []string{"/no/such/program", "x"}, Started: make(chan struct{})})
	require.ErrorContains(t, err, "exited before it was heard from")

	ctx, cancel := context.WithCancel(t.Context())
	mute := panetest.NewProgram(t, "mute")
	spec := mute.Spec
	spec.Started = make(chan struct{})
	go func() { <-mute.Spec.Started; cancel() }()
	_, err = b.Open(ctx, spec)
	require.ErrorIs(t, err, context.Canceled)

	panetest.AwaitList(t, b)
	assert.Len(t, m.Sessions(), 1)
	left, err := os.ReadDir(m.world.Getenv("TMPDIR"))
	require.NoError(t, err)
	assert.Empty(t, left)
	assert.Zero(t, m.Alerts())
}

func TestTheLeadsNameComesBackAfterAResume(t *testing.T) {
	t.Parallel()
	m := newMac(t, fakeit2.Options{})
	crashed := m.crew()
	ada := panetest.Open(t, crashed, "ada")
	m.entitle(m.First(), "Default")
	require.NoError(t, crashed.Label(t.Context(), []panes.Label{{Pane: panes.Pane{ID: m.First(), Name: "-lead"}, Text: `\(tab.title)`}}))
	require.Equal(t, `-lead  \ (tab.title) (sh)`, m.Session(m.First()).Name)

	resumed := m.crew()
	panetest.AwaitList(t, resumed, ada)
	fromAda := iterm2.At(slices.Concat(m.world.Env, m.EnvIn(ada.Pane.ID)), resumed.Place())
	require.NoError(t, fromAda.Release(t.Context()))
	assert.Equal(t, "Default (sh)", m.Session(m.First()).Name)
	panetest.AwaitList(t, resumed)
}
