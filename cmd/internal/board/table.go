package board

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A column is a title over cells of styled text.
type column struct {
	title  string
	cells  []string
	widest int
	right  bool
	spare  int // if not 0, it may be left out for lack of room: the highest first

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
			c.width = max(c.width, min(ansi.StringWidth(cell), c.widest))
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

func (t table) used() (width int) {
	for _, c := range t.columns {
		width += c.width + len(t.gap)
	}
	return width
}

// shrink leaves out spare columns until the rest fit in width, or none is spare.
func (t *table) shrink(width int) {
	for len(t.columns) > 0 && t.used() > width {
		spare := slices.MaxFunc(t.columns, func(a, b column) int { return a.spare - b.spare })
		if spare.spare == 0 {
			return
		}
		t.columns = slices.DeleteFunc(t.columns, func(c column) bool { return c.title == spare.title })
	}
}

func (t table) titles() string    { return t.join(func(c column) string { return c.title }) }
func (t table) line(i int) string { return t.join(func(c column) string { return c.cells[i] }) }

func (t table) join(cell func(column) string) string {
	parts := make([]string, len(t.columns))
	for i, c := range t.columns {
		text := cell(c)
		if c.right {
			text = strings.Repeat(" ", max(c.width-ansi.StringWidth(text), 0)) + text
		}
		parts[i] = pad(text, c.width)
	}
	return strings.TrimRight(strings.Join(parts, t.gap), " ")
}
