package outputlog

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"

	"ciurma/internal/plain"
)

// The log does not say how large the terminal was, so it is played on one that holds any other.
const (
	screenColumns = 400
	screenRows    = 120
)

// runsOn ends a row whose line was too long for it. Unicode gives it no meaning.
const runsOn = "\U0010fffd"

// Render returns what is kept of the output as a person saw it in the end: a
// spinner or a screen that was drawn over and over has only its last form.
// One that was cleared leaves the lines that were new on it. Blank lines are left out.
func Render(path string) string { return render(readRaw(path)) }

func render(raw []byte) string {
	if !redrawing().Match(raw) {
		return plain.Output(raw) // which keeps tabs, for the scripts that read a program's lines
	}
	s := &screen{emu: vt.NewEmulator(screenColumns, screenRows)}
	defer s.emu.Close()
	var state byte
	for len(raw) > 0 {
		seq, _, n, next := ansi.DecodeSequence(raw, state, nil)
		raw, state = raw[max(n, 1):], next
		s.play(seq)
	}
	s.turnPage()
	return strings.TrimSuffix(plain.Text(s.text.String()), "\n")
}

// A screen plays a terminal's output, and keeps each line that leaves it.
type screen struct {
	emu      *vt.Emulator
	text     strings.Builder
	lastPage []string // what was on it when it was last cleared
}

var (
	// redrawing finds what goes back over earlier output, other than a carriage return.
	redrawing = lazyRegexp(`\x08|\x1b(\[[\d;]*[ADFGHJdfu]|[8M])`)
	// drawing matches the sequences that move the cursor or text, with counts that are
	// quick to carry out. The emulator gets no other: it would wait for its answers to be read.
	drawing = lazyRegexp(`^([\x08\t\r]|\x1b(\[\d{0,3}(;\d{0,3})?[@A-HJ-MPSTXbdfrs]|[78DEM]))$`)
	// clearing matches those that blank the whole screen, or swap it for the other one.
	clearing = lazyRegexp(`^\x1b(\[2J|\[\?(47|1047|1049)[hl]|c)$`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func (s *screen) play(seq []byte) {
	switch {
	case len(seq) == 0, string(seq) == ansi.EraseEntireDisplay: // what has scrolled off stays
	case string(seq) == ansi.RestoreCurrentCursorPosition:
		s.write([]byte(ansi.RestoreCursor)) // its synonym, which vt v0.1.1 lacks
	case string(seq) == "\n":
		s.write([]byte("\r\n")) // whether or not the terminal was set to do so
	case seq[0] >= ' ' && (seq[0] < 0x7f || seq[0] >= 0xc0):
		s.print(seq)
	case clearing().Match(seq):
		s.turnPage()
	case drawing().Match(seq):
		s.write(seq)
	}
}

// print writes one character. It breaks a long line itself, so that the rows can be joined again.
func (s *screen) print(char []byte) {
	const widest = 2
	if s.emu.CursorPosition().X >= screenColumns-widest {
		s.write([]byte(runsOn + "\r\n"))
	}
	s.write(char)
}

func (s *screen) write(p []byte) {
	_, _ = s.emu.Write(p) // fails only after Close
	if scrolled := s.emu.Scrollback(); scrolled.Len() > 0 {
		for _, line := range scrolled.Lines() {
			s.text.WriteString(textOf(line))
		}
		scrolled.Clear()
	}
}

// turnPage blanks the screen. It keeps the lines that the page before did not have.
func (s *screen) turnPage() {
	_, _ = s.emu.WriteString(ansi.EraseEntireScreen + "\x1b[r") // which scrolls its lines off, and undoes any margins
	var page []string
	for _, line := range s.emu.Scrollback().Lines() {
		text := textOf(line)
		if !slices.Contains(s.lastPage, text) {
			s.text.WriteString(text)
		}
		page = append(page, text)
	}
	s.emu.ClearScrollback()
	s.lastPage = page
}

// textOf returns a row with its line break, unless it is blank or runs on into the next.
func textOf(line uv.Line) string {
	text, continued := strings.CutSuffix(line.String(), runsOn)
	if text == "" || continued {
		return text
	}
	return text + "\n"
}
