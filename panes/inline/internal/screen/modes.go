package screen

import (
	"fmt"
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

const (
	resetRegion = "\x1b[r"
	// resetPen ends any style, line-drawing character set and synchronized update.
	resetPen = "\x1b[m\x1b(B\x0f\x1b[?2026l"
)

// modes is all that a program has changed in its terminal but the cells.
type modes struct {
	flipped []mode // the modes not at their default, in the order they were changed
	alt     bool
	origin  bool
	region  region
	keypad  bool
	pen     uv.Style
	saved   uv.Style  // the pen saved with the cursor
	shape   int       // the cursor's shape
	colors  [3]string // the OSC 10, 11 and 12 in force

	otherKeys         int // the level of xterm's modifyOtherKeys
	keysMain, keysAlt keyStack
}

// A region is the scrolling rows, counted from 1. Zero means the screen's edge.
type region struct{ top, bottom int }

// A mode is the parameter of SM and RM, such as "?2004".
type mode string

var (
	mouseModes  = []mode{"?9", "?1000", "?1001", "?1002", "?1003"}
	screenModes = []mode{"?47", "?1047", "?1049"} // on for the alternate screen
	onModes     = []mode{"?7", "?25"}             // on by default
	// trackedModes lists the modes that follow a program on and off the terminal.
	trackedModes = slices.Concat(mouseModes, onModes, []mode{
		"4", "20", "?1", "?5", "?66", "?1004", "?1005", "?1006", "?1007", "?1015", "?1016",
		"?2004", "?2027", "?2031", "?2048",
	})
)

// sequence returns what flips the mode from its default, or back.
func (m mode) sequence(flipped bool) string {
	if flipped == slices.Contains(onModes, m) {
		return "\x1b[" + string(m) + "l"
	}
	return "\x1b[" + string(m) + "h"
}

func (m *modes) change(changed mode, on bool) {
	if !slices.Contains(trackedModes, changed) {
		return
	}
	m.flipped = slices.DeleteFunc(m.flipped, func(old mode) bool {
		// A terminal has one kind of mouse tracking at a time.
		return old == changed || slices.Contains(mouseModes, old) && slices.Contains(mouseModes, changed)
	})
	if on != slices.Contains(onModes, changed) {
		m.flipped = append(m.flipped, changed)
	}
}

// keys returns the keyboard flags of the screen in use.
func (m *modes) keys() *keyStack {
	if m.alt {
		return &m.keysAlt
	}
	return &m.keysMain
}

// set returns what takes a terminal from its defaults to these modes.
func (m *modes) set(cursor uv.Position) string {
	var out script
	for _, mode := range m.flipped {
		out.WriteString(mode.sequence(true))
	}
	for _, color := range m.colors {
		out.when(color != "", "\x1b]%s\a", color)
	}
	out.when(m.region != region{}, "\x1b7%s\x1b8", ansi.SetTopBottomMargins(m.region.top, m.region.bottom))
	out.when(m.origin, "\x1b[?6h%s", moveTo(cursor.Sub(uv.Pos(0, max(m.region.top-1, 0)))))
	out.when(m.keypad, "\x1b=")
	out.when(m.shape != 0, "\x1b[%d q", m.shape)
	out.when(m.otherKeys != 0, "\x1b[>4;%dm", m.otherKeys)
	out.when(!m.pen.IsZero(), "%s", m.pen.String())
	return out.String() + m.keys().set()
}

// reset returns what undoes set, but for the pen. The cursor stays in place.
func (m *modes) reset(cursor uv.Position) string {
	var out script
	for _, mode := range m.flipped {
		out.WriteString(mode.sequence(false))
	}
	for i, color := range m.colors {
		out.when(color != "", "\x1b]%d\a", resetColor+i)
	}
	out.when(m.origin, "\x1b[?6l%s", moveTo(cursor))
	out.when(m.region != region{}, "\x1b7%s\x1b8", resetRegion)
	out.when(m.keypad, "\x1b>")
	out.when(m.shape != 0, "\x1b[0 q")
	out.when(m.otherKeys != 0, "\x1b[>4m")
	return out.String() + m.keys().reset()
}

// A script is a series of escape sequences.
type script struct{ strings.Builder }

func (s *script) when(needed bool, format string, args ...any) {
	if needed {
		fmt.Fprintf(s, format, args...)
	}
}
