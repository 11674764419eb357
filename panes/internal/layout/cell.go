package layout

import "slices"

// A Direction is the way in which the parts of a cell follow each other.
type Direction int

// The directions. A cell that is one pane has none.
const (
	Across Direction = iota + 1 // left to right
	Down                        // top to bottom
)

// A Cell is a pane, or a rectangle that is cut into smaller cells.
type Cell struct {
	Rect
	Pane      string // the pane's ID; empty if it is cut up, or only planned
	Direction Direction
	Parts     []Cell
}

func group(r Rect, d Direction, parts []Cell) Cell {
	if len(parts) == 1 {
		return parts[0]
	}
	return Cell{Rect: r, Direction: d, Parts: parts}
}

// leaves returns the cells that are panes, depth first.
func (c Cell) leaves() []Cell {
	if len(c.Parts) == 0 {
		return []Cell{c}
	}
	var all []Cell
	for _, part := range c.Parts {
		all = append(all, part.leaves()...)
	}
	return all
}

// Panes returns the IDs of the leaves.
func (c Cell) Panes() []string {
	var ids []string
	for _, leaf := range c.leaves() {
		ids = append(ids, leaf.Pane)
	}
	return ids
}

// Find returns the cell that holds the given panes and no other, if any does.
func (c Cell) Find(ids []string) (Cell, bool) {
	if slices.Equal(slices.Sorted(slices.Values(c.Panes())), slices.Sorted(slices.Values(ids))) {
		return c, true
	}
	for _, part := range c.Parts {
		if found, ok := part.Find(ids); ok {
			return found, true
		}
	}
	return Cell{}, false
}

// With returns a copy of c in which other replaces the cell in the same place.
func (c Cell) With(other Cell) Cell {
	if c.Rect == other.Rect {
		return other
	}
	c.Parts = slices.Clone(c.Parts)
	for i, part := range c.Parts {
		c.Parts[i] = part.With(other)
	}
	return c
}

// LooksLike reports whether both cells put their panes in the same places.
func (c Cell) LooksLike(other Cell) bool {
	return slices.EqualFunc(c.leaves(), other.leaves(), func(a, b Cell) bool { return a.Rect == b.Rect })
}
