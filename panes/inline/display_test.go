package inline_test

import (
	"bufio"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/panes"
)

const (
	// busyModes is what a full-screen program sets, and modeFlags is how tmux tells.
	busyModes = "\x1b[?1049h\x1b[?1h\x1b=\x1b[?1002;1006h\x1b[?25l\x1b[2;8r\x1b[4;7H"
	modeFlags = "#{alternate_on}#{keypad_cursor_flag}#{keypad_flag}#{mouse_button_flag}#{mouse_sgr_flag}" +
		"#{cursor_flag} #{scroll_region_upper}-#{scroll_region_lower}"
	busyFlags = "111110 1-7"
	restFlags = "000001 0-9"
)

func TestTheLeadStartsWhereTheShellLeftOff(t *testing.T) {
	r := newRig(t)
	lead, err := r.Open(t.Context(), shell("lead", "echo hello; exec sleep 600"))
	require.NoError(t, err)
	require.NoError(t, r.Focus(t.Context(), lead))
	r.see("hello")
	assert.Equal(t, "before ciurma\nhello", r.history())
}

func TestOnlyTheFocusedPaneHasTheKeyboard(t *testing.T) {
	r := newRig(t)
	lead, alice := r.open("lead"), r.open("alice")
	r.press("a\x03\x1a\x13\r\x1b")
	lead.awaitInput("a\x03\x1a\x13\r\x1b")
	r.focus(alice)
	r.press("b")
	alice.awaitInput("b")
	assert.Equal(t, "a\x03\x1a\x13\r\x1b", lead.input())
}

func TestTheKeyReachesNoPane(t *testing.T) {
	r := newRig(t)
	lead := r.open("lead")
	r.press("a\x1b[93;5u\x1b[93;5:3u\x1b[")
	lead.awaitInput("a\x1b[")
	<-r.presses
}

func TestWhatIsTypedDuringOnKeyReachesNoPane(t *testing.T) {
	r := newRig(t)
	lead := r.open("lead")
	r.press("a\x1dy")
	lead.awaitInput("a")
	r.press("\r")
	r.press("\x1b[3;1R")
	lead.awaitInput("a\x1b[3;1R") // the program may be waiting for a reply

	<-r.presses
	r.Await("keys to pass again", func() bool {
		r.press("b")
		return strings.HasSuffix(lead.input(), "b")
	})
}

func TestAPaneLooksAsIfItHadBeenShownAllAlong(t *testing.T) {
	const drawing = "\x1b[2J\x1b[H\x1b[1;31mred\x1b[m 日本語 e\u0301 \x1b[48;2;1;2;3mtrue\x1b[m\r\n\x1b[4munder"
	r := newRig(t)
	lead, alice := r.open("lead"), r.open("alice")
	look := func() string {
		return r.Tmux("capture-pane", "-p", "-e", "-t", r.pane) + r.ask("#{cursor_x},#{cursor_y}")
	}
	lead.say(drawing + "lined")
	want := look()

	alice.say(drawing)
	r.focus(alice)
	alice.say("lined")
	assert.Equal(t, want, look())
}

func TestModesFollowTheFocus(t *testing.T) {
	r := newRig(t)
	lead, alice := r.open("lead"), r.open("alice")
	lead.say("main\r\n" + busyModes + "full screen")
	r.focus(alice)
	r.awaitFormat(modeFlags, "100001 0-9")
	r.focus(lead)
	r.awaitFormat(modeFlags+" #{cursor_x},#{cursor_y}", busyFlags+" 17,3")
	r.see("full screen")
	lead.say("\x1b[?1049lagain")
	assert.Equal(t, "before ciurma\nmain\nagain", r.history())
}

func TestTeammatesLeaveTheLeadsScrollbackAlone(t *testing.T) {
	r := newRig(t)
	lead, alice := r.open("lead"), r.open("alice")
	lead.say(numbered(1, 30) + "> draft")
	want := r.history()

	r.focus(alice)
	alice.say(numbered(100, 150) + "\x1b[3J\x1bcmine\x1b[?1049hpager\x1b[?1049l too")
	assert.Equal(t, "mine too", strings.TrimSpace(r.Screen(r.pane)))
	alice.exit()
	r.see("> draft")
	assert.Equal(t, want, r.history())
}

func TestWhatTheLeadPrintsUnseenReachesTheScrollback(t *testing.T) {
	r := newRig(t)
	lead, alice := r.open("lead"), r.open("alice")
	lead.say(numbered(1, 3))
	r.focus(alice)
	lead.say(numbered(4, 40) + "> dra")
	r.focus(lead)
	lead.say("ft")
	assert.Equal(t, "before ciurma\n"+strings.ReplaceAll(numbered(1, 40), "\r", "")+"> draft", r.history())
}

func TestAQueryIsAnsweredOnce(t *testing.T) {
	r := newRig(t)
	lead, alice := r.open("lead"), r.open("alice")
	lead.say("\x1b[6n")
	r.focus(alice)
	lead.say("\x1b[6n")
	r.focus(lead)
	lead.say("")
	assert.Equal(t, "\x1b[2;1R"+"\x1b[1;1R", lead.input(), "from tmux, then from the emulator")
}

