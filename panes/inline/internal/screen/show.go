package screen

import (
	"slices"

	"github.com/charmbracelet/x/ansi"
)

const (
	// Blank takes a terminal at rest to an empty alternate screen.
	Blank = ansi.SetModeAltScreenSaveCursor + ansi.EraseEntireScreen + ansi.CursorHomePosition

	// Unblank undoes Blank, and the modes that a full-screen program which
	// ran since may have died with.
	Unblank = "\x1b[=0;1u\x1b[>4m\x1b[?1;1000;1002;1003;1004;1006;2004;2026l\x1b[?7;25h\x1b>" +
		ansi.ResetModeAltScreenSaveCursor + resetPen
)

// A mark relates the terminal's main screen to the emulator's. The two differ
// by what the terminal showed before the program started, so the only common
// point is the cursor.
type mark struct {
	row   int // the cursor's row in the emulator
	blank int // how many rows at the top the program had not drawn on
}

// Update returns what brings a terminal at rest up to date with the program
// whose main screen it holds. Lines that scrolled by unseen go into its
// scrollback. When nothing was drawn unseen, nothing is drawn over.
func (s *Screen) Update() string {
	if !s.stale {
		return ""
	}
	return s.update() + s.panel.leave()
}

// update is Update, but leaves the panel its rows.
func (s *Screen) update() (out string) {
	s.catchUp()
	if !s.stale {
		return s.panel.enter()
	}
	if s.left.row > 0 {
		out = ansi.CursorUp(s.left.row)
	}
	main := s.mainPage()
	out += s.panel.enter() + paint(slices.Concat(main.history, main.rows), s.left.blank) + moveTo(main.cursor)
	s.markMain()
	return out
}

// Resume is Update, and then gives the terminal to the program.
func (s *Screen) Resume() string {
	s.covering = false
	out := s.update()
	if s.modes.alt {
		out += s.modes.keysMain.set() + s.panel.leave() + s.onAltScreen()
	}
	return out + s.takeOver()
}

// Cover returns what gives a terminal at rest to the program, on the alternate
// screen, which leaves the main one and its scrollback as they are.
func (s *Screen) Cover() string {
	s.catchUp()
	s.covering = true
	return s.onAltScreen() + s.takeOver()
}

func (s *Screen) onAltScreen() string {
	p := s.capture()
	return Blank + s.panel.enter() + paint(p.rows, len(p.rows)) + moveTo(p.cursor)
}

// takeOver returns what puts a terminal that has the program's cells in the program's modes.
func (s *Screen) takeOver() string {
	s.panel.kept = 0
	return s.panel.confine(s.modes.set(s.emu.CursorPosition())) + s.panel.draw()
}

// Leave returns what puts the terminal at rest again after Resume or Cover.
func (s *Screen) Leave() string {
	s.catchUp()
	s.markMain()
	out := s.panel.leave() + s.modes.reset(s.emu.CursorPosition())
	s.panel.region = region{}
	switch {
	case s.covering:
		out += ansi.ResetModeAltScreenSaveCursor
	case s.modes.alt:
		out += ansi.ResetModeAltScreenSaveCursor + s.modes.keysMain.reset()
	}
	return out + resetPen
}

// markMain notes that the terminal has seen everything so far.
func (s *Screen) markMain() {
	s.emu.ClearScrollback()
	if s.main != nil {
		s.main.history = nil
	}
	main := s.mainPage()
	drawn := slices.IndexFunc(main.rows, func(row string) bool { return row != "" })
	s.left, s.stale = mark{row: main.cursor.Y, blank: max(drawn, 0)}, false
}
