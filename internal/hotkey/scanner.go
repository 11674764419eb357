package hotkey

import (
	"slices"
	"time"
)

const (
	// SequenceWait is how long the rest of a half-read escape sequence may take.
	SequenceWait = 50 * time.Millisecond
	// OpenTimeout is how long what the key opens may take to get the keyboard.
	OpenTimeout = 5 * time.Second
)

const (
	bel = 0x07
	esc = 0x1b

	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"

	// maxSequence is longer than any encoding of a key.
	maxSequence = 48
)

// A Scanner removes its Key from a stream of input, with the typing that was
// meant for what the key opens. Inside a bracketed paste it removes nothing.
type Scanner struct {
	Key Key

	seq     []byte // the unfinished escape sequence
	passed  int    // how much of seq has gone on already
	pasting bool
	reply   bool // in an OSC reply, whose closing BEL is not ctrl+g
	down    bool // the key was pressed and has not been released

	out       []byte
	pressed   bool
	pressedAt int // how much of out came before the press
}

// Scan returns the part of p that is the program's, and whether the key was pressed.
// It may hold back the start of a sequence, but never a lone Esc.
//
// What is typed after the key, or while that is opening something, is dropped: it might
// answer the program's dialog. An escape sequence is not, since it may be a reply that the program awaits.
func (s *Scanner) Scan(p []byte, opening bool) (rest []byte, pressed bool) {
	opening = opening && len(s.seq) == 0 && !s.reply && !s.pasting
	rest, pressed = s.withoutKey(p)
	ahead := len(rest) // where the typing ahead begins
	if opening {
		ahead = 0
	} else if pressed {
		ahead = s.pressedAt
	}
	if i := slices.Index(rest[ahead:], esc); i >= 0 {
		return slices.Delete(rest, ahead, ahead+i), pressed
	}
	return rest[:ahead], pressed
}

// withoutKey removes the key, and leaves every other byte as it is.
func (s *Scanner) withoutKey(p []byte) (rest []byte, pressed bool) {
	s.out, s.pressed = make([]byte, 0, len(p)), false
	for _, b := range p {
		if len(s.seq) == 0 || !s.extend(b) {
			s.begin(b)
		}
	}
	if len(s.seq) == 1 || s.pasting {
		s.pass()
	}
	return s.out, s.pressed
}

// Waiting reports whether the input stopped short. If no more follows soon,
// the caller should Flush.
func (s *Scanner) Waiting() bool { return s.passed < len(s.seq) || s.reply }

// Flush gives up waiting and returns what was held back.
func (s *Scanner) Flush() []byte {
	s.out, s.reply = nil, false
	s.pass()
	return s.out
}

// begin takes a byte that continues no sequence.
func (s *Scanner) begin(b byte) {
	endsReply := s.reply && b == bel
	s.reply = s.reply && b >= ' '
	switch {
	case b == esc:
		s.seq = append(s.seq, b)
	case b == s.Key.legacy() && !s.pasting && !endsReply:
		s.notePress()
	default:
		s.out = append(s.out, b)
	}
}

// extend adds b to the unfinished sequence, or ends that and reports false.
func (s *Scanner) extend(b byte) bool {
	switch {
	case len(s.seq) == 1 && b == s.Key.legacy() && s.passed == 0: // with Alt it is another key
		s.seq = append(s.seq, b)
		s.end()
	case len(s.seq) == 1 && (b == '[' || b == ']'), s.inCSI() && b >= ' ' && b < '@':
		s.seq = append(s.seq, b)
	case s.inCSI() && b >= '@' && b <= '~':
		s.seq = append(s.seq, b)
		s.finishCSI()
	default:
		s.reply = string(s.seq) == "\x1b]" && b >= '0' && b <= '9'
		s.end()
		return false
	}
	return true
}

func (s *Scanner) inCSI() bool {
	return len(s.seq) > 1 && len(s.seq) < maxSequence && s.seq[1] == '['
}

func (s *Scanner) finishCSI() {
	switch seq := string(s.seq); {
	case seq == pasteStart, seq == pasteEnd:
		s.pasting = seq == pasteStart
	case !s.pasting && s.passed == 0 && s.take(decode(seq)):
		s.seq = s.seq[:0]
	}
	s.end()
}

// take reports whether the event belongs to the key.
func (s *Scanner) take(e event) bool {
	if e.code != int(s.Key) {
		return false
	}
	if e.kind == press {
		s.down = e.modifiers == ctrl
		if s.down {
			s.notePress()
		}
		return s.down
	}
	ours := s.down || e.modifiers == ctrl // Ctrl may be let go first
	s.down = s.down && e.kind != release
	return ours
}

func (s *Scanner) notePress() {
	if !s.pressed {
		s.pressed, s.pressedAt = true, len(s.out)
	}
}

func (s *Scanner) pass() {
	s.out = append(s.out, s.seq[s.passed:]...)
	s.passed = len(s.seq)
}

func (s *Scanner) end() {
	s.pass()
	s.seq, s.passed = s.seq[:0], 0
}
