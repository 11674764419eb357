package frame

import "bytes"

const (
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
)

// A state is a position in the syntax of ECMA-48 escape sequences.
type state uint8

const (
	ground       state = iota
	escape             // after ESC
	intermediate       // after ESC and a byte such as '('
	control            // in a CSI sequence
	command            // in an OSC string, which BEL also ends
	text               // in a DCS, SOS, PM or APC string
	textEscape         // after an ESC in such a string
)

func (s state) next(b byte) state {
	switch {
	case b == can, b == sub:
		return ground
	case b == esc && s == text:
		return textEscape
	case b == esc && s == textEscape:
		return text // tmux's passthrough doubles each ESC that it wraps
	case b == esc:
		return escape
	case s == escape, s == textEscape:
		return afterEscape(b)
	case s == intermediate && b >= '0', s == control && b >= '@', s == command && b == bel:
		return ground
	}
	return s
}

func afterEscape(b byte) state {
	switch {
	case b == '[':
		return control
	case b == ']':
		return command
	case b == 'P', b == 'X', b == '^', b == '_':
		return text
	case b >= ' ' && b < '0':
		return intermediate
	}
	return ground
}

func isTitle(seq []byte) bool {
	if !bytes.HasPrefix(seq, []byte("\x1b]0;")) && !bytes.HasPrefix(seq, []byte("\x1b]2;")) {
		return false
	}
	// A title that another sequence cut short carries that sequence with it.
	body := bytes.TrimSuffix(seq[1:], []byte("\x1b\\"))
	return bytes.IndexByte(body, esc) < 0
}

func isGlobal(seq []byte) bool {
	switch seq[len(seq)-1] {
	case 'c':
		return string(seq) == "\x1bc"
	case 'J':
		return string(seq) == "\x1b[3J"
	case 'h', 'l':
		modes, private := bytes.CutPrefix(seq[:len(seq)-1], []byte("\x1b[?"))
		return private && namesAltScreen(modes)
	}
	return false
}

func namesAltScreen(modes []byte) bool {
	for mode := range bytes.SplitSeq(modes, []byte(";")) {
		switch string(mode) {
		case "47", "1047", "1049":
			return true
		}
	}
	return false
}
