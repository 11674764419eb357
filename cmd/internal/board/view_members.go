package board

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/prose"
	"ciurma/internal/team"
)

// memberLines shows the rows that fit, and under them more about the selected one.
func (m *model) memberLines(room int) []string {
	shown, folded := m.partitionMembers()
	grid := m.memberTable(shown)
	rows := make([]string, len(shown))
	cursor := 0
	for i, p := range shown {
		r := row{memberRow, p.Name}
		rows[i] = m.marker(r) + grid.line(i)
		if r == m.selected {
			cursor = i
		}
	}
	footing := m.memberDetail()
	if len(folded) > 0 {
		fold := row{kind: foldRow}
		footing = slices.Insert(footing, 0, m.marker(fold)+m.paint(grey, "+ "+plural(len(folded), "idle agent", "idle agents")))
		if m.selected == fold {
			cursor = len(rows)
		}
	}
	from, to := window(len(rows), max(room-2-len(footing), 1), cursor)
	head := []string{m.heading(0, "Members", joinDots(m.stateCounts(), offscreenCounts(from, to, len(rows)))), "  " + m.paint(grey, grid.titles())}
	return slices.Concat(head, rows[from:to], footing)
}

// stateCounts counts the members by state, so that none who needs help is missed off screen.
func (m *model) stateCounts() string {
	counts := map[team.State]int{}
	for _, p := range m.team.Members {
		counts[p.State]++
	}
	var parts []string
	for _, s := range []team.State{team.Blocked, team.Failed, team.Crashed, team.Unknown, team.Working, team.Starting, team.Stopping, team.Idle, team.Stopped} {
		if counts[s] > 0 {
			parts = append(parts, m.paint(stateColor(s), fmt.Sprintf("%d %s", counts[s], s)))
		}
	}
	return strings.Join(parts, ", ")
}

func (m *model) memberTable(members []team.Presence) table {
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
		{title: "STATE", maxWidth: 8, cells: cells(func(p team.Presence) string { return m.paint(stateColor(p.State), plain.Line(string(p.State))) })},
		{title: "FOR", maxWidth: 4, alignRight: true, dropOrder: 1, cells: cells(func(p team.Presence) string { return age(p.Since, m.now()) })},
		{title: "MAIL", maxWidth: 4, alignRight: true, dropOrder: 1, cells: cells(unread)},
		{title: "TOKENS", maxWidth: 6, alignRight: true, dropOrder: 2, cells: cells(func(p team.Presence) string { return prose.BriefTokens(p.Activity.Tokens()) })},
		{title: "GIT", maxWidth: 9, dropOrder: 2, cells: cells(m.worktreeSummary)},
		{title: "DOING", cells: cells(m.doing)},
	})
}

// modelOf leaves out the part of a model's name that the agent's column implies.
func modelOf(p team.Presence) string { return plain.Line(strings.TrimPrefix(p.Model(), p.Agent+"-")) }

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

// doing gives a member's task, with the reason for its state before the subject.
func (m *model) doing(p team.Presence) string {
	why := m.paint(stateColor(p.State), plain.Short(p.Reason, m.width))
	id := m.team.list.Current(p.Name)
	if id == "" {
		return why
	}
	return m.paint(grey, "#"+plain.Line(id)) + " " + joinDots(why, plain.Short(m.team.task(id).Subject, m.width))
}

// memberDetail spells out what the selected member's row had to cut.
func (m *model) memberDetail() []string {
	if m.selected.kind != memberRow {
		return nil
	}
	p := m.team.Member(m.selected.id)
	var task, git string
	if id := m.team.list.Current(p.Name); id != "" {
		task = "task " + id + ": " + m.team.task(id).Subject
	}
	if tree, ok := m.worktrees[p.Name]; ok {
		git = joinDots(tree.Branch+": "+tree.String(), tree.Error)
	}
	return m.paragraph(grey, p.Name+": "+joinDots(p.Reason, task, git, p.Role, p.Model(), prose.Tokens(p.Activity.Tokens())), 3)
}
