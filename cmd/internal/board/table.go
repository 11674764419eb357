package board

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A column is a title over cells of styled text.
type column struct {
	title      string
	cells      []string
	maxWidth   int
	alignRight bool
	dropOrder  int // when room is short, the column with the highest is dropped first; 0 is never

	width int
}

// A table lines its columns up. The last has whatever room the others leave.
type table struct {
	columns []column
	gap     string
}

// newTable fits columns into width. It leaves out the empty ones.
func newTable(width int, columns []column) table {
	const leastForLast, ampleForLast = 12, 30
	t, last := table{gap: "  "}, columns[len(columns)-1]
	for _, c := range columns[:len(columns)-1] {
		for _, cell := range c.cells {
			c.width = max(c.width, min(ansi.StringWidth(cell), c.maxWidth))
		}
		if c.width > 0 {
			c.width = max(c.width, len(c.title))
			t.columns = append(t.columns, c)
		}
	}
	if width-t.used() < ampleForLast {
		t.gap = " "
	}
	t.shrink(width - leastForLast)
	last.width = max(width-t.used(), 0)
	t.columns = append(t.columns, last)
	return t
}

func (t table) lastWidth() int { return t.columns[len(t.columns)-1].width }

func (t table) used() (width int) {
	for _, c := range t.columns {
		width += c.width + len(t.gap)
	}
	return width
}

// shrink drops columns, by dropOrder, until the rest fit in width or none may go.
func (t *table) shrink(width int) {
	for len(t.columns) > 0 && t.used() > width {
		next := slices.MaxFunc(t.columns, func(a, b column) int { return a.dropOrder - b.dropOrder })
		if next.dropOrder == 0 {
			return
		}
		t.columns = slices.DeleteFunc(t.columns, func(c column) bool { return c.title == next.title })
	}
}

func (t table) titles() string    { return t.join(func(c column) string { return c.title }) }
func (t table) line(i int) string { return t.join(func(c column) string { return c.cells[i] }) }

func (t table) join(cell func(column) string) string {
	parts := make([]string, len(t.columns))
	for i, c := range t.columns {
		text := cell(c)
		if c.alignRight {
			text = strings.Repeat(" ", max(c.width-ansi.StringWidth(text), 0)) + text
		}
		parts[i] = pad(text, c.width)
	}
	return strings.TrimRight(strings.Join(parts, t.gap), " ")
}
