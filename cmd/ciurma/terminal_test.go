package main_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
)

// A helm is the person's shell, in a pane of a tmux session of their own.
type helm struct {
	*ship
	pane string
}

func newHelm(t *testing.T, cols, rows string) *helm {
	t.Helper()
	h := &helm{ship: newShip(t)}
	h.pane = h.Tmux("new-session", "-d", "-s", "mine", "-x", cols, "-y", rows, "-P", "-F", "#{pane_id}", "PS1='helm> ' exec sh")
	h.AwaitScreen(h.pane, "helm>")
	return h
}

// run types a line into the person's pane.
func (h *helm) run(line string) {
	h.t.Helper()
	h.Tmux("send-keys", "-t", h.pane, "-l", line, ";", "send-keys", "-t", h.pane, "Enter")
}

// lead starts the team, and has the shell say how that ended.
func (h *helm) lead(flags string) {
	h.t.Helper()
	h.run(`ciurma start --agent command ` + flags + `; echo "ended with $?."`)
	h.awaitState(team.Lead, team.Working)
}

func (h *helm) awaitEnding(code int) {
	h.t.Helper()
	h.AwaitScreen(h.pane, fmt.Sprintf("ended with %d.", code))
}

// eachSeat runs a script as the lead, behind its console, and as a teammate.
func eachSeat(t *testing.T, script string, test func(h *helm, pane string)) {
	t.Helper()
	for _, seat := range []string{"lead", "teammate"} {
		t.Run(seat, func(t *testing.T) {
			t.Parallel()
			h := newHelm(t, "160", "40")
			h.WriteFile("program", script)
			pane := h.pane
			if seat == "lead" {
				h.lead("-- ./program")
			} else {
				h.lead("")
				h.Must("spawn", "ann", "--", "./program")
				pane = h.member("ann").Pane
			}
			h.AwaitScreen(pane, "ready")
			test(h, pane)
		})
	}
}

func TestEveryByteReachesAProgramInRawMode(t *testing.T) {
	t.Parallel()
	const recorder = `#!/bin/sh
stty raw -echo
printf '\033[?2004h\033[?1002h\033[?1006h ready 日本語 🚢|'
exec cat >typed
`
	eachSeat(t, recorder, func(h *helm, pane string) {
		assert.Contains(h.t, h.Screen(pane), "ready 日本語 🚢|")
		assert.Equal(h.t, "17 1 1", h.format(pane, "#{cursor_x} #{mouse_button_flag} #{mouse_sgr_flag}"))
		var want strings.Builder
		for _, key := range []struct{ name, bytes string }{
			{"Shift+Tab", "\x1b[Z"},
			{"Shift+Enter, as kitty sends it", "\x1b[13;2u"},
			{"Shift+Enter, as xterm sends it", "\x1b[27;2;13~"},
			{"a click", "\x1b[<0;12;5M\x1b[<0;12;5m"},
			{"Ctrl-C, Ctrl-Z, Ctrl-S, Ctrl-D, Ctrl-J and Enter", "\x03\x1a\x13\x04\n\r"},
			{"wide characters", "日本語🚢"},
			{"Esc alone", "\x1b"},
		} {
			h.Tmux(append([]string{"send-keys", "-t", pane, "-H"}, strings.Fields(fmt.Sprintf("% x", key.bytes))...)...)
			want.WriteString(key.bytes)
			h.Await(key.name, func() bool { return h.file("typed") == want.String() })
		}

		paste := strings.Repeat("a line of a long paste, 船\n", 4000)
		h.Tmux("load-buffer", h.WriteFile("paste", paste), ";", "paste-buffer", "-p", "-r", "-t", pane)
		h.Await("the paste", func() bool { return h.file("typed") == want.String()+"\x1b[200~"+paste+"\x1b[201~" })
	})
}

func TestAProgramGetsItsSizeAndSignalsAndIsNeverLeftSuspended(t *testing.T) {
	t.Parallel()
	const listener = `#!/bin/sh
trap 'echo "size $(stty size)."' WINCH
trap 'echo "interrupted"' INT
trap 'kill -STOP $$; echo "awake again"' TSTP
echo ready
while :; do sleep 600 & wait; done
`
	eachSeat(t, listener, func(h *helm, pane string) {
		h.Tmux("resize-window", "-t", pane, "-x", "140", "-y", "30")
		h.AwaitScreen(pane, h.format(pane, "size #{pane_height} #{pane_width}."))
		h.Tmux("send-keys", "-t", pane, "C-c")
		h.AwaitScreen(pane, "interrupted")
		h.Tmux("send-keys", "-t", pane, "C-z")
		h.AwaitScreen(pane, "awake again")
		h.AwaitScreen(pane, "a member is not suspended")
	})
}

