package screen

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A panel is some lines under a program's screen, on the terminal's last rows.
// A scrolling region keeps the program above them. It starts at the top row, so
// what scrolls out of it still goes to the scrollback.
//
// The methods of one with no lines return nothing.
type panel struct {
	lines  []string
	above  int    // how many rows the program has
	region region // the program's own scrolling region, as it last told the terminal

	kept int // how many rows under the cursor a Resize has kept, which the terminal has yet to make room for

	// tookSave is true while the terminal's one saved cursor is not the program's.
	tookSave bool
}

// SetPanel sets the lines that go under the screen whenever it is shown, and
// reports whether they differ from the last. The caller makes room with Resize.
func (s *Screen) SetPanel(lines []string) (changed bool) {
	changed = !slices.Equal(s.panel.lines, lines)
	s.panel.lines = lines
	return changed
}

// DrawPanel returns what brings the panel up to date, on a terminal that shows the screen.
func (s *Screen) DrawPanel() string { return s.panel.draw() }

// Refit returns what puts the panel in its place, or takes it away, after the
// terminal that shows the screen or the panel itself has changed size.
func (s *Screen) Refit() string {
	s.catchUp()
	p := &s.panel
	if s.covering || s.modes.alt {
		return p.aside(resetRegion+s.repaint()+p.margins()) + moveTo(s.emu.CursorPosition()) + p.draw()
	}
	// A terminal moves and wraps the old panel with the rest, so all that is
	// known of it is that it comes after the program's last line.
	below := s.rowsBelowCursor()
	room := max(below, p.kept) + max(len(p.lines), 1)
	p.kept = 0
	return p.makeRoom(room) +
		p.aside(ansi.CursorDown(below+1)+"\r"+ansi.EraseScreenBelow+p.margins()) + p.draw()
}

// repaint returns what draws every row anew, without scrolling.
func (s *Screen) repaint() string {
	var out script
	out.WriteString(ansi.ResetModeOrigin + ansi.ResetModeAutoWrap)
	for y, row := range s.capture().rows {
		out.WriteString(rewriteRow(y+1, row))
	}
	out.when(!slices.Contains(s.modes.flipped, "?7"), ansi.SetModeAutoWrap)
	return out.String()
}

// rowsBelowCursor returns how far under the cursor the program's last line is.
func (s *Screen) rowsBelowCursor() int {
	page := s.capture()
	for y, row := range slices.Backward(page.rows) {
		if row != "" {
			return max(y-page.cursor.Y, 0)
		}
	}
	return 0
}

// rowsToKeep returns how many rows under the cursor a smaller screen should still have.
// One that is nearly full keeps its blank rows too: Claude Code takes it to have
// scrolled by the whole difference, and would draw over the lines that did not.
func (s *Screen) rowsToKeep() int {
	const nearlyFull = 4 // blank rows
	drawn, all := s.rowsBelowCursor(), s.emu.Height()-1-s.emu.CursorPosition().Y
	if all-drawn <= nearlyFull {
		return all
	}
	return drawn
}

// enter returns what takes the last rows of a terminal's main screen for the panel.
func (p *panel) enter() string {
	if len(p.lines) == 0 {
		return ""
	}
	return p.makeRoom(len(p.lines)) + p.aside(p.margins())
}

// leave returns what gives the rows back, blank.
func (p *panel) leave() string {
	if len(p.lines) == 0 {
		return ""
	}
	return p.erase() + p.aside(resetRegion)
}

func (p *panel) draw() string { return p.fill(p.lines) }

func (p *panel) erase() string { return p.fill(make([]string, len(p.lines))) }

func (p *panel) fill(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	var out strings.Builder
	for i, line := range lines {
		out.WriteString(rewriteRow(p.above+i+1, line))
	}
	return p.aside(ansi.ResetModeOrigin + out.String())
}

func rewriteRow(row int, line string) string {
	return ansi.CursorPosition(1, row) + ansi.EraseEntireLine + line + ansi.ResetStyle
}

// makeRoom returns what scrolls the whole terminal until it has n rows under the cursor.
func (p *panel) makeRoom(n int) string {
	return p.aside(resetRegion) + strings.Repeat(ansi.Index, n) + ansi.CursorUp(n)
}

// margins returns what sets the program's region, less any part that is the panel's.
func (p *panel) margins() string {
	bottom := p.region.bottom
	if len(p.lines) > 0 && (bottom == 0 || bottom > p.above) {
		bottom = p.above
	}
	return ansi.SetTopBottomMargins(p.region.top, bottom)
}

// aside returns what has a terminal do something with a plain pen, and then go
// on where and as the program left off.
func (p *panel) aside(do string) string {
	const plainPen = "\x1b[m\x1b(B\x0f"
	p.tookSave = true
	return ansi.SaveCursor + plainPen + do + ansi.RestoreCursor
}
