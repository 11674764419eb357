package tmux

import (
	"fmt"
	"slices"

	"ciurma/internal/diag"
	"ciurma/panes/internal/layout"
)

// A window is its panes, of which there is at least one, by index.
type window []pane

func (w window) id() string { return w[0].window }

func (w window) pane(id string) (pane, bool) {
	i := slices.IndexFunc(w, func(p pane) bool { return p.id == id })
	if i < 0 {
		return pane{}, false
	}
	return w[i], true
}

func (w window) ids(keep func(pane) bool) []string {
	var ids []string
	for _, p := range w {
		if keep(p) {
			ids = append(ids, p.id)
		}
	}
	return ids
}

// A region is the cell of a window that holds the team's panes and no others.
// It stays a cell of its own, so tmux hands the room of a pane that exits to
// another of ours, and in the end back to the lead.
type region struct {
	window    window
	whole     layout.Cell
	cell      layout.Cell
	teammates int
	hasLead   bool
}

// region finds the room that the team may rearrange: that of the lead and the
// teammates, or of the teammates alone if the user has split the lead's pane.
// There is none if the user's panes are mixed in with the teammates.
func (w window) region() (region, bool) {
	whole, err := parseLayout(w[0].windowLayout)
	diag.Ignore("read a tmux window's layout", err)
	// select-layout fills cells by pane index, whichever panes they name.
	if err != nil || !slices.Equal(whole.Panes(), w.ids(func(pane) bool { return true })) {
		return region{}, false
	}
	ours, teammates := w.ids(pane.isOurs), w.ids(pane.isTeammate)
	for _, ids := range [][]string{ours, teammates} {
		if cell, ok := whole.Find(ids); ok {
			return region{w, whole, cell, len(teammates), len(ids) > len(teammates)}, true
		}
	}
	return region{}, false
}

// arranged returns the whole window with the region shared out, if that fits.
func (r region) arranged() (layout.Cell, bool) {
	arrange := layout.Grid
	if r.hasLead {
		arrange = layout.Team
	}
	cell, ok := arrange(r.area(), r.teammates)
	return r.whole.With(cell), ok
}

func (r region) area() layout.Area {
	a := layout.Area{Rect: r.cell.Rect}
	switch at := r.window[0].labelsAt; {
	case at == "top" && a.Y == 0:
		a.Top = 1
	case at == "bottom" && a.Y+a.Height == r.whole.Height:
		a.Bottom = 1
	}
	return a
}

// add returns the command that gives the window one more pane, if it has room.
// A lead goes before the region's other panes, and a teammate after them.
func (w window) add(l launch) (command, bool) {
	r, ok := w.region()
	if !ok || l.lead && r.hasLead {
		return "", false
	}
	ids := r.cell.Panes()
	var split []string
	var index int
	if l.lead {
		first, _ := w.pane(ids[0])
		r.hasLead, split, index = true, []string{"-b", "-t", first.id}, first.index
	} else {
		last, _ := w.pane(ids[len(ids)-1])
		r.teammates, split, index = r.teammates+1, []string{"-t", last.id}, last.index+1
	}
	whole, ok := r.arranged()
	if !ok {
		return "", false
	}
	setUp := append(l.setUp(fmt.Sprintf("%s.%d", w.id(), index)), w.selectLayout(whole))
	return w.ifUnchanged(
		cmd("split-window", l.creatorArgs(split...)...),
		confirm(w.id(), equal("window_id", w.id()), len(w)+1, setUp)), true
}

// rebalance returns the command that evens the region out, if it needs that.
func (w window) rebalance() (command, bool) {
	r, ok := w.region()
	if !ok {
		return "", false
	}
	whole, ok := r.arranged()
	if !ok || whole.LooksLike(r.whole) {
		return "", false
	}
	return w.ifUnchanged(w.selectLayout(whole)), true
}

func (w window) selectLayout(whole layout.Cell) command {
	return cmd("select-layout", "-t", w.id(), formatLayout(whole))
}

// ifUnchanged runs commands unless the window has changed since the snapshot.
// It brings back the zoom, which they may end.
func (w window) ifUnchanged(s ...command) command {
	sameZoom := has("window_zoomed_flag").not()
	if w[0].zoomed {
		s, sameZoom = append(s, cmd("resize-pane", "-Z", "-t", w.id())), has("window_zoomed_flag")
	}
	return when(w.id(), equal("window_layout", w[0].windowLayout).and(sameZoom), s...)
}