func TestTheTerminalIsRestoredAfterAnyExit(t *testing.T) {
	t.Parallel()
	const sloven = `#!/bin/sh
stty raw -echo
printf '\033[?1049h\033[?1003h\033[?1006h\033[?25l\033[?1h ready'
until-file leave
exit 5
`
	for name, exit := range map[string]struct {
		cause func(*helm)
		code  int
	}{
		"the lead exits":       {func(h *helm) { h.WriteFile("leave", "") }, 5},
		"the lead is killed":   {func(h *helm) { h.signal(h.member(team.Lead).PID, syscall.SIGKILL) }, 137},
		"ciurma is terminated": {func(h *helm) { h.signal(h.supervisor(), syscall.SIGTERM) }, 0},
		"stop --force":         {func(h *helm) { h.Must("stop", "--force") }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const modes = "#{alternate_on} #{mouse_any_flag} #{mouse_sgr_flag} #{cursor_flag} #{keypad_cursor_flag}"
			h := newHelm(t, "120", "30")
			h.WriteFile("program", sloven)
			before := h.format(h.pane, modes)
			h.run("stty -g >before")
			h.lead("-- ./program")
			h.AwaitScreen(h.pane, "ready")
			require.NotEqual(t, before, h.format(h.pane, modes))

			exit.cause(h)

			h.awaitEnding(exit.code)
			assert.Contains(t, h.Screen(h.pane), "ciurma resume --team ship")
			assert.Equal(t, before, h.format(h.pane, modes))
			h.run("stty -g >after")
			h.awaitFile("after", h.file("before"))
		})
	}
}

func TestOutsideTmuxStartAttachesToASessionOfItsOwn(t *testing.T) {
	t.Parallel()
	h := newHelm(t, "160", "40")
	h.WriteFile("lead.sh", "#!/bin/sh\nciurma spawn ann --agent worker\nciurma task add toil --run 'until-file go'\nciurma wait\necho the outcome\nexit 6\n")
	h.run("unset TMUX TMUX_PANE")
	h.run("ciurma start --agent command --teammate-mode tmux -- ./lead.sh")
	h.AwaitScreen(h.pane, "waiting for go")
	assert.Equal(t, "on", h.Tmux("show-options", "-v", "-t", "ciurma-ship", "mouse"))

	h.Tmux("detach-client", "-s", "ciurma-ship")
	h.AwaitScreen(h.pane, "team ship goes on")
	h.run("ciurma attach")
	h.AwaitScreen(h.pane, "waiting for go")
	h.Must("stop")
	h.AwaitScreen(h.pane, "ciurma: team ship has ended, with ")
	h.awaitPanes(1)
	h.run("env -u CIURMA_TEAM ciurma board; echo the board $((1+1))")
	h.AwaitScreen(h.pane, "this is the folder's latest: ship")
	h.AwaitScreen(h.pane, "read-only")
	h.Tmux("send-keys", "-t", h.pane, "q")
	h.AwaitScreen(h.pane, "the board 2")

	h.WriteFile("lead.sh", "#!/bin/sh\nciurma wait\necho the outcome\nexit 6\n")
	h.run(`ciurma resume; echo "ended with $?."`)
	h.AwaitScreen(h.pane, "waiting for go")
	h.WriteFile("go", "")
	h.awaitEnding(6)
	assert.Contains(t, h.Screen(h.pane), "the outcome")
	h.awaitPanes(1)
}

func TestALeadThatGoesWhileOthersWorkIsAskedAbout(t *testing.T) {
	t.Parallel()
	const question = "Press r to reopen the lead, or e to end the team"
	accident := func(t *testing.T, grace string) *helm {
		t.Parallel()
		h := newHelm(t, "200", "40")
		h.WriteFile(h.team.Root+"/ciurma.json", `{"orphanGrace": "`+grace+`"}`)
		h.lead("")
		h.Must("spawn", "ann", "--", "sleep", "600")
		h.run("exit 3")
		h.AwaitScreen(h.pane, "teammates are still working: ann")
		return h
	}
	t.Run("r reopens it and e ends the team", func(t *testing.T) {
		h := accident(t, "10m")
		ann := h.member("ann")
		h.Tmux("send-keys", "-t", h.pane, "r")
		h.awaitState(team.Lead, team.Working)
		assert.Equal(t, ann, h.member("ann"))

		h.run("exit 4")
		h.Await("the question again", func() bool {
			_, after, _ := strings.Cut(h.Screen(h.pane), "exit status 4")
			return strings.Contains(after, question)
		})
		h.Tmux("send-keys", "-t", h.pane, "e")
		h.awaitEnding(4)
		h.awaitPanes(1)
	})
	t.Run("a resume from elsewhere reopens it", func(t *testing.T) {
		h := accident(t, "10m")
		assert.Contains(t, h.Run("resume", "--allow", "npm test").Stderr, "is not a rule")
		h.Must("resume", "--allow", "Edit", "--max-tokens", "5k", "carry on")
		meta, err := h.team.Meta()
		require.NoError(t, err)
		assert.EqualValues(t, 5000, meta.MaxTokens)
		assert.Contains(t, h.Must("inbox", "--as", team.Lead), "user: carry on")
		assert.Equal(t, "Edit", strings.TrimSpace(h.Must("allow")))
		h.awaitState(team.Lead, team.Working)
		h.run(`echo "I am $CIURMA_MEMBER"`)
		h.AwaitScreen(h.pane, "I am team-lead")
	})
	t.Run("no answer ends the team", func(t *testing.T) {
		h := accident(t, "200ms")
		h.awaitEnding(3)
		h.awaitPanes(1)
	})
}
