package board

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ciurma/internal/plain"
)

// clip cuts a styled line to width columns.
func clip(line string, width int) string { return ansi.Truncate(line, max(width, 0), "…") }

// pad makes a styled line exactly width columns wide.
func pad(line string, width int) string {
	line = clip(line, width)
	return line + strings.Repeat(" ", max(width-ansi.StringWidth(line), 0))
}

// spread puts right at the end of the line, if there is room for it beside left.
func spread(left, right string, width int) string {
	if room := width - ansi.StringWidth(right); room > ansi.StringWidth(left) {
		return pad(left, room) + right
	}
	return left
}

// wrap makes text safe to show, and breaks it into lines of at most width
// columns. It leaves nothing out, and the rest of a broken line keeps its indent.
func wrap(text string, width int) []string {
	var lines []string
	for line := range strings.SplitSeq(strings.ReplaceAll(plain.Text(text), "\t", "    "), "\n") {
		indent := line[:min(len(line)-len(strings.TrimLeft(line, " ")), max(width/2, 0))]
		room := max(width-len(indent), 2)
		for part := range strings.SplitSeq(ansi.Hardwrap(ansi.Wrap(line[len(indent):], room, ""), room, true), "\n") {
			lines = append(lines, indent+part)
		}
	}
	return lines
}

// atMost keeps the first n lines, and marks the last one if more followed.
func atMost(lines []string, n int) []string {
	if n <= 0 {
		return nil
	} else if len(lines) <= n {
		return lines
	}
	return append(lines[:n-1:n-1], lines[n-1]+" …")
}

// fill makes lines exactly n long.
func fill(lines []string, n int) []string {
	n = max(n, 0)
	return append(lines, make([]string, max(n-len(lines), 0))...)[:n]
}

// window returns the bounds of the size items, out of n, that surround the cursor.
func window(n, size, cursor int) (from, to int) {
	size = max(min(size, n), 0)
	from = max(min(cursor-size/2, n-size), 0)
	return from, from + size
}

// joinDots joins the parts that are not empty.
func joinDots(parts ...string) string {
	return plain.Join(" · ", parts...)
}

func plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