func TestASwitchNeverSplitsASequence(t *testing.T) {
	r := newRig(t)
	lead, alice := r.open("lead"), r.open("alice")
	lead.write("one \x1b[3")
	r.see("one")
	r.Announce("news", false)
	r.focus(alice)
	r.focus(lead)
	lead.say("1mtwo")
	assert.Contains(t, r.Tmux("capture-pane", "-p", "-e", "-t", r.pane), "one \x1b[31mtwo")
}

func TestALongSequenceIsNeitherInterruptedNorSpilled(t *testing.T) {
	r := newRig(t)
	lead, alice := r.open("lead"), r.open("alice")
	lead.write("\x1b_" + strings.Repeat("x", 400<<10)) // more than the pipes on the way hold
	r.Announce("news", false)
	lead.write("yyy")
	r.focus(alice)
	r.focus(lead)
	lead.say("zzz\x1b\\after")
	assert.Equal(t, "before ciurma\nafter", r.history())
	r.awaitFormat("#{pane_title}", "news")
}

func TestTheAnnouncedTitleWins(t *testing.T) {
	r := newRig(t)
	lead, alice := r.open("lead"), r.open("alice")
	lead.say("\x1b]0;first\a")
	assert.Equal(t, "first", r.ask("#{pane_title}"))

	r.Announce("2/5\a\x1b[2Jdone", true)
	lead.say("\x1b]2;second\x1b\\")
	assert.Equal(t, "2/5  [2Jdone", r.ask("#{pane_title}"))
	r.awaitFormat("#{window_bell_flag}", "1")

	r.Announce("", false)
	r.awaitFormat("#{pane_title}", "second")

	r.focus(alice)
	require.NoError(t, r.Label(t.Context(), []panes.Label{{Pane: alice.Pane, Text: "working"}}))
	r.awaitFormat("#{pane_title}", "alice (ctrl+] to go back) | working")
}

func TestABorrowerHasTheTerminalToItself(t *testing.T) {
	r := newRig(t)
	lead := r.open("lead")
	lead.say("\x1b[?1h\x1b[?1002h> draft")
	r.Lend(func() {
		fmt.Fprint(r.tty, "Trust it? ")
		r.see("Trust it?")
		assert.Equal(t, "100001 0-9", r.ask(modeFlags))
		lead.say("\r\x1b[Knews\r\n> draft")
		r.press("yes\r")
		answer, err := bufio.NewReader(r.tty).ReadString('\n')
		require.NoError(t, err)
		assert.Equal(t, "yes\n", answer)
	})
	r.press("!")
	lead.awaitInput("!")
	r.see("> draft")
	assert.Equal(t, "before ciurma\nnews\n> draft", r.history())
	r.awaitFormat(modeFlags, "010101 0-9")
}

func TestAFullScreenBorrowerLeavesNoTrace(t *testing.T) {
	for name, output := range map[string]string{
		"exits": "\x1b[?1049h\x1b[5;5Hboard\x1b[?1049l",
		"dies":  "\x1b[?1049h\x1b[?1002;1006h\x1b[?25l\x1b[5;5Hboard",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			lead := r.open("lead")
			lead.say("> dra")
			r.Lend(func() { fmt.Fprint(r.tty, output) })
			lead.say("ft")
			assert.Equal(t, "before ciurma\n> draft", r.history())
			assert.Equal(t, restFlags, r.ask(modeFlags))
		})
	}
}

func TestFocusWaitsForTheBorrower(t *testing.T) {
	r := newRig(t)
	r.open("lead")
	alice := r.open("alice")
	alice.say("alice here")
	r.Lend(func() {
		r.focus(alice)
		fmt.Fprint(r.tty, "board")
		r.see("board")
		assert.NotContains(t, r.Screen(r.pane), "alice here")
	})
	r.see("alice here")
}

func TestADeadLeadsModesAreResetAndItsPlaceIsKept(t *testing.T) {
	r := newRig(t)
	lead := r.open("lead")
	lead.say("last words\r\n" + busyModes)
	lead.exit()
	r.awaitFormat(modeFlags, restFlags)

	again := r.open("lead")
	again.say("back")
	assert.Equal(t, "before ciurma\nlast words\nback", r.history())
	assert.Equal(t, again.ID, r.Place().Lead)
}

func TestShutShowsTheLeadsUnseenLastOutput(t *testing.T) {
	r := newRig(t)
	title := r.ask("#{pane_title}")
	lead, alice := r.open("lead"), r.open("alice")
	r.focus(alice)
	alice.say(busyModes)
	lead.say("last words")
	require.NoError(t, r.Shut())
	r.awaitFormat(modeFlags+" #{pane_title}", restFlags+" "+title)
	assert.Equal(t, "before ciurma\nlast words", r.history())
}

func TestATeammateThatEndsBeforeTheLeadOpensLeavesTheTerminalAtRest(t *testing.T) {
	r := newRig(t)
	alice := r.open("alice")
	r.focus(alice)
	alice.say(busyModes)
	alice.exit()
	r.awaitFormat(modeFlags, restFlags)
}
