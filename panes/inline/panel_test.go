package inline_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

// setPanel gives every pane the same panel.
func (r *rig) setPanel(lines ...string) {
	r.SetPanel(func(string, int, int) []string { return lines })
}

// awaitText waits for the scrollback and the screen to be exactly these lines, blank ones included.
func (r *rig) awaitText(want string) {
	r.t.Helper()
	want = strings.TrimSpace(strings.ReplaceAll(want, "\r", ""))
	r.Await("the terminal to hold\n"+want, func() bool { return strings.TrimSpace(r.history()) == want })
}

func (r *rig) resize(cols, rows int) {
	r.Tmux("resize-window", "-t", r.pane, "-x", fmt.Sprint(cols), "-y", fmt.Sprint(rows))
	r.Await("the terminal to have its new size", func() bool { return r.Rows() == rows })
	r.Resized()
}

func TestPanelStaysUnderTheLeadAndOutOfItsScrollback(t *testing.T) {
	r := newRig(t)
	lead := r.open("lead")
	lead.say(numbered(1, 20) + "> draft\r\nfooter\x1b[A\x1b[8G")
	start := "before ciurma\n" + numbered(1, 20)

	r.setPanel("PANEL")
	r.awaitText(start + "> draft\nfooter\nPANEL")
	lead.say("!\r\n\x1b[J" + numbered(21, 40) + "> ")
	r.setPanel("NEWS")
	start += "> draft!\n" + numbered(21, 40)
	r.awaitText(start + ">\nNEWS")

	r.Lend(func() { r.setPanel("LATER") })
	r.awaitText(start + ">\nLATER")
	r.SetPanel(nil)
	lead.say("a\r\nb\r\nc")
	r.awaitText(start + "> a\nb\nc")
	assert.Equal(t, "9 9", r.ask("#{cursor_y} #{scroll_region_lower}"))
}

// Claude Code, on the main screen, answers a resize by drawing its last lines from the top row.
func TestPanelCostsNoLineOfAProgramThatRedraws(t *testing.T) {
	r := newRig(t)
	lead := r.open("lead")
	lead.say(numbered(1, 20) + "\r\n\x1b[2A") // lines 13 to 20, and two blank rows

	r.setPanel("PANEL")
	r.see("PANEL")
	lead.say("\x1b[H" + strings.ReplaceAll(numbered(14, 20), "line", "\x1b[2Kline"))
	r.awaitText("before ciurma\n" + numbered(1, 20) + "\n\nPANEL")
}

func TestPanelIsOutOfAProgramsReach(t *testing.T) {
	r := newRig(t)
	r.setPanel("PANEL")
	lead := r.open("lead")
	for _, output := range []string{
		"\x1b[99;1Hx\x1b[2K", "\x1b[10dx\x1b[2K", "\x1b[99Bx\x1b[2K", "\x1b[r\x1b[9H\n\n", "\x1b[2;10r\x1b[9H\n\x1b[L\x1b[r",
		"\x1b[H\x1b[J", "x\x1b[2J", "\x1bc\x1b[9H\n", "\x1b[?1049h\x1b[9H\n\n", "\x1b[?1049l\n\n",
	} {
		lead.say(output)
		assert.Equal(t, "PANEL", r.Tmux("capture-pane", "-p", "-S", "9", "-t", r.pane), "after %q", output)
		assert.Equal(t, 1, strings.Count(r.history(), "PANEL"), "after %q", output)
	}

	lead.say("\x1b[99;99H\x1b[6n")
	r.press("\x1b[48;10;60;0;0t") // as a terminal tells of its size
	lead.awaitInput("\x1b[9;60R\x1b[48;9;60;0;0t")
}

func TestPanelLeavesAProgramItsSavedCursor(t *testing.T) {
	r := newRig(t)
	r.setPanel("PANEL")
	lead := r.open("lead")
	lead.say("one \x1b7\r\ntwo")
	r.setPanel("NEWS")
	lead.say("\x1b8and\x1b8A")
	r.awaitText("before ciurma\none And\ntwo" + strings.Repeat("\n", 7) + "NEWS")
}

func TestPanelWaitsForTheEndOfAnImage(t *testing.T) {
	r := newRig(t)
	lead := r.open("lead")
	lead.write("\x1b_G" + strings.Repeat("A", 100<<10))
	r.Await("the image to begin", r.MidSequence)

	var drawn atomic.Bool
	r.SetPanel(func(string, int, int) []string {
		drawn.Store(true)
		return []string{"PANEL"}
	})
	assert.False(t, drawn.Load())
	lead.write("\x1b\\")
	r.see("PANEL")
}

func TestPanelComesWhileATeammateIsShown(t *testing.T) {
	r := newRig(t)
	lead, ada := r.open("lead"), r.open("ada")
	lead.say(numbered(1, 20) + "> draft")
	r.focus(ada)
	ada.say(numbered(101, 120) + "ada>")

	r.SetPanel(func(pane string, _, _ int) []string { return []string{"under " + pane} })
	r.Await("ada's panel", func() bool { return strings.HasSuffix(r.Screen(r.pane), "line 120\nada>\nunder ada") })
	lead.say("\r\n" + numbered(21, 30) + ">")
	r.focus(lead)
	r.awaitText("before ciurma\n" + numbered(1, 20) + "> draft\n" + numbered(21, 30) + ">\nunder lead")

	lead.exit()
	r.awaitText("before ciurma\n" + numbered(1, 20) + "> draft\n" + numbered(21, 30) + ">")
	r.awaitFormat("#{scroll_region_lower}", "9")
}

func TestPanelFollowsTheTerminalsSize(t *testing.T) {
	r := newRig(t)
	r.SetPanel(func(_ string, cols, rows int) []string {
		return strings.Fields(strings.Repeat(strings.Repeat("=", cols)+" ", rows))
	})
	lead := r.open("lead")
	lead.say(numbered(1, 40) + "> draft")
	for _, size := range []struct{ cols, rows, panel int }{{30, 24, 3}, {70, 16, 2}, {20, 5, 1}, {20, 3, 0}, {60, 10, 1}} {
		r.resize(size.cols, size.rows)
		lead.say("")
		text, panel, _ := strings.Cut(r.history(), "=")
		assert.Equal(t, "before ciurma\n"+strings.ReplaceAll(numbered(1, 40), "\r", "")+"> draft", strings.TrimSpace(text), "%v", size)
		assert.Equal(t, max(size.cols*size.panel-1, 0), strings.Count(panel, "="), "%v", size)
		assert.Equal(t, fmt.Sprint(size.rows-size.panel-1), r.ask("#{scroll_region_lower}"), "%v", size)
	}
}
