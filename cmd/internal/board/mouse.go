package board

import (
	"strings"

	tea "charm.land/bubbletea/v2"
)

// wheelLines is how far a page moves for one step of the wheel.
const wheelLines = 3

// onMouse selects or scrolls, and never acts. While a question or a held key
// waits, its subject stays selected.
func (m *model) onMouse(mouse tea.Mouse) {
	if m.team == nil || m.held != nil {
		return
	}
	var by int
	switch mouse.Button {
	case tea.MouseWheelUp:
		by = -1
	case tea.MouseWheelDown:
		by = 1
	}
	switch {
	case m.page != nil:
		m.page.scroll(by * wheelLines)
	case m.prompt != nil:
	case m.diff != nil && mouse.Button == tea.MouseLeft:
		m.diff.click(mouse.Y - diffHeaderLines)
	case m.diff != nil:
		m.diff.move(by * wheelLines)
	case by != 0:
		m.move(by)
	case mouse.Button == tea.MouseLeft:
		if r, ok := m.rowAt(mouse.Y); ok && m.showTasks == (r.kind == taskRow) {
			m.selected, m.notice = r, notice{}
		}
	}
}

// rowAt returns the row on a line of the overview. It draws that once more with
// tags in the margin, so that no view has to keep track of where its rows are.
func (m *model) rowAt(y int) (row, bool) {
	const tag = "\x00" // which no text on the board holds
	var rows []row
	tagged := *m
	tagged.mark = func(r row) string {
		rows = append(rows, r)
		return strings.Repeat(tag, len(rows))
	}
	room := m.height - len(m.footer())
	lines := tagged.overview(room)
	if y < 0 || y >= min(len(lines), room) {
		return row{}, false
	}
	n := strings.Count(lines[y], tag)
	if n == 0 {
		return row{}, false
	}
	return rows[n-1], true
}
