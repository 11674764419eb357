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
	h.awaitBorder(ann, "working · task 1 · sh: until-file go")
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
			awaitTitle := func(pane, text string) {
				t.Helper()
				s.Await("the title "+text, func() bool { return strings.Contains(app.Session(pane).Name, text) })
			}
			app.NewTab() // the user's, about which nothing is asked
			app.Click(app.First())
			app.Type(app.First(), "cd "+s.Dir+`; printf '\033]0;mine\007'; ciurma start --agent command; echo "ended with $?." >ending`+"\r")
			s.awaitState(team.Lead, team.Working)
			assert.Contains(t, app.Output(app.First()), "the team runs in iTerm2 panes")

			app.Calls()
			s.Must("spawn", "ann", "--agent", "worker")
			assert.LessOrEqual(t, len(app.Calls()), 4, "calls for a spawn")
			ann := s.member("ann").Pane
			assert.Contains(t, s.seats(), `"backendType": "iterm2"`)
			assert.Contains(t, s.seats(), `"tmuxPaneId": "`+app.Session(ann).ID+`"`)
			assert.Equal(t, app.First(), app.Focused())
			s.Must("task", "add", "chore", "--run", "until-file go")
			awaitTitle(ann, "working · task 1 · sh: until-file go")
			s.WriteFile("go", "")
			awaitTitle(app.First(), "1/1 tasks")
			assert.Empty(t, app.Calls(), "calls for changes of state")
			s.Must("focus", "ann")
			assert.Equal(t, ann, app.Focused())

			app.CloseByHand(ann)
			s.Must("spawn", "bob", "--agent", "worker")
			app.Maximize(s.member("bob").Pane)
			s.Must("spawn", "cy", "--agent", "worker")
			require.Error(t, s.Command("ciurma", "spawn", "dud", "--", "/no/such/program").Run())
			s.Must("shutdown", "bob")
			s.awaitState("ann", team.Stopped)
			s.Await("the panes of bob and dud to close", func() bool { return len(app.Sessions()) == 3 })

			cy := s.member("cy").Pane
			app.Maximize(app.First())
			app.Calls()
			s.Must("stop")
			s.awaitFile("ending", "ended with 0.")
			assert.Equal(t, []string{"session close -f -s " + cy}, app.Calls())
			assert.Len(t, app.Sessions(), 2)
			awaitTitle(app.First(), "mine (sh)")
			assert.Zero(t, app.Alerts())
		})
	}
}

func TestATeamInTheStandInITerm2OutlivesItsLeadProcess(t *testing.T) {
	t.Parallel()
	s := newShip(t)
	app := fakeit2.Start(t, fakeit2.Options{Env: s.Env, Flavor: fakeit2.Swift, KeepsPanes: true})
	s.Env = append(s.Env, "CIURMA_IT2="+app.Program())
	users := app.NewTab()
	crash := func() {
		s.signal(s.supervisor(), syscall.SIGKILL)
		s.awaitTeam(team.TeamOrphaned)
	}
	app.Type(app.First(), "cd "+s.Dir+"; ciurma start --agent command; stty sane; echo yes >crashed\r")
	s.awaitState(team.Lead, team.Working)
	s.Must("spawn", "ann", "--agent", "worker")
	ann := s.member("ann").Pane
	crash()
	s.awaitFile("crashed", "yes")

	app.Type(app.First(), "ciurma resume\r")
	s.Await("the lead to be back", func() bool { return s.Command("ciurma", "focus", "ann").Run() == nil })
	assert.Equal(t, ann, app.Focused())
	s.Must("task", "add", "chore", "--run", "until-file never")
	s.Await("ann's title", func() bool { return strings.Contains(app.Session(ann).Name, "ann: working · task 1") })

	app.Maximize(app.First())
	crash()
	s.Must("stop")
	assert.Empty(t, app.Session(ann).ID)
	assert.NotContains(t, strings.Join(app.Calls(), "\n"), users)
}

func TestUnderAControlClientTheLabelsAreTitles(t *testing.T) {
	t.Parallel()
	h := newHelm(t, "200", "50")
	h.onTerminal("tmux", "-CC", "attach").read()
	h.Await("the client", func() bool { return h.Tmux("list-clients") != "" })
	h.Tmux("select-pane", "-t", h.pane, "-T", "mine")
	awaitTitle := func(pane, text string) {
		t.Helper()
		h.Await("the title "+text, func() bool { return strings.HasPrefix(h.format(pane, "#{pane_title}"), text) })
	}
	h.lead("")
	h.Must("spawn", "ann", "--agent", "worker")
	awaitTitle(h.member("ann").Pane, "ann: idle")
	awaitTitle(h.pane, team.Lead)
	assert.Equal(t, "off", h.format(h.pane, "#{pane-border-status}"))

	h.Must("stop")
	awaitTitle(h.pane, "mine")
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
