package board

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// memberLines shows the rows that fit, and under them more about the selected one.
func (m *model) memberLines(room int) []string {
	shown, folded := m.roster()
	grid := m.memberTable(shown)
	rows := make([]string, len(shown))
	cursor := 0
	for i, p := range shown {
		r := row{memberRow, p.Name}
		if rows[i] = m.marker(r) + grid.line(i); r == m.selected {
			cursor = i
		}
	}
	footing := m.memberDetail()
	if len(folded) > 0 {
		fold := row{kind: foldRow}
		footing = slices.Insert(footing, 0, m.marker(fold)+m.paint(grey, "+ "+count(len(folded), "idle agent", "idle agents")))
		if m.selected == fold {
			cursor = len(rows)
		}
	}
	from, to := window(len(rows), max(room-2-len(footing), 1), cursor)
	head := []string{m.rule(0, "Members", dotted(m.tally(), beyond(from, to, len(rows)))), "  " + m.paint(grey, grid.titles())}
	return slices.Concat(head, rows[from:to], footing)
}

// tally counts the members by state, so that none who needs help is missed off screen.
func (m *model) tally() string {
	counts := map[team.State]int{}
	for _, p := range m.team.Members {
		counts[p.State]++
	}
	var parts []string
	for _, s := range []team.State{team.Blocked, team.Failed, team.Crashed, team.Unknown, team.Working, team.Starting, team.Stopping, team.Idle, team.Stopped} {
		if counts[s] > 0 {
			parts = append(parts, m.paint(stateHue(s), fmt.Sprintf("%d %s", counts[s], s)))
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
		{title: "NAME", widest: max(m.width/6, 9), cells: cells(func(p team.Presence) string { return m.name(p.Name) })},
		{title: "AGENT", widest: 8, spare: 3, cells: cells(func(p team.Presence) string { return plain.Line(p.Agent) })},
		{title: "MODEL", widest: m.width / 8, spare: 4, cells: cells(modelOf)},
		{title: "STATE", widest: 8, cells: cells(func(p team.Presence) string { return m.paint(stateHue(p.State), plain.Line(string(p.State))) })},
		{title: "FOR", widest: 4, right: true, spare: 1, cells: cells(func(p team.Presence) string { return age(p.Since, m.now()) })},
		{title: "MAIL", widest: 4, right: true, spare: 1, cells: cells(unread)},
		{title: "TOKENS", widest: 6, right: true, spare: 2, cells: cells(func(p team.Presence) string { return p.Activity.Tokens().Brief() })},
		{title: "GIT", widest: 9, spare: 2, cells: cells(m.treeOf)},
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

// treeOf gives the commits that a member's worktree is ahead, and its uncommitted files.
func (m *model) treeOf(p team.Presence) string {
	switch tree, ok := m.trees[p.Name]; {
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
	why := m.paint(stateHue(p.State), plain.Short(p.Reason, m.width))
	id := m.team.list.Current(p.Name)
	if id == "" {
		return why
	}
	return m.paint(grey, "#"+plain.Line(id)) + " " + dotted(why, plain.Short(m.team.task(id).Subject, m.width))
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
	if tree, ok := m.trees[p.Name]; ok {
		git = dotted(tree.Branch+": "+tree.String(), tree.Error)
	}
	return m.paragraph(grey, p.Name+": "+dotted(p.Reason, task, git, p.Role, p.Model(), p.Activity.Tokens().Describe()), 3)
}
