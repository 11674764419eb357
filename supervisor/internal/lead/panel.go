package lead

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ciurma/internal/color"
	"ciurma/internal/environ"
	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/approvals"
)

// minCell is the fewest columns in which a member is still worth showing.
const minCell = 20

// A panel keeps an in-process team in sight, under the member in view. It shows
// nothing that changes by itself, such as an age, so an idle team never redraws it.
type panel struct {
	members    []team.Presence // the lead, and the teammates that have not stopped
	waiting    string          // what waits for the user, if anything
	progress   string
	key        string
	monochrome bool
}

func (s *supervisor) newPanel(now teamState, queue []approvals.Entry) panel {
	p := panel{
		members:    slices.DeleteFunc(slices.Clone(now.Members), func(m team.Presence) bool { return m.Name != team.Lead && m.State == team.Stopped }),
		waiting:    waitingForUser(now.Members, queue),
		key:        keyHint(s.settings.BoardKey),
		monochrome: environ.Get(s.Env, "NO_COLOR") != "",
	}
	if tasks := now.list.Progress(); tasks.Total > 0 {
		p.progress = fmt.Sprintf("%d/%d tasks", tasks.Completed, tasks.Total)
	}
	if now.Meta.Paused != "" {
		p.progress = "paused" + plain.Labelled(" · ", p.progress)
	}
	return p
}

// waitingForUser names the oldest thing that does, and counts them if there are more.
func waitingForUser(members []team.Presence, queue []approvals.Entry) string {
	var waits []string
	for _, e := range queue {
		waits = append(waits, announcement(e))
	}
	for _, m := range members {
		if m.State == team.Blocked && !slices.ContainsFunc(queue, func(e approvals.Entry) bool { return e.Member == m.Name }) {
			waits = append(waits, m.Name+" waits for you"+plain.Labelled(": ", m.Reason))
		}
	}
	switch len(waits) {
	case 0:
		return ""
	case 1:
		return waits[0]
	}
	return fmt.Sprintf("%d waiting · %s", len(waits), waits[0])
}

// render returns a bar, and under it the members who are not in view. Their number
// alone decides how many lines that takes, since each change resizes every agent.
func (p panel) render(viewed string, cols, rows int) []string {
	if len(p.members) < 2 {
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(p.members), func(m team.Presence) bool { return m.Name == viewed })
	rows = min(rows-1, len(p.members)-1)
	news := cmp.Or(p.waiting, team.View{Members: p.members}.Member(viewed).Troubles.String())
	if rows == 0 {
		return []string{p.bar(viewed, cmp.Or(news, summarise(others)), cols)}
	}
	return append([]string{p.bar(viewed, news, cols)}, p.grid(others, cols, rows)...)
}

// bar is a rule with news at its left, and the board key at its right. The progress is the first to go.
func (p panel) bar(viewed, news string, cols int) string {
	left, right := plain.Line(news), " "+p.key
	if viewed != team.Lead && p.waiting == "" {
		left = "viewing " + viewed + plain.Labelled(" · ", left)
	}
	if longer := " " + p.progress + " ·" + right; p.progress != "" && ansi.StringWidth(left+longer) < cols {
		right = longer
	}
	if ansi.StringWidth(right) > cols/2 {
		right = strings.TrimSuffix(" "+p.key, " board")
	}
	room := max(cols-ansi.StringWidth(right), 0)
	if left != "" {
		left = ansi.Truncate(left+" ", room, "…")
	}
	rule := strings.Repeat("─", room-ansi.StringWidth(left))
	if p.waiting != "" {
		return p.style(color.Yellow).Bold().Reverse(true).Styled(left + rule + right)
	}
	return left + ansi.Style{}.Faint().Styled(rule) + right
}

// grid gives each member a cell. If there are too many, the least urgent are only counted.
func (p panel) grid(members []team.Presence, cols, rows int) []string {
	perRow := max(min((len(members)+rows-1)/rows, cols/minCell), 1)
	var more string
	if room := perRow * rows; len(members) > room {
		members, more = mostUrgentFirst(members)[:room], fmt.Sprintf("+%d", len(members)-room)
	}
	width := (cols - len(more)) / perRow
	lines := make([]string, rows)
	for i, m := range members {
		shade, _ := color.Named(m.Color)
		cell := ansi.Truncate(p.style(shade).Bold().Styled(m.Name)+" "+doing(m), width-1, "…")
		lines[i/perRow] += cell + strings.Repeat(" ", max(width-ansi.StringWidth(cell), 0))
	}
	lines[rows-1] += more
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ") // or a terminal that narrows would wrap the blanks
	}
	return lines
}

func (p panel) style(c color.Color) ansi.Style {
	if p.monochrome || c == (color.Color{}) {
		return nil
	}
	return ansi.Style{}.ForegroundColor(ansi.IndexedColor(c.Text))
}

// summarise is the grid for a terminal that has no room for one.
func summarise(members []team.Presence) string {
	if len(members) == 1 {
		return members[0].Name + " " + doing(members[0])
	}
	parts := make([]string, len(members))
	for i, m := range mostUrgentFirst(members) {
		parts[i] = m.Name + " " + cmp.Or(m.Troubles.String(), string(m.State))
	}
	return strings.Join(parts, ", ")
}

// mostUrgentFirst puts the members in trouble before those at work, and idle ones last.
func mostUrgentFirst(members []team.Presence) []team.Presence {
	rank := func(m team.Presence) int {
		switch {
		case len(m.Troubles) > 0, m.State == team.Blocked, m.State == team.Failed, m.State == team.Crashed, m.State == team.Unknown:
			return 0
		case m.State == team.Idle:
			return 2
		}
		return 1
	}
	return slices.SortedStableFunc(slices.Values(members), func(a, b team.Presence) int { return rank(a) - rank(b) })
}

// doing leaves out the state of a member whose activity shows that it is working.
func doing(m team.Presence) string {
	detail := cmp.Or(plain.Line(m.Reason), m.Doing())
	if m.State == team.Working || m.State == team.Blocked {
		detail = cmp.Or(plain.Join(" · ", m.Troubles.String(), m.Doing()), detail)
	}
	if m.State == team.Working && detail != "" {
		return detail
	}
	return string(m.State) + plain.Labelled(": ", detail)
}

// keyHint returns, say, "Ctrl+] board".
func keyHint(boardKey string) string {
	return "Ctrl" + strings.ToUpper(boardKey)[len("ctrl"):] + " board"
}
