package main_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
)

// parrot is a teammate that says who it is, and repeats what is typed to it.
const parrot = `#!/bin/sh
echo "this is $CIURMA_MEMBER"
while read -r line; do echo "$CIURMA_MEMBER heard $line"; done
`

// withoutTmux is a desk whose shell neither is inside tmux nor can find it.
func withoutTmux(t *testing.T) *desk {
	t.Helper()
	d := newDesk(t)
	bin := filepath.Dir(d.WriteFile("bin/parrot", parrot))
	sh, err := exec.LookPath("sh")
	require.NoError(t, err)
	require.NoError(t, os.Symlink(sh, filepath.Join(bin, "sh")))
	require.NoError(t, os.Symlink(testkit.RaceBinary(t), filepath.Join(bin, "ciurma")))
	d.enter("unset TMUX TMUX_PANE; PATH=$PWD/bin; command -v tmux || echo no tmux here")
	d.see(`^no tmux here`)
	return d
}

// inProcess is a team in one terminal: a shell that leads, and the parrot ada.
func inProcess(t *testing.T) *desk {
	t.Helper()
	d := withoutTmux(t)
	d.enter("PS1='lead> ' ciurma start --team shop --agent command")
	d.see(`(?s)in-process.*^lead>`)
	d.Must("spawn", "ada", "--agent", "command", "--", "parrot")
	return d
}

// goTo opens the board over whatever is shown, and goes to a member.
func (d *desk) goTo(place int, name string) {
	d.t.Helper()
	d.press("C-]")
	d.see(`^shop  running`)
	d.choose(place, name)
	d.press("Enter")
}

func (d *desk) awaitTitle(text string) {
	d.t.Helper()
	d.Await("the title to hold "+text, func() bool {
		return strings.Contains(d.Tmux("display", "-p", "-t", d.pane, "#{pane_title}"), text)
	})
}

func TestInProcessTeammateIsViewedAndTypedTo(t *testing.T) {
	t.Parallel()
	d := inProcess(t)
	assert.Len(t, d.Panes(), 1)
	d.press("-l", "echo half")
	d.see(`^lead> echo half`)
	assert.NotRegexp(t, `(?m)^this is ada`, d.Screen(d.pane))

	d.goTo(1, "ada")
	d.see(`^this is ada`)
	d.enter("q x")
	d.see(`^ada heard q x`)
	d.Must("task", "add", "Schema")
	d.awaitTitle("0/1 tasks")

	d.goTo(0, team.Lead)
	d.see(`^lead> echo half`)
	d.enter("-typed; ciurma focus ada")
	d.see(`^ada heard q x`)
	d.goTo(0, team.Lead)
	d.see(`^half-typed$`)
}

func TestInProcessPanelKeepsTheTeamInSight(t *testing.T) {
	t.Parallel()
	d := inProcess(t)
	const panel = `\n─+ Ctrl\+\] board\nada this is ada\z`
	d.see(panel)
	d.enter("i=0; while [ $i -lt 40 ]; do i=$((i+1)); echo line $i; done")
	d.see(`^line 40\nlead>`)
	d.press("-l", "echo half")
	d.see(`^lead> echo half` + panel)

	d.Tmux("resize-window", "-t", d.pane, "-x", "40", "-y", "6")
	d.see(`^lead> echo half\n+ada this is ada ─+ Ctrl\+\] board\z`)
	history := d.Tmux("capture-pane", "-p", "-S", "-", "-t", d.pane)
	assert.Len(t, regexp.MustCompile(`(?m)line \d+$`).FindAllString(history, -1), 40)
	assert.Equal(t, 1, strings.Count(history, "this is ada"))

	d.Must("shutdown", "ada")
	d.see(`^lead> echo half\z`)
}

func TestInProcessTeammateIsRestarted(t *testing.T) {
	t.Parallel()
	d := inProcess(t)
	d.Must("focus", "ada")
	d.see(`^this is ada`)
	before := d.status("ada").PID

	d.Must("restart", "ada")
	assert.NotEqual(t, before, d.status("ada").PID)
	d.Must("focus", "ada")
	d.see(`^this is ada`)
	d.enter("again")
	d.see(`^ada heard again`)

	d.Must("shutdown", "ada")
	d.see(`^lead>`)
}

func TestInProcessTeammatesEndWithTheLeadAndResume(t *testing.T) {
	t.Parallel()
	d := inProcess(t)
	d.Must("send", "ada", "still here")
	d.enter("exit")
	d.see("e to end the team")
	d.press("e")
	d.see(`^desk>\z`)
	d.Await("nothing but the shell to be left", func() bool { return len(d.Leftovers()) == 1 })

	d.enter("PS1='again> ' ciurma resume --team shop")
	d.see(`^again>`)
	d.Await("ada to be back", func() bool { return d.status("ada").State == team.Working })
	assert.Equal(t, 1, d.status("ada").Unread)
	d.goTo(1, "ada")
	d.see(`^this is ada`)
}

func TestInProcessViewedTeammateKeepsItsRow(t *testing.T) {
	t.Parallel()
	d := inProcess(t)
	for _, name := range []string{"w1", "w2", "w3", "w4", "w5"} {
		d.Must("spawn", name, "--agent", "worker")
	}
	d.Must("focus", "w5")
	d.press("C-]")
	d.see(`w3 .*\n +w5 .*\n.* 1 idle agent$`)

	d.Must("stop")
	d.see(`^desk>\z`)
	assert.Equal(t, "0 1", d.Tmux("display", "-p", "-t", d.pane, "#{alternate_on} #{cursor_flag}"), "the board has left the terminal as it was")
}

func TestInProcessCannotDetach(t *testing.T) {
	t.Parallel()
	d := withoutTmux(t)
	d.enter("ciurma start --teammate-mode in-process --detach; echo status $?")
	d.see(`(?s)--detach needs tmux.*^status 2`)
	assert.Equal(t, "[]", d.Must("teams", "--json"))
}

func TestInProcessAStoppedMembersOldPaneIsNotAnothers(t *testing.T) {
	t.Parallel()
	s := newShip(t)
	term := s.startInProcess("exec cat")
	term.read()
	stopAndResume := func() {
		s.Must("stop")
		s.awaitDeath(term.pid)
		term = s.onTerminal("ciurma", "resume", "--teammate-mode", "in-process")
		term.read()
		s.awaitState("bob", team.Working)
	}
	for _, name := range []string{"alice", "bob"} {
		s.Must("spawn", name, "--agent", "command", "--", "cat")
	}
	s.Must("shutdown", "alice")
	stopAndResume()
	s.Must("restart", "alice")
	s.Must("task", "add", "Schema")
	s.Must("task", "claim", "1", "--as", "alice")
	stopAndResume()

	s.awaitState("alice", team.Working)
	s.Must("restart", "bob") // by now, whatever the resume does to its old pane is done
	assert.Equal(t, team.Working, s.member("alice").State)
	assert.Equal(t, "alice", s.taskOwner())
	s.stop()
}
