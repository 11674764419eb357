package fakeit2

import (
	"encoding/base64"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A title is what a stock profile makes a pane's title from.
type title struct {
	name  string
	shown bool     // a program has set the name, which is then part of the title
	stack []string // names that programs have saved
}

func (t title) render(job string) string {
	if !t.shown || t.name == "" {
		return job
	}
	return t.name + " (" + job + ")"
}

// newParser returns what obeys the escape sequences in a session's output.
func (s *session) newParser() *ansi.Parser {
	parser := ansi.NewParser()
	parser.SetHandler(ansi.Handler{HandleCsi: s.obeyCSI, HandleOsc: s.obeyOSC})
	return parser
}

func (s *session) obeyCSI(cmd ansi.Cmd, params ansi.Params) {
	first, _, _ := params.Param(0, 0)
	switch t := &s.title; {
	case cmd == 'c':
		_, _ = s.pty.WriteString("\x1b[?62c") // The next read sees any error.
	case cmd == 'n' && first == 5 && !s.noStatus:
		_, _ = s.pty.WriteString("\x1b[0n")
	case cmd == 't' && first == 22:
		t.stack = append(t.stack, t.name)
	case cmd == 't' && first == 23 && len(t.stack) > 0 && *s.fault != ForgetsTitles:
		last := len(t.stack) - 1
		t.name, t.stack = t.stack[last], t.stack[:last]
	}
}

func (s *session) obeyOSC(cmd int, data []byte) {
	_, text, _ := strings.Cut(string(data), ";")
	if (cmd == 0 || cmd == 1) && *s.fault != IgnoresTitles {
		s.title.name, s.title.shown = text, true
	}
	if assignment, ok := strings.CutPrefix(text, "SetUserVar="); ok && cmd == 1337 && *s.fault != IgnoresUserVars {
		name, encoded, _ := strings.Cut(assignment, "=")
		if value, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			s.variables["user."+name] = string(value)
		}
	}
}
