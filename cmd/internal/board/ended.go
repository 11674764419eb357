package board

import "slices"

// ended reports whether the team is over, so that the board can only show it.
func (m *model) ended() bool { return m.team.Meta.Ended() }

// condition is the header's word on the team.
func (m *model) condition() string {
	if m.ended() {
		return "ended " + m.team.Meta.EndedAt.Local().Format("2006-01-02 15:04") + ", read-only"
	}
	return string(m.team.Condition)
}

// refuseIfEnded reports whether a key of the overview would act on a team that
// has ended, and then says why it does nothing.
func (m *model) refuseIfEnded(key string) bool {
	acting := map[rowKind][]string{
		memberRow: {"enter", "m", "i", "x", "X", "r", "R"},
		taskRow:   {"a", "r", "c"},
	}
	if !m.ended() || key != "p" && !slices.Contains(acting[m.selected.kind], key) {
		return false
	}
	m.notice = notice{text: "The team has ended, so the board is read-only.", failed: true}
	return true
}

// readOnlyHints is hints for a team that has ended.
func (m *model) readOnlyHints() []string {
	hints := []string{"↑↓", "select", "ctrl+t", "tasks"}
	if m.onWorktree() {
		return append([]string{"d", "diff", "L", "land"}, hints...)
	}
	if m.selected != (row{}) && m.selected.kind != memberRow {
		return append([]string{"enter", "read"}, hints...)
	}
	return hints
}
