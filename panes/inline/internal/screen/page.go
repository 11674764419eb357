package screen

import (
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// A page is a screen's contents, rendered.
type page struct {
	history []string
	rows    []string
	cursor  uv.Position
	pen     uv.Style
}

// capture returns the page that the program is drawing on.
func (s *Screen) capture() page {
	p := page{cursor: s.emu.CursorPosition(), pen: s.modes.pen}
	for _, line := range s.emu.Scrollback().Lines() {
		p.history = append(p.history, render(line))
	}
	line := make(uv.Line, s.emu.Width())
	for y := range s.emu.Height() {
		for x := range line {
			line[x] = *s.emu.CellAt(x, y)
		}
		p.rows = append(p.rows, render(line))
	}
	return p
}

func render(line uv.Line) string {
	for len(line) > 0 && line[len(line)-1].Equal(&uv.EmptyCell) {
		line = line[:len(line)-1]
	}
	return line.Render()
}

// mainPage returns the main screen, whether or not it is the one in use.
func (s *Screen) mainPage() page {
	if s.main == nil {
		return s.capture()
	}
	return s.main.fit(s.emu.Width(), s.emu.Height())
}

// switchPage follows the program to the alternate screen and back. The
// emulator's own is not used: it hides the main one, and its scrollback of
// 10,000 lines, over 100 MB, cannot be made smaller.
func (s *Screen) switchPage() {
	if s.modes.alt == (s.main != nil) {
		return
	}
	next := s.mainPage()
	if s.modes.alt {
		s.main, next = new(next), page{cursor: next.cursor, pen: next.pen}
	} else {
		s.main = nil
	}
	s.feed([]byte(resetRegion + ansi.ResetStyle + ansi.EraseEntireScreen + ansi.EraseEntireDisplay +
		strings.Join(slices.Concat(next.history, next.rows), "\r\n") + moveTo(next.cursor) + next.pen.String()))
}

// fit returns the page as it is after a change of size.
func (p page) fit(cols, rows int) page {
	lines := slices.Concat(p.history, p.rows, make([]string, rows))
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, cols, "")
	}
	scrolled := max(0, p.cursor.Y-rows+1)
	top := len(p.history) + scrolled
	p.history, p.rows = lines[:top], lines[top:top+rows]
	p.cursor.Y -= scrolled
	return p
}

// paint draws lines downwards from the cursor's, scrolling as needed. Of the
// first spared lines, the blank ones keep what the terminal has there.
func paint(lines []string, spared int) string {
	var b strings.Builder
	// A terminal that takes an emoji to be wider than we do must not wrap.
	b.WriteString(ansi.ResetModeAutoWrap + "\r")
	for i, line := range lines {
		if i > 0 {
			b.WriteString("\r\n")
		}
		if i >= spared || line != "" {
			b.WriteString(ansi.EraseEntireLine + line)
		}
	}
	return b.String() + ansi.SetModeAutoWrap
}

func moveTo(at uv.Position) string { return ansi.CursorPosition(at.X+1, at.Y+1) }
