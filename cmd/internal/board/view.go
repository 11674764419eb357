package board

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// View implements tea.Model.
func (m *model) View() tea.View {
	v := tea.NewView(strings.Join(m.screen(), "\n"))
	v.AltScreen = true
	return v
}

// screen returns exactly the terminal's lines, none wider than it.
func (m *model) screen() []string {
	if m.team == nil {
		return nil
	}
	footer := m.footer()
	room := m.height - len(footer)
	var body []string
	if m.page != nil {
		body = m.pageLines()
	} else {
		body = m.overview(room)
	}
	lines := fill(append(fill(body, room), footer...), m.height)
	for i, line := range lines {
		lines[i] = clip(line, m.width)
	}
	return lines
}

// overview shares out the room from the top down, each part leaving some for the next.
func (m *model) overview(room int) []string {
	lines := m.header()
	if m.team.err != nil {
		return lines
	}
	lines = append(lines, m.requestLines((room-len(lines))/2)...)
	progress := m.progressLines()
	left := room - len(lines) - len(progress)
	if m.showTasks {
		lines = slices.Concat(lines, m.memberLines(max(left/3, left-1-len(m.team.list.Tasks))), progress)
		return append(lines, m.taskLines(room-len(lines))...)
	}
	forMessages := len(m.latest("", m.team.messages, min(left/4, 6)))
	lines = slices.Concat(lines, m.memberLines(left-forMessages), progress)
	return append(lines, m.historyLines(room-len(lines))...)
}

func (m *model) header() []string {
	name := m.bold(0, plain.Line(m.actor.Team.Name))
	if m.team.err != nil {
		return append([]string{name}, m.paragraph(red, "The team could not be read: "+m.team.err.Error(), 4)...)
	}
	h := conditionHue(m.team.Condition)
	lines := []string{spread(name+"  "+m.paint(h, string(m.team.Condition)), m.spending(), m.width)}
	lines = append(lines, m.paragraph(h, m.team.Advice(), 2)...)
	if problems := m.team.Problems; len(problems) > 0 {
		lines = append(lines, m.paragraph(red, count(len(problems), "problem", "problems")+": "+problems[0], 1)...)
	}
	return lines
}

func conditionHue(c team.Condition) hue {
	switch c {
	case team.TeamRunning:
		return green
	case team.TeamOrphaned, team.TeamCrashed:
		return red
	}
	return yellow
}

// spending never passes off a sum with parts missing as the whole.
func (m *model) spending() string {
	total := m.team.Tokens()
	text := total.Brief() + " tokens"
	switch uncounted := func(p team.Presence) bool { return p.Kind == team.Model && p.Activity.Tokens() == nil }; {
	case total == team.Tokens{}:
		text = "tokens unknown"
	case slices.ContainsFunc(m.team.Members, uncounted):
		text = "at least " + text
	}
	if limit := (team.Tokens{Input: m.team.Meta.MaxTokens}); limit.Input > 0 {
		text += ", cap " + limit.Brief()
	}
	return m.paint(grey, text)
}

func (m *model) footer() []string {
	if m.prompt != nil {
		return m.promptLines()
	}
	h := green
	if m.notice.failed {
		h = red
	}
	return append(m.paragraph(h, m.notice.text, 4), m.hintLine(m.hints()...))
}

// hintLine takes pairs of a key and its meaning.
func (m *model) hintLine(pairs ...string) string {
	var hints []string
	for pair := range slices.Chunk(pairs, 2) {
		hints = append(hints, m.bold(0, pair[0])+" "+m.paint(grey, pair[1]))
	}
	return strings.Join(hints, "  ")
}

// paragraph shows any text safely, in at most n lines.
func (m *model) paragraph(h hue, text string, n int) []string {
	if text == "" {
		return nil
	}
	lines := atMost(wrap(plain.Short(text, (n+1)*m.width), m.width), n)
	for i, line := range lines {
		lines[i] = m.paint(h, line)
	}
	return lines
}

// rule heads a part of the screen, with a remark at its far end.
func (m *model) rule(h hue, title, remark string) string {
	if remark != "" {
		remark = " " + remark
	}
	title = clip(title, max(m.width-ansi.StringWidth(remark)-2, m.width/2))
	dashes := strings.Repeat("─", max(m.width-ansi.StringWidth(title+remark)-1, 0))
	return m.bold(h, title) + " " + m.paint(grey, dashes) + remark
}

// marker begins a row, and points at the selected one.
func (m *model) marker(r row) string {
	if r == m.selected {
		return m.bold(0, "▶ ")
	}
	return "  "
}

// beyond says how many of n rows lie outside a window.
func beyond(from, to, n int) string {
	var parts []string
	if from > 0 {
		parts = append(parts, fmt.Sprintf("↑ %d more", from))
	}
	if to < n {
		parts = append(parts, fmt.Sprintf("↓ %d more", n-to))
	}
	return dotted(parts...)
}
