package board

import "math"

// A scroller moves a cursor through items of one or more rows each. It lays
// out only those that it passes, so that their number costs nothing.
type scroller struct {
	items  int
	layOut func(item int) []string // at least one row

	height      int
	top, cursor spot
	rows        map[int][]string // of the items that have been laid out
}

// A spot is one row of an item.
type spot struct{ item, row int }

func (a spot) before(b spot) bool { return a.item < b.item || a.item == b.item && a.row < b.row }

// reset is for when the items, or the way that they are laid out, have changed.
func (s *scroller) reset(items int) {
	s.items, s.rows = items, map[int][]string{}
	last := max(items-1, 0)
	s.top, s.cursor = spot{item: min(s.top.item, last)}, spot{item: min(s.cursor.item, last)}
}

func (s *scroller) rowsOf(item int) []string {
	if s.rows[item] == nil {
		s.rows[item] = s.layOut(item)
	}
	return s.rows[item]
}

// step returns the spot that is some rows further down, or the nearest that there is.
func (s *scroller) step(from spot, by int) spot {
	switch {
	case s.items == 0, by == -math.MaxInt32:
		return spot{}
	case by == math.MaxInt32:
		return spot{s.items - 1, len(s.rowsOf(s.items-1)) - 1}
	}
	at := spot{from.item, from.row + by}
	for at.row < 0 && at.item > 0 {
		at = spot{at.item - 1, at.row + len(s.rowsOf(at.item-1))}
	}
	for at.item < s.items-1 && at.row >= len(s.rowsOf(at.item)) {
		at = spot{at.item + 1, at.row - len(s.rowsOf(at.item))}
	}
	return spot{at.item, max(min(at.row, len(s.rowsOf(at.item))-1), 0)}
}

// move shifts the cursor. The screen goes with it, unless that is by a single row.
func (s *scroller) move(by int) {
	s.cursor = s.step(s.cursor, by)
	if by < -1 || by > 1 {
		s.top = s.step(s.top, by)
	}
}

// jump puts the cursor on an item, near the top of the screen.
func (s *scroller) jump(item int) {
	s.cursor = spot{item: item}
	s.top = s.step(s.cursor, -1)
}

// fit keeps the cursor on a screen of some height, and that screen full.
func (s *scroller) fit(height int) {
	s.height = max(height, 1)
	for _, lowest := range []spot{s.cursor, s.step(s.step(spot{}, math.MaxInt32), 1-s.height)} {
		if lowest.before(s.top) {
			s.top = lowest
		}
	}
	if highest := s.step(s.cursor, 1-s.height); s.top.before(highest) {
		s.top = highest
	}
}

// visible returns the spots on the screen.
func (s *scroller) visible() (spots []spot) {
	for at := s.top; s.items > 0 && len(spots) < s.height; at = s.step(at, 1) {
		if len(spots) > 0 && at == spots[len(spots)-1] {
			break
		}
		spots = append(spots, at)
	}
	return spots
}

// click puts the cursor on a row of the screen, if that shows anything.
func (s *scroller) click(y int) {
	if spots := s.visible(); y >= 0 && y < len(spots) {
		s.cursor = spots[y]
	}
}
