package board

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"ciurma/internal/plain"
	"ciurma/internal/prose"
	"ciurma/internal/team"
)

// activity gives a member's current call, or in grey what it last did or said.
func (m *model) activity(p team.Presence) string {
	if _, running := p.Activity.Recent.Running(); running {
		return p.Doing()
	}
	return m.paint(grey, p.Doing())
}

// recentLines shows a member's last few calls and its last answer, in at most room lines.
func (m *model) recentLines(p team.Presence, room int) []string {
	const indent = "  "
	recent := p.Activity.Recent
	var answer []string
	if recent.Answer != "" {
		text := fmt.Sprintf("%4s ago  said: %s", prose.Age(recent.AnsweredAt, m.now()), plain.Line(recent.Answer))
		answer = atMost(wrap(text, m.width-len(indent)-len(" …")), max(room-len(recent.Calls), min(room, max(room/3, 1))))
	}
	calls := recent.Calls[max(len(recent.Calls)-max(room-len(answer), 0), 0):]
	var lines []string
	for _, c := range calls {
		lines = append(lines, indent+m.paint(grey, fmt.Sprintf("%4s ago  ", prose.Age(c.Began, m.now())))+m.paint(outcomeColor(c.Outcome), fmt.Sprintf("%-10s", outcome(c)))+" "+c.String())
	}
	for _, line := range answer {
		lines = append(lines, indent+line)
	}
	return lines
}

func outcome(c team.Call) string { return cmp.Or(plain.Line(string(c.Outcome)), "running") }

func outcomeColor(o team.Outcome) textColor {
	switch o {
	case team.CallRunning:
		return green
	case team.CallDone:
		return grey
	case team.CallFailed:
		return red
	}
	return yellow
}

// readRecent opens all that is kept of a member's calls and its last answer.
func (m *model) readRecent(name string) {
	recent := m.team.Member(name).Activity.Recent
	var calls []string
	for _, c := range recent.Calls {
		took := ""
		if !c.Ended.IsZero() {
			took = " after " + c.Ended.Sub(c.Began).Round(time.Second/10).String()
		}
		calls = append(calls, fmt.Sprintf("%s %s (%s%s)", c.Began.Local().Format(time.TimeOnly), c, outcome(c), took))
	}
	answer := plain.Labelled(recent.AnsweredAt.Local().Format(time.TimeOnly)+" said:\n", recent.Answer)
	m.page = newPage("The last calls and answer of "+name, cmp.Or(plain.Join("\n\n", strings.Join(calls, "\n"), answer), "None yet."))
}
