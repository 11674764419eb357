package board

import (
	"slices"
	"time"

	"ciurma/internal/team"
)

const (
	idleShown = 3                // idle teammates that have a row before the rest fold
	hideAfter = 30 * time.Second // how long everyone is idle before all idle rows fold
)

// A row is something that can be selected, known by what it is and not by
// where it stands.
type row struct {
	kind rowKind
	id   string // a request's or a task's, or a member's name
}

type rowKind int

const (
	requestRow rowKind = iota + 1
	memberRow
	foldRow
	taskRow
	eventRow
)

// rows returns what up and down move through, from the top, as far as the history.
func (m *model) rows() []row {
	var rows []row
	if m.showTasks {
		for _, t := range m.team.list.Tasks {
			rows = append(rows, row{taskRow, t.ID})
		}
		return rows
	}
	for _, r := range m.queue.requests {
		rows = append(rows, row{requestRow, r.ID})
	}
	shown, folded := m.partitionMembers()
	for _, p := range shown {
		rows = append(rows, row{memberRow, p.Name})
	}
	if len(folded) > 0 {
		rows = append(rows, row{kind: foldRow})
	}
	return rows
}

// cursor returns the index of the selected row, or -1.
func (m *model) cursor(rows []row) int { return slices.Index(rows, m.selected) }

// move shifts the selection. With none, down starts at the top and up at the bottom.
func (m *model) move(by int) {
	if m.moveInHistory(by) {
		return
	}
	rows := m.rows()
	at := m.cursor(rows)
	if at < 0 && by == -1 {
		at = len(rows)
	}
	if len(rows) > 0 {
		m.selected = rows[max(min(at+by, len(rows)-1), 0)]
	}
}

// partitionMembers divides the members into those who have a row and the idle ones who share one.
func (m *model) partitionMembers() (shown, folded []team.Presence) {
	idle := 0
	for _, p := range m.team.Members {
		foldable := p.State == team.Idle && p.Name != team.Lead && len(p.Troubles) == 0 && !m.unfolded
		hidden := p.Since.Before(m.allIdleAt)
		if foldable && !hidden {
			idle++
		}
		inView := p.Name == m.viewed || m.selected == row{memberRow, p.Name}
		if foldable && !inView && (hidden || idle > idleShown) {
			folded = append(folded, p)
		} else {
			shown = append(shown, p)
		}
	}
	return shown, folded
}

// unfold gives every member a row, and selects the first that had none.
func (m *model) unfold() {
	if _, folded := m.partitionMembers(); len(folded) > 0 {
		m.unfolded, m.selected = true, row{memberRow, folded[0].Name}
	}
}

// longIdle reports whether nobody has been at work for hideAfter. A lead that
// is a shell or a script does not count, since it is always working.
func longIdle(members []team.Presence, now time.Time) bool {
	return !slices.ContainsFunc(members, func(p team.Presence) bool {
		if p.Name == team.Lead && p.Kind == team.Command {
			return false
		}
		return p.State.Busy() || p.State == team.Idle && now.Sub(p.Since) < hideAfter
	})
}
