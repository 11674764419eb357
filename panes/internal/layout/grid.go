// Package layout is the arithmetic of sharing a screen among panes.
//
// Sizes are in character cells, and neighbours are one cell apart, for the
// border between them.
package layout

// The least that a teammate's pane may have.
const (
	minWidth  = 39
	minHeight = 10
)

// A Rect is a part of a window.
type Rect struct{ X, Y, Width, Height int }

// An Area is the room that a team has in one window.
type Area struct {
	Rect

	// Top and Bottom count the rows at that edge which a label takes from the
	// panes that touch it. Other labels lie on borders and cost nothing.
	Top, Bottom int
}

// Team gives the lead the left of the area and n teammates a grid of the rest.
// The lead's width does not depend on n, so that spawning does not reflow it.
// If any teammate would be too small, Team reports false.
func Team(a Area, n int) (Cell, bool) {
	if n == 0 {
		return Cell{Rect: a.Rect}, true
	}
	lead, rest := a.Rect, a
	lead.Width = leadWidth(a.Width)
	rest.X += lead.Width + 1
	rest.Width -= lead.Width + 1
	grid, ok := Grid(rest, n)
	return group(a.Rect, Across, []Cell{{Rect: lead}, grid}), ok
}

// leadWidth is half of a narrow window, 80 columns of a wide one, and two
// fifths of a very wide one.
func leadWidth(width int) int {
	return max(minWidth+1, min(width/2, 80), width*2/5)
}

// Grid shares the area evenly among n teammates, in reading order.
// If any would be too small, Grid reports false.
func Grid(a Area, n int) (Cell, bool) {
	columns := bestColumns(a, n)
	if columns == 0 {
		return Cell{}, false
	}
	heights := share(a.Height-a.Top-a.Bottom, ceilDiv(n, columns))
	heights[0] += a.Top
	heights[len(heights)-1] += a.Bottom

	var rows []Cell
	next := a.Rect
	for i, height := range heights {
		next.Height = height
		count := ceilDiv(n, len(heights)-i)
		rows = append(rows, row(next, count))
		n -= count
		next.Y += height + 1
	}
	return group(a.Rect, Down, rows), true
}

func row(r Rect, n int) Cell {
	var cells []Cell
	next := r
	for _, width := range share(r.Width, n) {
		next.Width = width
		cells = append(cells, Cell{Rect: next})
		next.X += width + 1
	}
	return group(r, Across, cells)
}

// bestColumns picks the grid whose panes hold the largest terminal of the
// usual shape, four columns to a row. It returns 0 if no grid fits.
func bestColumns(a Area, n int) int {
	var best, bestScore int
	for columns := 1; columns <= n; columns++ {
		width := each(a.Width, columns)
		height := each(a.Height-a.Top-a.Bottom, ceilDiv(n, columns))
		if score := min(width, 4*height); fits(width, height) && score > bestScore {
			best, bestScore = columns, score
		}
	}
	return best
}

// share cuts a length into n parts that differ by one cell at most.
func share(length, n int) []int {
	parts := make([]int, n)
	for i := range parts {
		parts[i] = each(length+i, n)
	}
	return parts
}

// each is the smallest of n even parts of a length.
func each(length, n int) int { return (length - (n - 1)) / n }

func ceilDiv(a, b int) int { return (a + b - 1) / b }
