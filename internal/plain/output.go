package plain

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Output turns what a program wrote to a terminal into lines of text. Cursor
// moves become spaces and line breaks, a line that was written over keeps its
// last form, and other escape sequences are dropped.
func Output(raw []byte) string {
	var page page
	var state byte
	for len(raw) > 0 {
		seq, _, n, next := ansi.DecodeSequence(raw, state, nil)
		raw, state = raw[max(n, 1):], next
		switch {
		case len(seq) == 0:
		case ansi.HasCsiPrefix(seq):
			page.move(seq[len(seq)-1])
		case seq[0] == '\r':
			page.rewound = true
		case seq[0] == '\n':
			page.endLine()
		case seq[0] == '\t' || seq[0] >= ' ' && (seq[0] < 0x7f || seq[0] >= 0xc0):
			page.write(seq)
		}
	}
	page.endLine()
	return strings.Join(page.lines, "\n")
}

type page struct {
	lines   []string
	line    []byte
	rewound bool // the cursor is back at the start of the line
}

func (p *page) write(text []byte) {
	if p.rewound {
		p.line, p.rewound = p.line[:0], false
	}
	p.line = append(p.line, text...)
}

func (p *page) move(final byte) {
	switch final {
	case 'C', 'G':
		p.line, p.rewound = append(p.line, ' '), false
	case 'A', 'B', 'E', 'F', 'H', 'd', 'f':
		p.endLine()
	}
}

func (p *page) endLine() {
	if line := strings.TrimRightFunc(Text(string(p.line)), unicode.IsSpace); line != "" {
		p.lines = append(p.lines, line)
	}
	p.line = p.line[:0]
}
