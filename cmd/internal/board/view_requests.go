package board

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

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
	return len(m.queue.requests) > 0 && m.team.err == nil && !m.showTasks && m.diff == nil && (m.selected == row{} || m.selected.kind == requestRow)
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

// viewQueue gives the queue half of the overview, or more if the request in view can
// then be answered there. The start of a diff gives way first, then the members' rows,
// and then those of the other requests. A notice that comes or goes moves nothing.
func (m *model) viewQueue() queueView {
	const (
		footer = 2 // with a notice
		fixed  = 3 // the headings of the queue and the members, and the line that says what is left out
	)
	top, inView := len(m.header()), m.requestInView()
	r := m.queue.requests[inView]
	room := m.height - top - footer - len(m.offerLines())
	listed := min(len(m.queue.requests), max(room/6, 1))
	var v queueView
	if m.showTasks {
		v.from, v.to = window(len(m.queue.requests), listed, inView)
		return v
	}
	all, needed := m.rowsOf(r, m.width-len(previewIndent))
	rows, n := all, room/2-1-listed
	forRows := room - fixed - needed // of requests and members
	if skip := min(m.skippable(r), max(listed+m.forMembers()-1-forRows, 0)); m.onQueue() && forRows+skip > 0 {
		rows, needed, listed = all[skip:], needed-skip, min(listed, forRows+skip)
		n = max(n, needed+1, room-1-listed-m.forMembers())
	}
	if n < len(rows) || len(rows) < len(all) {
		n = max(n-1, 0) // for the line that says so
	}
	v.from, v.to = window(len(m.queue.requests), listed, inView)
	v.rows = rows[:min(n, len(rows))]
	v.more = len(all) - len(v.rows)
	aboveFooter := m.height - len(m.footer()) - top - 2 - (inView - v.from)
	v.unread = max(needed-min(len(v.rows), aboveFooter), 0)
	return v
}

// forMembers is how many lines the queue leaves to the members if it can.
func (m *model) forMembers() int {
	const most = 6
	return memberHeadLines + min(len(m.team.Members), most)
}

// skippable counts the first rows of a request that its row in the queue makes up for.
func (m *model) skippable(r request) int {
	if ansi.StringWidth(m.requestLine(r)) > m.width {
		return 0
	}
	return r.Skippable(r.width)
}

func (m *model) requestLine(r request) string {
	return m.marker(row{requestRow, r.ID}) + m.name(r.Member) + " " + m.headline(r)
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
		lines = append(lines, m.requestLine(r))
		if v.from+i != m.requestInView() {
			continue
		}
		indent := previewIndent + m.tag(row{requestRow, r.ID})
		for _, text := range v.rows {
			lines = append(lines, indent+text)
		}
		if v.more > 0 {
			lines = append(lines, indent+m.paint(grey, "… "+plural(v.more, "more line", "more lines")+", which enter shows"))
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
