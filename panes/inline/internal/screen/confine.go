package screen

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
)

// The sequences that can reach a panel, or that depend on what drawing one changes.
var (
	reaching = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\x1b(?:[7c]|\[(?:[0-9;]*[Hfdr]|\??[02]?J|\?[0-9;]+[hl]|s|!p))`)
	})
	restoring = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b(?:8|\[u)`) })
)

// Pass records output for a terminal that shows the screen, and returns it as
// that terminal is to get it: unchanged, unless there is a panel to keep it from.
func (s *Screen) Pass(output []byte) []byte {
	if len(s.panel.lines) == 0 {
		s.Record(output)
		return output
	}
	var out []byte
	for {
		at := restoring().FindIndex(output)
		if at == nil {
			s.Record(output)
			return append(out, s.panel.confine(string(output))...)
		}
		s.Record(output[:at[0]])
		out = append(out, s.panel.confine(string(output[:at[0]]))...)
		out = append(out, s.restoreCursor(output[at[0]:at[1]])...)
		output = output[at[1]:]
	}
}

// restoreCursor records the program's sequence for that, and returns what has
// its effect. If the terminal has lost the saved cursor to the panel, the
// emulator knows how far away it is.
func (s *Screen) restoreCursor(seq []byte) string {
	if !s.panel.tookSave {
		s.Record(seq)
		return string(seq)
	}
	s.catchUp()
	from := s.emu.CursorPosition()
	s.emulate(seq)
	to := s.emu.CursorPosition()
	s.panel.tookSave = false

	var out script
	out.when(to.Y < from.Y, "%s", ansi.CursorUp(from.Y-to.Y))
	out.when(to.Y > from.Y, "%s", ansi.CursorDown(to.Y-from.Y))
	return out.String() + ansi.CursorHorizontalAbsolute(to.X+1) + ansi.ResetStyle + s.modes.pen.String() + ansi.SaveCursor
}

// confine returns output with the effect that it would have on a terminal that ended above the panel.
func (p *panel) confine(output string) string {
	if len(p.lines) == 0 {
		return output
	}
	return reaching().ReplaceAllStringFunc(output, p.confineSequence)
}

func (p *panel) confineSequence(seq string) string {
	final := seq[len(seq)-1]
	params := strings.Split(strings.TrimLeft(seq[:len(seq)-1], "\x1b[?"), ";")
	switch final {
	case '7', 's':
		p.tookSave = false
	case 'H', 'f', 'd': // go to a row
		if number(params, 0) > p.above {
			params[0] = strconv.Itoa(p.above)
			return "\x1b[" + strings.Join(params, ";") + string(final)
		}
	case 'r':
		p.region = region{top: number(params, 0), bottom: number(params, 1)}
		return p.margins()
	case 'J': // many terminals add what is erased to the scrollback
		return p.erase() + seq + p.draw()
	case 'c', 'p': // a full or a soft reset
		p.region = region{}
		return p.erase() + seq + p.aside(p.margins()) + p.draw()
	case 'h', 'l':
		if slices.ContainsFunc(params, func(number string) bool { return slices.Contains(screenModes, mode("?"+number)) }) {
			return p.switchScreens(seq, final == 'h')
		}
	}
	return seq
}

// switchScreens moves the panel to the screen that seq switches to.
func (p *panel) switchScreens(seq string, toAlt bool) string {
	if toAlt {
		return p.leave() + seq + p.aside(p.margins()) + p.draw()
	}
	return p.leave() + seq + p.enter() + p.draw()
}

// number returns the i'th parameter, or 0 if it is missing.
func number(params []string, i int) int {
	if i >= len(params) {
		return 0
	}
	n, _ := strconv.Atoi(params[i]) // 0 if it is empty, and the largest int if it is larger
	return n
}
