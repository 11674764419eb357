package lead

import (
	"fmt"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/panes"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/terminals"
)

// A teamState is what the borders and the title should show.
type teamState struct {
	team.View
	list team.TaskList
}

// labels sets the console's title and panel, and returns what each pane should show.
func (s *supervisor) labels(now teamState) (labels []paneLabel) {
	queue := s.approvals.List()
	waiting := len(queue)
	summary := now.teamLabel(waiting, s.settings.BoardKey)
	switch {
	case terminals.ShowsTitles(s.panes):
		s.console.Announce(title(team.Lead, summary), false)
	case waiting > 0 || terminals.OnConsole(s.Terminal.Mode):
		s.console.Announce(s.Team.Name+": "+summary, false)
	default:
		s.console.Announce("", false)
	}
	if terminals.OnConsole(s.Terminal.Mode) {
		s.console.SetPanel(s.newPanel(now, queue).render)
	}
	for _, m := range now.Members {
		label := paneLabel{Label: panes.Label{Pane: m.Pane(), Color: m.Color, Text: now.memberLabel(m)}, place: m.Place, gist: string(m.State) + m.Troubles.String()}
		switch hasBorder := terminals.HasBorders(m.Place); {
		case m.PaneID == "":
			continue
		case m.Name == team.Lead && hasBorder:
			label.Text, label.gist = plain.Join(" · ", summary, m.Doing()), summary
		case m.Name == team.Lead:
			label.Text, label.gist = summary, summary
		case m.Phase.Down() || starting(m), !hasBorder && s.linkOf(m.Name) == nil: // in the latter case its runner has yet to call
			continue
		}
		labels = append(labels, label)
	}
	return labels
}

// showLabels sends labels to their titles and borders, and returns those that did not get there.
func (s *supervisor) showLabels(labels []paneLabel) (failed []panes.Label) {
	changes := map[panes.Place][]panes.Label{}
	for _, label := range labels {
		name := label.Pane.Name
		titled := name == team.Lead // by the console
		if l := s.linkOf(name); l != nil && l.titled {
			l.Order(runner.Order{Title: title(name, label.Text)})
			titled = true
		}
		if !titled || terminals.HasBorders(label.place) { // also for a runner of an earlier release, which keeps no title
			changes[label.place] = append(changes[label.place], label.Label)
		}
	}
	for place, labels := range changes {
		if backend := s.backendAt(place); backend == nil || backend.Label(s.ctx, labels) != nil { // the backend has logged why
			failed = append(failed, labels...)
		}
	}
	return failed
}

func title(name, text string) string { return name + ": " + text }

// starting reports whether a pane's first label still holds. It does for the
// moment between being up and taking the prompt, which is not worth a call to the terminal.
func starting(m team.Presence) bool {
	return m.State == team.Starting || m.State == team.Idle && m.Reason == "" && m.Activity.Turn == 0 && !m.Free()
}

// memberLabel puts first what says most, since a narrow pane cuts the rest.
func (s teamState) memberLabel(m team.Presence) string {
	const width = 80
	state, task, reason := string(m.State), plain.Labelled("task ", s.list.Current(m.Name)), plain.Short(m.Reason, width)
	activity, unread := plain.Short(m.Doing(), width), ""
	if len(m.Mail) > 0 {
		unread = fmt.Sprintf("%d unread", len(m.Mail))
	}
	_, calling := m.Activity.Recent.Running()
	if len(m.Troubles) > 0 {
		return plain.Join(" · ", reason, state, activity, task, unread)
	}
	if m.Kind == team.Model && (calling || m.State == team.Working && m.Activity.Reason == "") {
		return plain.Join(" · ", state, activity, task, unread, reason)
	}
	return plain.Join(" · ", state, task, unread, reason, activity)
}

// teamLabel puts what needs the user first.
func (s teamState) teamLabel(approvals int, boardKey string) string {
	var parts []string
	switch {
	case approvals == 1:
		parts = append(parts, "1 approval waiting")
	case approvals > 1:
		parts = append(parts, fmt.Sprintf("%d approvals waiting", approvals))
	}
	if troubles := s.Member(team.Lead).Troubles; len(troubles) > 0 {
		parts = append(parts, troubles.String())
	}
	if s.Meta.Paused != "" {
		parts = append(parts, "paused")
	}
	progress := s.list.Progress()
	if progress.Total > 0 {
		parts = append(parts, fmt.Sprintf("%d/%d tasks", progress.Completed, progress.Total))
	}
	parts = append(parts, keyHint(boardKey))
	if progress.Failed > 0 {
		parts = append(parts, fmt.Sprintf("%d failed", progress.Failed)) // last, so that a narrow pane keeps the key
	}
	return strings.Join(parts, " · ")
}
