package board

import (
	"strings"

	"ciurma/internal/plain"
)

const previewIndent = "    "

// requestInView is the index of the selected request, or else of the oldest.
func (m *model) requestInView() int {
	if m.selected.kind != requestRow {
		return 0
	}
	return max(m.queue.index(m.selected.id), 0)
}

// onQueue reports whether the overview's keys are for the request in view.
func (m *model) onQueue() bool {
	return len(m.queue.requests) > 0 && m.team.err == nil && !m.showTasks && (m.selected == row{} || m.selected.kind == requestRow)
}

func (m *model) queueFailure() []string {
	return m.paragraph(yellow, "Waiting requests are unknown: "+m.queue.err.Error(), 2)
}

// A queueView is how much of the queue the overview has room for.
type queueView struct {
	from, to int      // the requests that have a row
	rows     []string // of the request in view
	more     int      // how many of its rows are left out
	unread   int      // how many of those that it takes to answer are not on the screen
}

// viewQueue gives the queue half of the overview, or more if the request in view
// can then be answered there. A notice that comes or goes moves nothing.
func (m *model) viewQueue() queueView {
	const (
		footer     = 2 // with a notice
		forMembers = 8 // which give way, all but their heading, to what must be read
	)
	top, inView := len(m.header()), m.requestInView()
	room := m.height - top - footer - len(m.offerLines())
	var v queueView
	v.from, v.to = window(len(m.queue.requests), max(room/6, 1), inView)
	if m.showTasks {
		return v
	}
	rows, needed := m.rowsOf(m.queue.requests[inView], m.width-len(previewIndent))
	list := 1 + v.to - v.from
	n := room/2 - list
	if m.onQueue() && list+needed+2 <= room {
		n = max(n, needed+1, room-list-forMembers)
	}
	if n < len(rows) {
		n = max(n-1, 0) // for the line that says so
	}
	v.rows = rows[:min(n, len(rows))]
	v.more = len(rows) - len(v.rows)
	aboveFooter := m.height - len(m.footer()) - top - 2 - (inView - v.from)
	v.unread = max(needed-min(len(v.rows), aboveFooter), 0)
	return v
}

// requestLines lists the waiting requests, with the one in view laid out under its row.
func (m *model) requestLines() []string {
	if m.queue.err != nil {
		return m.queueFailure()
	}
	requests := m.queue.requests
	if len(requests) == 0 {
		return nil
	}
	v := m.viewQueue()
	lines := []string{m.heading(orange, plural(len(requests), "request waits", "requests wait")+" for you", offscreenCounts(v.from, v.to, len(requests)))}
	for i, r := range requests[v.from:v.to] {
		lines = append(lines, m.marker(row{requestRow, r.ID})+m.name(r.Member)+" "+m.headline(r))
		if v.from+i != m.requestInView() {
			continue
		}
		for _, text := range v.rows {
			lines = append(lines, previewIndent+text)
		}
		if v.more > 0 {
			lines = append(lines, previewIndent+m.paint(grey, "… "+plural(v.more, "more line", "more lines")+", which enter shows"))
		}
	}
	return lines
}

// headline is more of a request's than a row can show, and so little that it is quick to draw.
func (m *model) headline(r request) string {
	const bytesPerColumn = 4
	return strings.ToValidUTF8(r.Headline[:min(len(r.Headline), bytesPerColumn*(m.width+1))], "")
}

// name gives a member's name in its colour.
func (m *model) name(name string) string {
	return m.bold(memberColor(m.team.Member(name).Color), plain.Line(name))
}
