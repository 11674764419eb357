package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit/fakeit2"
)

// options returns tmux's options at every scope that the person's pane has, and its layout.
func (h *helm) options() (all string) {
	for _, scope := range []string{"-s", "-g", "-gw", "-q", "-w", "-p"} {
		all += h.Tmux("show-options", scope, "-t", h.pane) + "\n"
	}
	return all + h.Tmux("list-windows", "-a", "-F", "#{window_layout}")
}

func (s *ship) awaitBorder(pane, text string) {
	s.t.Helper()
	s.Await("the border of "+pane+" to say "+text, func() bool { return strings.Contains(s.format(pane, "#{E:pane-border-format}"), text) })
}

func TestBordersAreLiveAndTheWindowIsGivenBack(t *testing.T) {
	t.Parallel()
	h := newHelm(t, "200", "50")
	h.Tmux("set-option", "-w", "-t", h.pane, "pane-border-format", "my own #{pane_index}")
	before := h.options()
	h.lead("")
	assert.Contains(t, h.Screen(h.pane), "the team runs in tmux panes")
	h.Must("spawn", "ann", "--agent", "worker")
	h.Must("spawn", "bob", "--", "sh", "-c", `printf '\033]2;a title of my own\007'; sleep 600`)
	ann, bob := h.member("ann").Pane, h.member("bob").Pane
	assert.Equal(t, "1", h.format(h.pane, "#{pane_active}"), "a spawn leaves the focus alone")

	h.awaitBorder(ann, "idle")
	h.Must("task", "add", "toil", "--run", "until-file go")
	h.awaitBorder(ann, "working · task 1")
	h.Must("send", "bob", "hello")
	h.awaitBorder(bob, "1 unread")
	h.awaitBorder(bob, " bob ")
	h.WriteFile("go", "")
	h.awaitBorder(h.pane, "1/1 tasks")

	h.Must("focus", "bob")
	assert.Equal(t, "1", h.format(bob, "#{pane_active}"))

	h.Must("stop")
	h.awaitEnding(0)
	assert.Equal(t, before, h.options())
}

func TestOrphansEndThemselvesAndGiveTheWindowBack(t *testing.T) {
	t.Parallel()
	h := newHelm(t, "200", "50")
	h.WriteFile(h.team.Root+"/ciurma.json", `{"orphanGrace": "500ms"}`)
	before := h.options()
	h.lead("")
	h.Must("task", "add", "toil", "--run", "until-file never")
	h.Must("spawn", "ann", "--agent", "worker")
	h.Must("spawn", "bob", "--", "sh", "-c", "trap '' HUP; sleep 600")
	h.awaitState("ann", team.Working)

	h.signal(h.supervisor(), syscall.SIGKILL)

	h.awaitTeam(team.TeamEnded)
	h.Await("only the person's shell to be left", func() bool { return len(h.Leftovers()) == 1 })
	assert.Equal(t, before, h.options())
	assert.Equal(t, "ann", h.taskOwner())
}

func TestTwentyTeammatesFitInASmallTerminal(t *testing.T) {
	t.Parallel()
	h := newHelm(t, "80", "24")
	h.lead("")
	h.run("for i in $(seq 20); do ciurma spawn m$i -- sleep 600 >/dev/null & done; wait; echo all up >spawned")
	h.awaitFile("spawned", "all up")

	require.Len(t, h.Panes(), 21)
	for i := 1; i <= 20; i++ {
		m := h.member(fmt.Sprint("m", i))
		require.Equal(t, team.Working, m.State, m.Name)
		var cols, rows int
		_, err := fmt.Sscan(h.format(m.Pane, "#{pane_width} #{pane_height}"), &cols, &rows)
		require.NoError(t, err)
		assert.True(t, cols >= 39 && rows >= 10, "%s has %dx%d", m.Name, cols, rows)
	}
	assert.Equal(t, "1 1", h.format(h.pane, "#{window_active} #{pane_active}"))

	h.Must("stop")
	assert.Equal(t, []string{h.pane}, h.Panes())
}

