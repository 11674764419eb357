package board

import (
	"cmp"
	"slices"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/tasks"
)

// A taskState is a task's status as the board shows it, the most urgent first.
type taskState int

const (
	taskFailed taskState = iota
	taskRunning
	taskReady
	taskBlocked
	taskDone
)

func stateOf(t team.Task) taskState {
	switch {
	case t.Status == tasks.Completed:
		return taskDone
	case t.Status == tasks.InProgress:
		return taskRunning
	case t.Notes.Failure != "":
		return taskFailed
	case t.Blocked():
		return taskBlocked
	}
	return taskReady
}

func (s taskState) String() string {
	return [...]string{"failed", "in progress", "ready", "blocked", "done"}[s]
}

func (s taskState) color() textColor { return [...]textColor{red, green, 0, yellow, grey}[s] }

func sortByUrgency(list []team.Task) {
	slices.SortStableFunc(list, func(a, b team.Task) int { return cmp.Compare(stateOf(a), stateOf(b)) })
}

// task returns the task with the id, or a zero one.
func (s *snapshot) task(id string) team.Task {
	for i := range s.list.Tasks {
		if s.list.Tasks[i].ID == id {
			return s.list.Tasks[i]
		}
	}
	return team.Task{}
}

func (m *model) progressLines() []string {
	title := m.heading(0, "Tasks", "")
	switch progress := m.team.list.Progress(); {
	case m.team.listErr != nil:
		return append([]string{title}, m.paragraph(red, "The tasks could not be read: "+m.team.listErr.Error(), 2)...)
	case progress.Total == 0:
		return []string{title, m.paint(grey, "  none yet")}
	default:
		return []string{title, "  " + m.bar(progress, m.width-2)}
	}
}

func (m *model) taskLines(room int) []string {
	all := m.team.list.Tasks
	if len(all) == 0 {
		return nil
	}
	from, to := window(len(all), max(room-1, 1), m.cursor(m.rows()))
	grid := m.taskTable(all[from:to])
	lines := []string{m.paint(grey, spread("  "+grid.titles(), offscreenCounts(from, to, len(all)), m.width))}
	for i, t := range all[from:to] {
		lines = append(lines, m.marker(row{taskRow, t.ID})+grid.line(i))
	}
	return lines
}

func (m *model) taskTable(list []team.Task) table {
	var ids, states, owners, subjects []string
	for _, t := range list {
		s, owner := stateOf(t), m.paint(grey, "-")
		if t.Owner != "" {
			owner = m.name(t.Owner)
		}
		dependencies := plain.Short(joinDots(t.WhyNotReady(), blocks(t)), m.width/2)
		subject := plain.Short(t.Subject, m.width)
		if dependencies != "" {
			subject = clip(subject, m.width/3) + "  " + m.paint(grey, dependencies)
		}
		ids, states = append(ids, plain.Line(t.ID)), append(states, m.paint(s.color(), s.String()))
		owners, subjects = append(owners, owner), append(subjects, subject)
	}
	return newTable(m.width-2, []column{
		{title: "ID", maxWidth: 6, alignRight: true, cells: ids},
		{title: "STATE", maxWidth: 11, cells: states},
		{title: "OWNER", maxWidth: max(m.width/6, 9), dropOrder: 1, cells: owners},
		{title: "SUBJECT", cells: subjects},
	})
}

// blocks names the tasks that still wait for t.
func blocks(t team.Task) string {
	if len(t.Blocks) == 0 || t.Status == tasks.Completed {
		return ""
	}
	return "blocks " + strings.Join(t.Blocks, ", ")
}

func describeTask(t team.Task) string {
	var lines []string
	for _, f := range [][2]string{
		{"subject", t.Subject},
		{"state", joinDots(stateOf(t).String(), t.WhyNotReady(), blocks(t))},
		{"owner", t.Owner},
		{"files", strings.Join(t.Notes.Files, ", ")},
		{"description", t.Description},
		{"failure", t.Notes.Failure},
		{"result", t.Notes.Result.Text},
	} {
		if f[1] != "" {
			lines = append(lines, field(f[0], f[1]))
		}
	}
	return strings.Join(lines, "\n")
}

func field(name, value string) string {
	const short = 60
	if len(value) <= short && !strings.Contains(value, "\n") {
		return name + ": " + value
	}
	return name + ":\n  " + strings.ReplaceAll(value, "\n", "\n  ")
}
