package board

import (
	"time"

	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// historyLines shows the latest messages, and other events in the room that they leave.
func (m *model) historyLines(room int) []string {
	const leastForBoth = 10
	forMessages := room
	if room >= leastForBoth {
		forMessages -= min(room/3, len(m.team.events)+1)
	}
	lines := m.eventLines("Messages", m.team.messages, forMessages)
	return append(lines, m.eventLines("Events", m.team.events, room-len(lines))...)
}

func (m *model) eventLines(title string, events []team.Event, room int) []string {
	if len(events) == 0 || room < 2 {
		return nil
	}
	lines := []string{m.heading(0, title, "")}
	for _, e := range events[max(len(events)-room+1, 0):] {
		lines = append(lines, "  "+m.paint(grey, e.Time.Local().Format(time.TimeOnly))+" "+m.eventText(e))
	}
	return lines
}

func (m *model) eventText(e team.Event) string {
	switch e.Kind {
	case team.EventMessage:
		return m.name(e.From) + " → " + m.name(e.To) + ": " + e.Text
	case team.EventUndelivered:
		return m.name(e.From) + " → " + m.name(e.To) + m.paint(yellow, ", not delivered ("+plain.Line(e.Reason)+")") + ": " + e.Text
	case team.EventTask:
		return m.name(e.From) + ": " + e.Text
	case team.EventProblem:
		return m.paint(red, "problem: "+e.Text)
	}
	return e.Text
}