func TestTwoTeamsShareAServer(t *testing.T) {
	t.Parallel()
	s := launchedShip(t)
	s.Must("start", "--detach", "--team", "other", "--agent", "command")
	s.Must("spawn", "ann", "--agent", "worker")
	s.Must("spawn", "ann", "--agent", "worker", "--team", "other")
	ann := s.member("ann")

	s.Must("stop", "--team", "other")

	s.awaitPanes(2)
	assert.Equal(t, ann, s.member("ann"))
	s.Must("send", "ann", "still there?", "--wait")
	s.stop()
}

// seats returns config.json, which has each teammate's pane and backend.
func (s *ship) seats() string {
	s.t.Helper()
	config, err := os.ReadFile(filepath.Join(filepath.Dir(s.team.InboxDir()), "config.json"))
	require.NoError(s.t, err)
	return string(config)
}

func TestATeamLivesItsWholeLifeInTheStandInITerm2(t *testing.T) {
	t.Parallel()
	for _, flavor := range []fakeit2.Flavor{fakeit2.Python, fakeit2.Swift} {
		t.Run(string(flavor), func(t *testing.T) {
			t.Parallel()
			s := newShip(t)
			app := fakeit2.Start(t, fakeit2.Options{Env: s.Env, Flavor: flavor})
			app.Type(app.First(), "cd "+s.Dir+`; ciurma start --agent command; echo "ended with $?." >ending`+"\r")
			s.awaitState(team.Lead, team.Working)
			assert.Contains(t, app.Output(app.First()), "the team runs in iTerm2 panes")

			s.Must("spawn", "ann", "--agent", "worker")
			ann := s.member("ann").Pane
			assert.Contains(t, s.seats(), `"backendType": "iterm2"`)
			assert.Contains(t, s.seats(), `"tmuxPaneId": "`+app.Session(ann).ID+`"`)
			assert.Equal(t, app.First(), app.Focused())
			s.Must("task", "add", "chore", "--run", "true")
			s.Must("wait")
			s.Must("focus", "ann")
			assert.Equal(t, ann, app.Focused())

			app.CloseByHand(ann)
			s.awaitState("ann", team.Stopped)
			s.Must("spawn", "bob", "--agent", "worker")
			s.Must("spawn", "cy", "--agent", "worker")
			s.Must("shutdown", "bob")
			s.Await("the pane of bob to close", func() bool { return len(app.Sessions()) == 2 })

			s.Must("stop")
			s.awaitFile("ending", "ended with 0.")
			s.Await("the last pane to close", func() bool { return len(app.Sessions()) == 1 })
			assert.Zero(t, app.Dialogs())
		})
	}
}

func TestInITerm2WithoutIt2ThePersonIsAskedOnce(t *testing.T) {
	t.Parallel()
	const question = "Use tmux whenever it2 does not answer?"
	h := newHelm(t, "200", "50")
	h.run("unset TMUX TMUX_PANE; export TERM_PROGRAM=iTerm.app ITERM_SESSION_ID=w0t0p0:0F5C3A52-7C0B-4B55-9B7E-2D1A6C1E8F00")
	start := func(round int, flags string) {
		h.run(fmt.Sprintf(`printf '\033[H\033[2Jround %%d\n' %d; ciurma start --agent command %s -- true; echo "ended with $?."`, round, flags))
		h.AwaitScreen(h.pane, fmt.Sprint("round ", round))
	}

	start(1, "--teammate-mode iterm2")
	h.awaitEnding(1)
	assert.Contains(t, h.Screen(h.pane), "Enable Python API")

	start(2, "")
	h.AwaitScreen(h.pane, question)
	h.run("n")
	h.awaitEnding(1)

	start(3, "--teammate-mode tmux")
	h.AwaitScreen(h.pane, question)
	h.run("y")
	h.awaitEnding(0)

	start(4, "")
	h.awaitEnding(0)
	assert.NotContains(t, h.Screen(h.pane), question)
}
