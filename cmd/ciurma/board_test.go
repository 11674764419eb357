package main_test

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
)

// A desk is a person's terminal of 80x24, with a shell in it.
type desk struct {
	*testkit.World
	t    *testing.T
	pane string
}

func newDesk(t *testing.T) *desk {
	t.Helper()
	d := &desk{World: testkit.NewWorld(t), t: t}
	d.InstallCiurma()
	d.pane = d.Tmux("new-session", "-d", "-s", "desk", "-x", "80", "-y", "24", "-P", "-F", "#{pane_id}", "PS1='desk> ' exec sh")
	d.see("desk>")
	return d
}

// press sends keys by their names in tmux.
func (d *desk) press(keys ...string) {
	d.t.Helper()
	d.Tmux(append([]string{"send-keys", "-t", d.pane}, keys...)...)
}

func (d *desk) enter(line string) {
	d.t.Helper()
	d.press("-l", "--", line)
	d.press("Enter")
}

// see waits for the screen to match a regular expression.
func (d *desk) see(pattern string) {
	d.t.Helper()
	re := regexp.MustCompile("(?m)" + pattern)
	d.Await("the screen to match "+pattern, func() bool { return re.MatchString(d.Tmux("capture-pane", "-p", "-t", d.pane)) })
}

// choose selects a row of the board by its place from the top.
func (d *desk) choose(place int, name string) {
	d.t.Helper()
	d.press("Home")
	for range place {
		d.press("Down")
	}
	d.see(`^▶ +` + name + ` `)
}

// confirm presses a key that asks first, and agrees.
func (d *desk) confirm(key string) {
	d.t.Helper()
	d.press(key)
	d.see("enter yes")
	d.press("Enter")
}

func (d *desk) status(name string) team.MemberStatus {
	d.t.Helper()
	var status team.Status
	require.NoError(d.t, json.Unmarshal([]byte(d.Must("status", "--team", "shop", "--json")), &status))
	for _, m := range status.Members {
		if m.Name == name {
			return m
		}
	}
	return team.MemberStatus{}
}

// boardOfShop starts a detached team and shows its board.
func boardOfShop(t *testing.T) *desk {
	t.Helper()
	d := newDesk(t)
	d.Must("start", "--detach", "--team", "shop", "--agent", "command")
	d.enter("ciurma board")
	d.see(`^shop  running +tokens unknown`)
	return d
}

func TestBoardFollowsAndSteersMembers(t *testing.T) {
	t.Parallel()
	d := boardOfShop(t)
	d.Must("spawn", "ada", "--agent", "worker")
	d.Must("spawn", "bob", "--agent", "command", "--", "cat")
	d.Must("task", "add", "Wait for ever", "--run", "sleep 600")
	d.see(`ada +worker +working .* #1 .*\n +bob +command +working`)

	d.choose(2, "bob")
	d.press("m")
	d.enter("quick: fix the x axis")
	d.see(`bob +command +working +\w+ +1 `)
	assert.Contains(t, d.Must("inbox", "--as", "bob"), "quick: fix the x axis")
	d.see(`user → bob: quick: fix the x axis`)

	d.press("Enter")
	d.see("bob has the focus")
	assert.Equal(t, "1", d.Tmux("display", "-p", "-t", d.status("bob").Pane, "#{pane_active}"))

	d.confirm("x")
	d.see(`bob +command +stopped`)
	d.choose(1, "ada")
	d.press("i")
	d.see(`ada +worker +idle`)
	d.choose(0, "team-lead")
	d.confirm("x")
	d.see("the lead goes only with the team")

	d.press("q")
	d.see(`^desk> ciurma board\ndesk>`)
}

func TestBoardMendsStuckTasks(t *testing.T) {
	t.Parallel()
	d := boardOfShop(t)
	d.Must("spawn", "ada", "--agent", "command", "--", "cat")
	d.Must("task", "add", "Schema")
	d.Must("task", "add", "API", "--after", "1")
	d.Must("task", "claim", "1", "--as", "ada")
	d.press("C-t")
	d.see(`1 +in progress +ada +Schema +blocks 2\n +2 +blocked +- +API +blocked by 1`)

	d.choose(0, "1")
	d.confirm("r")
	d.see(`1 +ready +- +Schema`)
	d.press("a")
	d.enter("nobody")
	d.see(`no member.*nobody|nobody.*member`)
	d.press("a")
	d.enter("ada")
	d.see(`1 +ready +ada +Schema`)
	d.confirm("c")
	d.see(`(?s)1/2 tasks done.*2 +ready`)
}

func TestBoardTellsWhatBecomesOfTheTeam(t *testing.T) {
	t.Parallel()
	d := boardOfShop(t)
	d.Must("spawn", "ada", "--agent", "worker")
	d.confirm("p")
	d.see(`^shop  paused`)
	d.confirm("p")
	d.see(`^shop  running`)

	leadProcess, err := strconv.Atoi(d.Tmux("display", "-p", "-t", d.status(team.Lead).Pane, "#{pane_pid}"))
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(leadProcess, syscall.SIGKILL))
	d.see(`(?s)^shop  orphaned.*Waiting requests are unknown`)

	d.Must("stop", "--team", "shop")
	d.see(`(?s)^shop  ended.*ada +worker +stopped`)
}

func TestBoardKnowsLittleOfAnotherProgramsTeam(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.WriteFile(d.Home+"/.claude/teams/theirs/config.json", `{"name": "theirs", "members": [{"name": "team-lead"}, {"name": "ada"}]}`)
	d.enter("ciurma board --team theirs")
	d.see(`(?s)^theirs  external.*Waiting requests are unknown.*ada .*unknown`)
	d.choose(1, "ada")
	d.press("i")
	d.see(`(?s)Tasks.*another program`)
}

func TestBoardShowsAWorktree(t *testing.T) {
	t.Parallel()
	d := boardOfShop(t)
	require.NoError(t, d.Command("sh", "-c", "git init -q && git commit -q --allow-empty -m one").Run())
	d.Must("spawn", "ada", "--worktree", "--agent", "command", "--", "sh", "-c",
		"git commit -q --allow-empty -m two && touch a b && ciurma send team-lead done && cat")
	d.see(`ada +command +working .* ↑1 ±2`)
}

func TestBoardKeyLeavesTheLeadsDraftAlone(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.enter("PS1='lead> ' ciurma start --team shop --agent command")
	d.see(`^lead>`)
	d.press("-l", "echo half")
	d.see(`^lead> echo half`)

	for _, leave := range [][]string{{"C-]"}, {"q"}, {"Down", "Enter"}} {
		d.press("C-]")
		d.see(`(?s)^shop  running.*ctrl\+\] back`)
		d.press(leave...)
		d.see(`^lead> echo half$`)
	}
	d.enter("-typed")
	d.see(`^half-typed$`)
}

func TestWaitDrawsABarOnATerminal(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.Must("start", "--detach", "--team", "shop", "--agent", "command")
	d.Must("task", "add", "Schema")
	d.Must("task", "add", "API")
	d.enter("ciurma wait; echo status $?")
	d.see(`^─+ 0/2 tasks done`)
	d.Must("task", "done", "1")
	d.see(`^█+─+ 1/2 tasks done`)
	d.Must("task", "done", "2")
	d.see(`^█+ 2/2 tasks done\nstatus 0`)
	assert.Equal(t, 1, strings.Count(d.Screen(d.pane), "tasks done"), "it is redrawn in place")
}
