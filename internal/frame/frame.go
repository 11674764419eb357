// Package frame cuts a program's output where a terminal can be interrupted:
// between escape sequences and between characters.
//
// The frames, joined, are the output byte for byte. An unfinished sequence,
// which a terminal could not act on yet, is held back until it is finished.
package frame

import (
	"bytes"
	"unicode/utf8"
)

// maxHeld bounds an unfinished sequence. A longer one, such as an image,
// is passed on in parts.
const maxHeld = 64 << 10

// A Kind says what a frame holds.
type Kind int

const (
	// Plain is any number of whole characters and sequences.
	Plain Kind = iota
	// Title is one sequence that sets the window's title.
	Title
	// Global is one sequence that reaches beyond the current screen: it
	// switches screens, erases the scrollback or resets the terminal.
	Global
	// Head is the start of a sequence too long to hold back.
	Head
	// Middle continues a Head.
	Middle
	// Tail ends what a Head began.
	Tail
)

// Whole reports whether frames of this kind make sense on their own.
func (k Kind) Whole() bool { return k < Head }

// A Frame is a piece of output. Its Data is valid only until the next Cut.
type Frame struct {
	Kind Kind
	Data []byte
}

// Text returns the title that a Title frame sets.
func (f Frame) Text() string {
	text := bytes.TrimSuffix(f.Data[len("\x1b]0;"):], []byte("\x1b\\"))
	return string(bytes.TrimSuffix(text, []byte{bel}))
}

// A Cutter frames one stream. The zero value is ready to use.
type Cutter struct {
	held        []byte
	state       state // after the last byte seen
	midSequence bool  // a Head went out and its Tail has not
}

// Cut takes the next bytes of the stream and emits the frames they complete.
func (c *Cutter) Cut(p []byte, emit func(Frame)) {
	seen := len(c.held)
	if seen > 0 {
		c.held = append(c.held, p...)
		p = c.held
	}
	rest := c.cut(p, seen, emit)
	switch {
	case len(rest) > 0 && c.midSequence:
		emit(Frame{Middle, rest})
		rest = nil
	case len(rest) > maxHeld:
		emit(Frame{Head, rest})
		rest, c.midSequence = nil, true
	}
	c.held = append(c.held[:0], rest...)
}

// cut emits the finished frames of p, whose first i bytes it has seen before,
// and returns the remainder.
func (c *Cutter) cut(p []byte, i int, emit func(Frame)) []byte {
	sent, start := 0, 0 // p[start:] is the sequence under way
	plainUpTo := func(end int) {
		if end > sent {
			emit(Frame{Plain, p[sent:end]})
		}
	}
	for ; i < len(p); i++ {
		if c.state == ground {
			n := bytes.IndexByte(p[i:], esc)
			if n < 0 {
				break
			}
			i += n
			start = i
		}
		c.state = c.state.next(p[i])
		if c.state != ground {
			continue
		}
		if kind := c.classify(p[start : i+1]); kind != Plain {
			plainUpTo(start)
			emit(Frame{kind, p[start : i+1]})
			sent, c.midSequence = i+1, false
		}
	}
	if c.state == ground {
		start = sent + wholeRunes(p[sent:])
	}
	plainUpTo(start)
	return p[start:]
}

func (c *Cutter) classify(seq []byte) Kind {
	switch {
	case c.midSequence:
		return Tail
	case isTitle(seq):
		return Title
	case isGlobal(seq):
		return Global
	}
	return Plain
}

// wholeRunes returns the length of p without a final, unfinished character.
func wholeRunes(p []byte) int {
	for i := len(p) - 1; i >= max(0, len(p)-utf8.UTFMax); i-- {
		if utf8.RuneStart(p[i]) && !utf8.FullRune(p[i:]) {
			return i
		}
	}
	return len(p)
}
