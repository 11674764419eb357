package board

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ciurma/internal/plain"
	"ciurma/internal/prose"
	"ciurma/internal/team"
)

const (
	memberHeadLines = 2 // the heading, and the columns' titles
	leastForHistory = 2
)

// memberLines shows the rows that fit, and under them more about the selected one.
// Spare is how many lines the history would like to have: second lines may take
// most of them, and the selected member all, so that a selection moves no row.
func (m *model) memberLines(room, spare int) []string {
	shown, folded := m.partitionMembers()
	var footing []string
	if len(folded) > 0 {
		footing = []string{m.marker(row{kind: foldRow}) + m.paint(grey, "+ "+plural(len(folded), "idle agent", "idle agents"))}
	}
	room -= memberHeadLines
	list := m.listMembers(shown, room+max(spare-leastForHistory, 0)-len(footing))
	cursor := slices.IndexFunc(shown, func(p team.Presence) bool { return m.selected == row{memberRow, p.Name} })
	switch {
	case cursor >= 0:
		const leastForRecent, mostForRecent = 4, 14
		room += spare
		footing = append(footing, m.memberDetail()...)
		left := room - len(footing) - list.lines()
		footing = append(footing, m.recentLines(shown[cursor], min(max(left, leastForRecent), mostForRecent, room/2))...)
	case list.height > 1:
		room += spare
	case m.selected.kind == foldRow:
		cursor = len(shown)
	}
	room -= len(footing)
	titles := []string{"  " + m.paint(grey, list.titles)}
	if room < min(list.lines(), m.forMembers()-memberHeadLines) {
		titles, room = nil, room+1 // one more member is worth more
	}
	from, to := 0, len(shown)
	if list.lines() > room {
		from, to = window(len(shown), max(room/list.height, 1), cursor)
	}
	heading := m.heading(0, "Members", joinDots(m.stateCounts(), offscreenCounts(from, to, len(shown))))
	return slices.Concat([]string{heading}, titles, slices.Concat(list.rows[from:to]...), footing)
}

// A memberList is the members' table, with the lines of each member.
type memberList struct {
	titles string
	rows   [][]string
	height int // the most lines that a member may have
}

func (l memberList) lines() int { return len(slices.Concat(l.rows...)) }

// listMembers puts the mode and the activity in the table if that is wide enough, and otherwise
// on a second line if everyone then fits in room. Failing that, the activity is worth more than the mode.
func (m *model) listMembers(members []team.Presence, room int) memberList {
	const ampleForDoing, enoughForDoing = 60, 30
	list := func(grid table, second []string) memberList {
		l := memberList{titles: grid.titles(), height: 1}
		for i, p := range members {
			l.rows = append(l.rows, []string{m.marker(row{memberRow, p.Name}) + grid.line(i)})
			if second != nil && second[i] != "" {
				l.rows[i], l.height = append(l.rows[i], second[i]), 2
			}
		}
		return l
	}
	whole := m.memberTable(members, modeOf, m.activity)
	hasModes := slices.ContainsFunc(members, func(p team.Presence) bool { return modeOf(p) != "" })
	if whole.lastWidth() >= ampleForDoing || whole.lastWidth() >= enoughForDoing && !hasModes {
		return list(whole, nil)
	}
	if tall := list(m.memberTable(members, blank, blank), m.secondLines(members)); tall.lines() <= room {
		return tall
	}
	if whole.lastWidth() >= enoughForDoing {
		return list(whole, nil)
	}
	return list(m.memberTable(members, blank, m.activity), nil)
}

// secondLines gives each member's mode and activity, or nothing for one that has neither.
func (m *model) secondLines(members []team.Presence) []string {
	width := 0
	for _, p := range members {
		width = max(width, ansi.StringWidth(modeOf(p)))
	}
	lines := make([]string, len(members))
	for i, p := range members {
		if modeOf(p) != "" || p.Doing() != "" {
			lines[i] = m.margin(row{memberRow, p.Name}) + "  " + plain.Join("  ", m.paint(grey, pad(modeOf(p), width)), m.activity(p))
		}
	}
	return lines
}

// stateCounts counts the members by state, so that none who needs help is missed off screen.
func (m *model) stateCounts() string {
	counts := map[team.State]int{}
	troubled := 0
	for _, p := range m.team.Members {
		counts[p.State]++
		troubled += min(len(p.Troubles), 1)
	}
	var parts []string
	if troubled > 0 {
		parts = append(parts, m.paint(yellow, fmt.Sprintf("%d may need help", troubled)))
	}
	for _, s := range []team.State{team.Blocked, team.Failed, team.Crashed, team.Unknown, team.Working, team.Starting, team.Stopping, team.Idle, team.Stopped} {
		if counts[s] > 0 {
			parts = append(parts, m.paint(stateColor(s), fmt.Sprintf("%d %s", counts[s], s)))
		}
	}
	return strings.Join(parts, ", ")
}

