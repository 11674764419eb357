package preview

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ciurma/internal/color"
)

// A line is part of a preview, before it is fitted to a terminal.
type line struct {
	style  style
	gutter string // stands before the text, and says what it is
	text   string
	prose  bool // it is broken between words, which may drop a space
}

// A style is how a line looks. Colour only repeats what its gutter or its words say.
type style int

const (
	normal style = iota
	strong
	faint // says nothing of what would be done
	unchanged
	added
	removed
	warning
)

func (s style) paint(text string) string {
	const grey = 244
	var look ansi.Style
	switch s {
	case normal, unchanged:
		return text
	case strong:
		look = look.Bold()
	case faint:
		look = look.ForegroundColor(ansi.IndexedColor(grey))
	case added:
		look = look.ForegroundColor(ansi.Green)
	case removed:
		look = look.ForegroundColor(ansi.Red)
	case warning:
		look = look.ForegroundColor(ansi.IndexedColor(color.Orange.Text))
	}
	return look.Styled(text)
}

// Rows returns the preview in rows of at most width columns, or unbroken if width is 0.
// The first few, as many as needed says, are enough to answer on. Context and remarks follow them.
func (p *Preview) Rows(width int, coloured bool) (rows []string, needed int) {
	for _, l := range p.lines {
		for _, row := range l.wrap(width) {
			if coloured {
				row = l.style.paint(row)
			}
			rows = append(rows, row)
		}
		if l.style != faint && l.style != unchanged {
			needed = len(rows)
		}
	}
	return rows, needed
}

// Skippable counts the first rows, which one who sees all of the headline can
// do without: the title of a lone diff, and all but a line of its context.
func (p *Preview) Skippable(width int) (rows int) {
	first := slices.IndexFunc(p.lines, line.changed)
	if !p.loneDiff || first < 0 {
		return 0
	}
	if p.lines[first-1].style == unchanged {
		first--
	}
	for _, l := range p.lines[:first] {
		rows += len(l.wrap(width))
	}
	return rows
}

// wrap marks the rows that continue a line, so that none passes for a line of its own.
func (l line) wrap(width int) []string {
	text := expandTabs(l.text)
	if width == 0 || len(l.gutter)+len(text) <= width {
		return []string{l.gutter + text}
	}
	first, rest := l.gutter, strings.Repeat(" ", max(ansi.StringWidth(l.gutter)-2, 0))+"↪ "
	if l.prose {
		indent := text[:min(len(text)-len(strings.TrimLeft(text, " ")), width/2)]
		first, rest, text = l.gutter+indent, l.gutter+indent, text[len(indent):]
	}
	room := max(width-ansi.StringWidth(rest), 2)
	if l.prose {
		text = ansi.Wrap(text, room, "")
	}
	rows := strings.Split(ansi.Hardwrap(text, room, true), "\n")
	for i := range rows {
		rows[i], first = first+rows[i], rest
	}
	return rows
}

func expandTabs(text string) string { return strings.ReplaceAll(text, "\t", "    ") }
