package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"ciurma/internal/plain"
	"ciurma/internal/prose"
	"ciurma/internal/team"
)

// View implements tea.Model.
func (m *model) View() tea.View {
	v := tea.NewView(strings.Join(m.screen(), "\n"))
	v.AltScreen, v.MouseMode = true, tea.MouseModeCellMotion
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
	switch {
	case m.page != nil:
		body = m.pageLines()
	case m.diff != nil:
		body = m.diffLines()
	default:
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
	lines = append(lines, m.requestLines()...)
	progress := m.progressLines()
	left := room - len(lines) - len(progress)
	if m.onQueue() && left < m.forMembers()+leastForHistory {
		return append(lines, m.memberLines(room-len(lines), 0)...)
	}
	if m.showTasks {
		lines = slices.Concat(lines, m.memberLines(max(left/3, left-1-len(m.team.list.Tasks)), 0), progress)
		return append(lines, m.taskLines(room-len(lines))...)
	}
	forMessages := len(m.eventLines("", m.history(), min(left/4, 6)))
	lines = slices.Concat(lines, m.memberLines(left-forMessages, forMessages), progress)
	return append(lines, m.historyLines(room-len(lines))...)
}

func (m *model) header() []string {
	name := m.bold(0, plain.Line(m.actor.Team.Name))
	if m.team.err != nil {
		return append([]string{name}, m.paragraph(red, "The team could not be read: "+m.team.err.Error(), 4)...)
	}
	fg := conditionColor(m.team.Condition)
	lines := []string{spread(name+"  "+m.paint(fg, m.condition()), m.tokenUsage(), m.width)}
	lines = append(lines, m.paragraph(fg, m.team.Advice(), 2)...)
	if m.landing.running() {
		lines = append(lines, m.paragraph(yellow, "A landing is running, which L shows.", 1)...)
	}
	if problems := m.team.Problems; len(problems) > 0 {
		lines = append(lines, m.paragraph(red, plural(len(problems), "problem", "problems")+": "+problems[0], 1)...)
	}
	return lines
}

func conditionColor(c team.Condition) textColor {
	switch c {
	case team.TeamRunning:
		return green
	case team.TeamOrphaned, team.TeamCrashed:
		return red
	}
	return yellow
}

// tokenUsage gives the team's total, as "at least" if a member's count is unknown.
func (m *model) tokenUsage() string {
	total := m.team.Tokens()
	text := prose.BriefTokens(&total) + " tokens"
	uncounted := func(p team.Presence) bool { return p.Kind == team.Model && p.Activity.Tokens() == nil }
	switch {
	case total == team.Tokens{}:
		text = "tokens unknown"
	case slices.ContainsFunc(m.team.Members, uncounted):
		text = "at least " + text
	}
	if limit := (team.Tokens{Input: m.team.Meta.MaxTokens}); limit.Input > 0 {
		text += ", cap " + prose.BriefTokens(&limit)
	}
	return m.paint(grey, text)
}

func (m *model) footer() []string {
	if m.prompt != nil {
		return m.promptLines()
	}
	fg, notice := green, cmp.Or(m.notice, m.sight.warning())
	if notice.failed {
		fg = red
	}
	return slices.Concat(m.paragraph(fg, notice.text, 4), m.offerLines(), []string{m.hintLine(m.hints()...)})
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
func (m *model) paragraph(fg textColor, text string, n int) []string {
	if text == "" {
		return nil
	}
	lines := atMost(wrap(plain.Short(text, (n+1)*m.width), m.width), n)
	for i, line := range lines {
		lines[i] = m.paint(fg, line)
	}
	return lines
}

// heading draws the title of a part of the screen, with a remark at its far end.
func (m *model) heading(fg textColor, title, remark string) string {
	if remark != "" {
		remark = " " + remark
	}
	title = clip(title, max(m.width-ansi.StringWidth(remark)-2, m.width/2))
	dashes := strings.Repeat("─", max(m.width-ansi.StringWidth(title+remark)-1, 0))
	return m.bold(fg, title) + " " + m.paint(grey, dashes) + remark
}

// marker begins a row, and points at the selected one.
func (m *model) marker(r row) string {
	if r == m.selected && m.mark == nil {
		return m.bold(0, "▶ ")
	}
	return m.margin(r)
}

// margin begins any line of a row.
func (m *model) margin(r row) string { return "  " + m.tag(r) }

// tag makes a line part of a row, for rowAt. On the screen it is nothing.
func (m *model) tag(r row) string {
	if m.mark == nil {
		return ""
	}
	return m.mark(r)
}

// offscreenCounts says how many of n rows lie outside a window.
func offscreenCounts(from, to, n int) string {
	var parts []string
	if from > 0 {
		parts = append(parts, fmt.Sprintf("↑ %d more", from))
	}
	if to < n {
		parts = append(parts, fmt.Sprintf("↓ %d more", n-to))
	}
	return joinDots(parts...)
}
