package lead

import (
	"fmt"
	"strings"
	"time"

	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/panes"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/terminals"
)

// labelDelay lets a burst of changes, such as a spawn, cost one call to the terminal.
const labelDelay = 150 * time.Millisecond

// A teamState is what the borders and the title should show.
type teamState struct {
	team.View
	list team.TaskList
}

// keepLabels keeps the labels true. It has a goroutine to itself, since a terminal may be slow.
func (s *supervisor) keepLabels(states <-chan teamState) {
	shown := map[panes.Pane]panes.Label{}
	for {
		var latest teamState
		select {
		case latest = <-states:
		case <-s.ctx.Done():
			return
		}
		s.sleep(labelDelay)
		select {
		case latest = <-states:
		default:
		}
		s.label(latest, shown)
	}
}

func (s *supervisor) label(now teamState, shown map[panes.Pane]panes.Label) {
	waiting := len(s.approvals.List())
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
		s.console.SetPanel(s.newPanel(now, s.approvals.List()).render)
	}
	changes := map[panes.Place][]panes.Label{}
	for _, m := range now.Members {
		label := panes.Label{Pane: m.Pane(), Color: m.Color, Text: now.memberLabel(m)}
		if m.Name == team.Lead {
			label.Text = summary
		} else if m.Phase.Down() || starting(m) {
			delete(shown, label.Pane)
			continue
		}
		if m.PaneID == "" || shown[label.Pane] == label {
			continue
		}
		titled := m.Name == team.Lead // by the console, above
		if l := s.linkOf(m.Name); l != nil && l.titled {
			l.Order(runner.Order{Title: title(m.Name, label.Text)})
			titled = true
		} else if l == nil && !titled && !terminals.HasBorders(m.Place) {
			continue // its runner has yet to call
		}
		if titled && !terminals.HasBorders(m.Place) {
			shown[label.Pane] = label
		} else { // also for a runner of an earlier release, which keeps no title
			changes[m.Place] = append(changes[m.Place], label)
		}
	}
	for place, labels := range changes {
		backend := s.backendAt(place)
		if backend == nil {
			continue
		}
		if err := backend.Label(s.ctx, labels); err != nil {
			continue // the backend has logged why, and they are tried again at the next change
		}
		for _, label := range labels {
			shown[label.Pane] = label
		}
	}
}

func title(name, text string) string { return name + ": " + text }

// starting reports whether a pane's first label still holds. It does for the
// moment between being up and taking the prompt, which is not worth a call to the terminal.
func starting(m team.Presence) bool {
	return m.State == team.Starting || m.State == team.Idle && m.Reason == "" && m.Activity.Turn == 0 && !m.Free()
}

func (s teamState) memberLabel(m team.Presence) string {
	parts := []string{string(m.State)}
	if id := s.list.Current(m.Name); id != "" {
		parts = append(parts, "task "+id)
	}
	if len(m.Mail) > 0 {
		parts = append(parts, fmt.Sprintf("%d unread", len(m.Mail)))
	}
	if m.Reason != "" {
		parts = append(parts, plain.Short(m.Reason, 80)) // last, since a narrow pane cuts it
	}
	return strings.Join(parts, " · ")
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
