package tmux

import (
	"fmt"
	"slices"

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

// A launch is a program for a new pane, and what makes that pane ours.
type launch struct {
	lead  bool
	argv  []string
	setUp func(target string) script
}

// creatorArgs ends the arguments of any command that makes a pane.
func (l launch) creatorArgs(args ...string) []string {
	return slices.Concat(args, []string{"-d", "-P", "-F", answerPrefix + "#{pane_id}", "--"}, l.argv)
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
	// A script cannot learn the new pane's ID, but its index is known.
	s := script{cmd("split-window", l.creatorArgs(split...)...)}
	s = append(s, l.setUp(fmt.Sprintf("%s.%d", w.id(), index))...)
	return w.rearrange(whole, s...), true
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
	return w.rearrange(whole), true
}

// rearrange runs the given commands and applies a layout, unless the window
// has changed since the snapshot. It keeps the zoom.
func (w window) rearrange(whole layout.Cell, first ...command) command {
	s := append(script(first), cmd("select-layout", "-t", w.id(), formatLayout(whole)))
	zoom := has("window_zoomed_flag").not()
	if w[0].zoomed {
		s, zoom = append(s, cmd("resize-pane", "-Z", "-t", w.id())), zoom.not()
	}
	return when(w.id(), equal("window_layout", w[0].windowLayout).and(zoom), s...)
}
