package main_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit/fakeit2"
)

// shopInPanes starts a detached team: a shell that leads, and the shell ada in a pane beside it.
func shopInPanes(t *testing.T) *desk {
	t.Helper()
	d := newDesk(t)
	d.Must("start", "--detach", "--team", "shop", "--agent", "command")
	d.Must("spawn", "ada", "--agent", "command", "--", "env", "PS1=ada> ", "sh")
	d.AwaitScreen(d.status("ada").Pane, "ada>")
	d.Must("focus", "ada")
	return d
}

func (d *desk) awaitFocus(name string) {
	d.t.Helper()
	pane := d.status(name).Pane
	d.Await(name+" to have the focus", func() bool { return d.Tmux("display", "-p", "-t", pane, "#{pane_active}") == "1" })
}

// click sends what a terminal does for a click on the first line that matches.
func (d *desk) click(pattern string) {
	d.t.Helper()
	y := slices.IndexFunc(strings.Split(d.Tmux("capture-pane", "-p", "-t", d.pane), "\n"), regexp.MustCompile(pattern).MatchString)
	d.press("-l", fmt.Sprintf("\x1b[<0;9;%[1]dM\x1b[<0;9;%[1]dm", y+1))
}

func TestBoardKeyCoversTheWindowFromAnyPane(t *testing.T) {
	t.Parallel()
	d := shopInPanes(t)
	d.Tmux("set", "-t", "ciurma-shop", "mouse", "off") // as it is in a stock session
	d.enter("TMUX= tmux attach -t ciurma-shop")
	d.see(`│ada>`)
	d.press("-l", "echo half")
	d.see(`│ada> echo half`)
	const wholeWidth = `shop  running {40,}tokens unknown`

	d.press("C-]")
	d.see(wholeWidth)
	d.confirm("p")
	d.see(`shop  paused`)
	d.confirm("p") // which only the user may
	d.see(wholeWidth)
	d.press("C-]")
	d.see(`│ada> echo half`)
	d.enter("-typed")
	d.see(`│half-typed$`)

	d.press("C-]")
	d.see(wholeWidth)
	d.click(`team-lead +command`)
	d.see(`▶ +team-lead`)
	d.press("Enter")
	d.awaitFocus(team.Lead)
	d.see(`│half-typed$`)
	d.press("C-]")
	d.see(wholeWidth)

	d.Must("stop", "--team", "shop")
	d.see(`^desk>$`)
	d.Await("nothing but the shell to be left", func() bool { return len(d.Leftovers()) == 1 })
}

// This terminal answers no query, so the closing board goes on reading for its full half second.
func TestWhatIsTypedAsTheBoardClosesReachesTheLead(t *testing.T) {
	t.Parallel()
	s := newShip(t)
	term := s.startInProcess(`read -r line; echo "heard $line"; sleep 600`)
	term.read()
	typeThenSee := func(keys, output string) {
		_, err := term.pty.WriteString(keys)
		require.NoError(t, err)
		s.Await(strconv.Quote(output), func() bool { return strings.Contains(term.raw(), output) })
	}
	typeThenSee("\x1d", "Members")
	typeThenSee("q", ansi.ResetModeAltScreenSaveCursor)
	typeThenSee("at once\r", "heard at once")
}

// With no client that draws popups, as under tmux -CC, the board is on the lead's terminal.
func TestBoardKeyWithNoPopupLeadsThereAndBack(t *testing.T) {
	t.Parallel()
	d := shopInPanes(t)
	ada := d.status("ada").Pane
	d.pane = d.status(team.Lead).Pane

	d.Tmux("send-keys", "-t", ada, "C-]")
	d.see(`^shop  running`)
	d.awaitFocus(team.Lead)
	d.press("q")
	d.awaitFocus("ada")
	assert.NotContains(t, d.Screen(ada), "^]")
}

func TestBoardKeyInTheStandInITerm2LeadsThereAndBack(t *testing.T) {
	t.Parallel()
	s := newShip(t)
	app := fakeit2.Start(t, fakeit2.Options{Env: s.Env})
	lead := app.First()
	// press types in one pane, and waits for news in another and for that to have the focus.
	press := func(pane, keys, there, news string) {
		t.Helper()
		old := strings.Count(app.Output(there), news)
		app.Type(pane, keys)
		s.Await(news+" in the pane with the focus", func() bool { return app.Focused() == there && strings.Count(app.Output(there), news) > old })
	}
	app.Type(lead, "cd "+s.Dir+"; ciurma start --agent command\r")
	s.awaitState(team.Lead, team.Working)
	s.Must("spawn", "ann", "--agent", "command", "--", "cat")
	ann := s.member("ann").Pane
	app.Click(ann)
	press(ann, "half", ann, "half")

	press(ann, "\x1d", lead, "Members")
	press(lead, "p", lead, "yes")
	app.Type(lead, "\r")
	s.awaitTeam(team.TeamPaused)
	app.Type(lead, "\x1d")
	s.Await("the focus to come back", func() bool { return app.Focused() == ann })
	press(ann, "-typed\r", ann, "half-typed\r\nhalf-typed")
	s.Must("stop")
}
