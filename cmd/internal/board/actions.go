package board

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"ciurma/internal/team"
	"ciurma/supervisor"
)

// A notice is the footer's report on the latest action. It stays until the next key.
type notice struct {
	text   string
	failed bool
}

// An actionResult is how an action ended.
type actionResult struct {
	report  string // shown if err is nil
	err     error
	pending bool // the action was counted in model.pending
	quit    bool // the board closes after it
}

// runAction calls do in the background, and shows done if it succeeds. Quitting
// waits for it, unless the user presses the key twice.
func (m *model) runAction(done string, do func() error) tea.Cmd {
	m.pending++
	return func() tea.Msg { return actionResult{report: done, err: do(), pending: true} }
}

func (m *model) finishAction(result actionResult) tea.Cmd {
	if result.pending {
		m.pending--
	}
	if result.err != nil {
		m.notice, m.quitting = notice{text: result.err.Error(), failed: true}, false
		return nil
	}
	m.notice = notice{text: result.report}
	if result.quit && !m.quitting {
		return m.quit()
	}
	if m.quitting && m.pending == 0 {
		return tea.Quit
	}
	return nil
}

func (m *model) quit() tea.Cmd {
	if m.pending == 0 || m.quitting {
		return tea.Quit
	}
	m.quitting, m.notice = true, notice{text: "Finishing the last action. Press the key again to leave now."}
	if m.landing.running() {
		m.notice.text = "The board closes when the landing ends. Press the key again to stop it and leave now."
	}
	return nil
}

func (m *model) focus(name string) tea.Cmd {
	return func() tea.Msg {
		return actionResult{report: name + " has the focus.", err: supervisor.Focus(m.ctx, m.actor, name), quit: m.overlayKey != ""}
	}
}

func (m *model) interrupt(name string) tea.Cmd {
	return m.runAction("Interrupted "+name+".", func() error { return supervisor.Interrupt(m.ctx, m.actor, name) })
}

func (m *model) askMessage(name string) {
	m.prompt = &prompt{question: "Message to " + name + ":", takesText: true, submit: func(text string) tea.Cmd {
		return m.runAction("Sent to "+name+".", func() error {
			_, err := m.actor.Send(m.ctx, []string{name}, team.Letter{Text: text})
			return err
		})
	}}
}

// askStop does not keep the board open: the supervisor sees a shutdown through.
func (m *model) askStop(name string, force bool) {
	question := "Stop " + name + "? It is asked first, and its tasks go back to the list."
	if force {
		question = "Stop " + name + " now, without asking it? Its tasks go back to the list."
	}
	m.confirm(question, func() tea.Cmd {
		m.notice = notice{text: "Stopping " + name + "…"}
		return func() tea.Msg {
			report, err := supervisor.Shutdown(m.ctx, m.actor, supervisor.ShutdownRequest{Name: name, Force: force})
			return actionResult{report: strings.Join(report, "; "), err: err}
		}
	})
}

func (m *model) askRestart(name string) {
	m.confirm("Restart "+name+"? It keeps its conversation, task and mail.", func() tea.Cmd {
		m.notice = notice{text: "Restarting " + name + "…"}
		return func() tea.Msg {
			return actionResult{report: "Restarted " + name + ".", err: supervisor.Restart(m.ctx, m.actor, name)}
		}
	})
}

func (m *model) pauseVerb() string {
	if m.team.Meta.Paused != "" {
		return "continue"
	}
	return "pause"
}

func (m *model) askPauseOrContinue() {
	if m.team.Meta.Paused != "" {
		m.confirm("Let the team continue?", func() tea.Cmd {
			return m.runAction("The team goes on.", func() error { return m.actor.Continue(m.ctx, nil) })
		})
		return
	}
	m.confirm("Pause the team? Turns end, and mail and tasks wait.", func() tea.Cmd {
		return m.runAction("The team is paused.", func() error { return m.actor.Pause(m.ctx, "paused by "+m.actor.Name) })
	})
}

func (m *model) pressOnTask(key string, t team.Task) {
	switch key {
	case "enter":
		m.page = newPage("Task "+t.ID, describeTask(t))
	case "a":
		m.prompt = &prompt{question: "Assign task " + t.ID + " to:", takesText: true, submit: func(name string) tea.Cmd { return m.assign(t.ID, name) }}
	case "r":
		m.confirm("Release task "+t.ID+", for anyone to take?", func() tea.Cmd {
			return m.runAction("Released task "+t.ID+".", func() error { return m.actor.Release(m.ctx, t.ID) })
		})
	case "c":
		m.confirm("Mark task "+t.ID+" completed?", func() tea.Cmd { return m.complete(t.ID) })
	}
}

func (m *model) assign(id, name string) tea.Cmd {
	if name == "" {
		return nil
	}
	return m.runAction("Assigned task "+id+" to "+name+".", func() error { return m.actor.EditTask(m.ctx, id, team.Edit{Owner: &name}) })
}

func (m *model) complete(id string) tea.Cmd {
	m.selected = row{} // or the selection would follow the task to the end of the list
	return m.runAction("Completed task "+id+".", func() error {
		_, err := m.actor.Complete(m.ctx, id)
		return err
	})
}
