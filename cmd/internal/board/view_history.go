package board

import (
	"fmt"
	"slices"
	"time"

	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// historyLines shows the latest messages, and other events in the room that they leave.
func (m *model) historyLines(room int) []string {
	const leastForBoth = 10
	forMessages := room
	if m.selectedIn(m.team.events) >= 0 {
		forMessages -= min(max(room/2, 2), len(m.team.events)+1)
	} else if room >= leastForBoth {
		forMessages -= min(room/3, len(m.team.events)+1)
	}
	lines := m.eventLines("Messages", m.team.messages, forMessages)
	return append(lines, m.eventLines("Events", m.team.events, room-len(lines))...)
}

// eventLines shows the latest events, or those around the selected one.
func (m *model) eventLines(title string, events []team.Event, room int) []string {
	if len(events) == 0 || room < 2 {
		return nil
	}
	cursor, remark := m.selectedIn(events), ""
	from, to := window(len(events), room-1, len(events))
	if cursor >= 0 {
		from = min(from, cursor)
		to = min(from+room-1, to)
		remark = offscreenCounts(from, to, len(events))
	}
	lines := []string{m.heading(0, title, remark)}
	for _, e := range events[from:to] {
		lines = append(lines, m.marker(eventRowOf(e))+m.paint(grey, e.Time.Local().Format(time.TimeOnly))+" "+m.eventText(e))
	}
	return lines
}

func (m *model) eventText(e team.Event) string {
	const moreThanALine = 4 << 10 // a message may be long, and this runs at every redraw
	text := plain.Short(plain.Head(e.Text, moreThanALine), m.width)
	switch e.Kind {
	case team.EventMessage:
		return m.name(e.From) + " → " + m.name(e.To) + ": " + text
	case team.EventOvertaken: // nothing was lost, so it is no warning
		return m.name(e.From) + " → " + m.name(e.To) + m.paint(grey, ", withdrawn ("+plain.Line(e.Reason)+")") + ": " + text
	case team.EventUndelivered:
		return m.name(e.From) + " → " + m.name(e.To) + m.paint(yellow, ", not delivered ("+plain.Line(e.Reason)+")") + ": " + text
	case team.EventTask:
		return m.name(e.From) + ": " + text
	case team.EventHook:
		return m.paint(yellow, text)
	case team.EventProblem:
		return m.paint(red, "problem: "+text)
	}
	return text
}

func eventRowOf(e team.Event) row {
	return row{eventRow, fmt.Sprint(e.Time.UnixNano(), " ", e.Kind, " ", e.ID, " ", e.From, " ", e.To)}
}

// history returns the messages and then the other events, as the screen has them.
func (m *model) history() []team.Event {
	if m.showTasks {
		return nil
	}
	return slices.Concat(m.team.messages, m.team.events)
}

// selectedIn returns the index of the selected event, or -1.
func (m *model) selectedIn(events []team.Event) int {
	if m.selected.kind != eventRow {
		return -1
	}
	return slices.IndexFunc(events, func(e team.Event) bool { return eventRowOf(e) == m.selected })
}

// moveInHistory shifts the selection into, within or out of the history, and reports
// whether it did. Down from the last member leads to the last few messages.
func (m *model) moveInHistory(by int) bool {
	const lastFew = 5
	history, rows := m.history(), m.rows()
	at := m.selectedIn(history)
	switch {
	case len(history) == 0 || len(rows) == 0:
		return false
	case at == 0 && by < 0:
		m.selected = rows[len(rows)-1]
	case at >= 0:
		m.selected = eventRowOf(history[max(min(at+by, len(history)-1), 0)])
	case by == 1 && m.selected == rows[len(rows)-1]:
		m.selected = eventRowOf(history[max(len(m.team.messages)-lastFew, 0)])
	default:
		return false
	}
	return true
}

// toggleHistory selects the newest message, or from the history nothing.
func (m *model) toggleHistory() {
	switch history := m.history(); {
	case m.selected.kind == eventRow:
		m.selected = row{}
	case len(m.team.messages) > 0 && len(history) > 0:
		m.selected = eventRowOf(history[len(m.team.messages)-1])
	case len(history) > 0:
		m.selected = eventRowOf(history[len(history)-1])
	}
}

// readEvent opens the selected message or event in full.
func (m *model) readEvent() {
	history := m.history()
	e := history[m.selectedIn(history)]
	title, text := plain.Join(" → ", e.From, e.To), e.Text
	if e.Reason != "" {
		text = "Not delivered: " + e.Reason + "\n\n" + text
	}
	m.page = newPage(joinDots(e.Time.Local().Format(time.DateTime), title), text)
}