func (m *model) memberTable(members []team.Presence, mode, activity func(team.Presence) string) table {
	cells := func(cell func(team.Presence) string) []string {
		all := make([]string, len(members))
		for i, p := range members {
			all[i] = cell(p)
		}
		return all
	}
	return newTable(m.width-2, []column{
		{title: "NAME", maxWidth: max(m.width/6, 9), cells: cells(func(p team.Presence) string { return m.name(p.Name) })},
		{title: "AGENT", maxWidth: 8, dropOrder: 3, cells: cells(func(p team.Presence) string { return plain.Line(p.Agent) })},
		{title: "MODEL", maxWidth: m.width / 8, dropOrder: 4, cells: cells(modelOf)},
		{title: "MODE", maxWidth: 17, dropOrder: 5, cells: cells(mode)},
		{title: "STATE", maxWidth: 8, cells: cells(func(p team.Presence) string { return m.paint(stateColor(p.State), plain.Line(string(p.State))) })},
		{title: "FOR", maxWidth: 4, alignRight: true, dropOrder: 1, cells: cells(func(p team.Presence) string { return prose.Age(p.Since, m.now()) })},
		{title: "MAIL", maxWidth: 4, alignRight: true, dropOrder: 1, cells: cells(unread)},
		{title: "TOKENS", maxWidth: 6, alignRight: true, dropOrder: 2, cells: cells(func(p team.Presence) string { return prose.BriefTokens(p.Activity.Tokens()) })},
		{title: "CTX", maxWidth: 4, alignRight: true, dropOrder: 1, cells: cells(func(p team.Presence) string { return prose.BriefContext(p.Context()) })},
		{title: "GIT", maxWidth: 9, dropOrder: 2, cells: cells(m.worktreeSummary)},
		{title: "DOING", cells: cells(func(p team.Presence) string { return m.doing(p, activity(p)) })},
	})
}

// modelOf leaves out the part of a model's name that the agent's column implies.
func modelOf(p team.Presence) string { return plain.Line(strings.TrimPrefix(p.Model(), p.Agent+"-")) }

func modeOf(p team.Presence) string { return plain.Line(p.ModeName()) }

func blank(team.Presence) string { return "" }

func unread(p team.Presence) string {
	switch {
	case p.Damaged:
		return "?"
	case len(p.Mail) == 0:
		return "-"
	}
	return strconv.Itoa(len(p.Mail))
}

// worktreeSummary gives the commits that a member's worktree is ahead, and its uncommitted files.
func (m *model) worktreeSummary(p team.Presence) string {
	switch tree, ok := m.worktrees[p.Name]; {
	case !ok:
		return ""
	case tree.Error != "":
		return "?"
	default:
		return fmt.Sprintf("↑%d ±%d", tree.Ahead, tree.Uncommitted)
	}
}

// doing gives a member's task, with the reason for its state and its activity before the subject.
func (m *model) doing(p team.Presence, activity string) string {
	shade := stateColor(p.State)
	if len(p.Troubles) > 0 && (p.State == team.Working || p.State == team.Idle) {
		shade = yellow
	}
	now := m.paint(shade, plain.Short(p.Reason, m.width))
	if !strings.Contains(p.Reason, p.Doing()) { // a dialog's reason may name the call
		now = joinDots(now, activity)
	}
	id := m.team.list.Current(p.Name)
	if id == "" {
		return now
	}
	return m.paint(grey, "#"+plain.Line(id)) + " " + joinDots(now, plain.Short(m.team.task(id).Subject, m.width))
}

// memberDetail spells out what the selected member's row had to cut.
func (m *model) memberDetail() []string {
	p := m.team.Member(m.selected.id)
	var task, git string
	if id := m.team.list.Current(p.Name); id != "" {
		task = "task " + id + ": " + m.team.task(id).Subject
	}
	if tree, ok := m.worktrees[p.Name]; ok {
		git = joinDots(tree.Branch+": "+tree.String(), tree.Error)
	}
	return m.paragraph(grey, p.Name+": "+joinDots(p.Reason, task, git, p.Role, p.Model(), p.ModeName(), prose.Context(p.Context()), prose.Tokens(p.Activity.Tokens())), 3)
}
