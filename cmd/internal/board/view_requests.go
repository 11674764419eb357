package board

import (
	"strings"

	"ciurma/internal/plain"
)

// requestInView is the index of the selected request, or else of the oldest.
func (m *model) requestInView() int {
	if m.selected.kind != requestRow {
		return 0
	}
	return max(m.queue.index(m.selected.id), 0)
}

func (m *model) queueFailure() []string {
	return m.paragraph(yellow, "Waiting requests are unknown: "+m.queue.err.Error(), 2)
}

// requestLines lists the waiting requests, with the text of the one in view under it.
func (m *model) requestLines(room int) []string {
	if m.queue.err != nil {
		return m.queueFailure()
	}
	requests, inView := m.queue.requests, m.requestInView()
	if len(requests) == 0 {
		return nil
	}
	from, to := window(len(requests), max(room/3, 1), inView)
	lines := []string{m.heading(orange, plural(len(requests), "request waits", "requests wait")+" for you", offscreenCounts(from, to, len(requests)))}
	for i, r := range requests[from:to] {
		lines = append(lines, m.marker(row{requestRow, r.ID})+m.name(r.Member)+" "+r.headline())
		if from+i == inView && !m.showTasks {
			lines = append(lines, m.preview(r, room-1-(to-from))...)
		}
	}
	return lines
}

// preview shows as much of a request as fits, and says so if that is not all.
func (m *model) preview(r request, room int) []string {
	const indent = "    "
	if room <= 0 {
		return nil
	}
	start := r.text[:min(len(r.text), 4*(room+1)*m.width)]
	lines := wrap(strings.ToValidUTF8(start, ""), m.width-len(indent))
	if len(lines) > room || len(start) < len(r.text) {
		lines = append(lines[:min(len(lines), room-1)], m.paint(grey, "… there is more, which enter shows"))
	}
	for i, line := range lines {
		lines[i] = indent + line
	}
	return lines
}

// name gives a member's name in its colour.
func (m *model) name(name string) string {
	return m.bold(memberColor(m.team.Member(name).Color), plain.Line(name))
}
