package board

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"ciurma/internal/team"
	"ciurma/supervisor"
)

// A notice is the word on the latest action. It stays until the next key.
type notice struct {
	text   string
	failed bool
}

// An outcome is how an action ended.
type outcome struct {
	report  string
	err     error
	awaited bool // it was counted as pending
	leave   bool
}

// act does something off the UI's path, and reports done if it works. The
// board does not close under it unless the person insists.
func (m *model) act(done string, do func() error) tea.Cmd {
	m.pending++
	return func() tea.Msg { return outcome{report: done, err: do(), awaited: true} }
}

func (m *model) finish(o outcome) tea.Cmd {
	if o.awaited {
		m.pending--
	}
	if o.err != nil {
		m.notice, m.leaving = notice{text: o.err.Error(), failed: true}, false
		return nil
	}
	m.notice = notice{text: o.report}
	if m.leaving = m.leaving || o.leave; m.leaving && m.pending == 0 {
		return tea.Quit
	}
	return nil
}

func (m *model) leave() tea.Cmd {
	if m.pending == 0 || m.leaving {
		return tea.Quit
	}
	m.leaving, m.notice = true, notice{text: "Finishing the last action. Press the key again to leave now."}
	return nil
}

func (m *model) focus(name string) tea.Cmd {
	return func() tea.Msg {
		return outcome{report: name + " has the focus.", err: supervisor.Focus(m.ctx, m.actor, name), leave: m.overlayKey != ""}
	}
}

func (m *model) interrupt(name string) tea.Cmd {
	return m.act("Interrupted "+name+".", func() error { return supervisor.Interrupt(m.ctx, m.actor, name) })
}

func (m *model) askMessage(name string) {
	m.prompt = &prompt{question: "Message to " + name + ":", typed: true, submit: func(text string) tea.Cmd {
		return m.act("Sent to "+name+".", func() error {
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
			return outcome{report: strings.Join(report, "; "), err: err}
		}
	})
}

func (m *model) askRestart(name string) {
	m.confirm("Restart "+name+"? It keeps its conversation, task and mail.", func() tea.Cmd {
		m.notice = notice{text: "Restarting " + name + "…"}
		return func() tea.Msg {
			return outcome{report: "Restarted " + name + ".", err: supervisor.Restart(m.ctx, m.actor, name)}
		}
	})
}

func (m *model) paceVerb() string {
	if m.team.Meta.Paused != "" {
		return "continue"
	}
	return "pause"
}

func (m *model) askPace() {
	if m.team.Meta.Paused != "" {
		m.confirm("Let the team continue?", func() tea.Cmd {
			return m.act("The team goes on.", func() error { return m.actor.Continue(nil) })
		})
		return
	}
	m.confirm("Pause the team? Turns are interrupted, and mail and tasks wait.", func() tea.Cmd {
		return m.act("The team is paused.", func() error { return m.actor.Pause("paused by " + m.actor.Name) })
	})
}

func (m *model) pressOnTask(key string, t team.Task) {
	switch key {
	case "enter":
		m.page = newPage("Task "+t.ID, describeTask(t))
	case "a":
		m.prompt = &prompt{question: "Assign task " + t.ID + " to:", typed: true, submit: func(name string) tea.Cmd { return m.assign(t.ID, name) }}
	case "r":
		m.confirm("Release task "+t.ID+", for anyone to take?", func() tea.Cmd {
			return m.act("Released task "+t.ID+".", func() error { return m.actor.Release(t.ID) })
		})
	case "c":
		m.confirm("Mark task "+t.ID+" completed?", func() tea.Cmd { return m.complete(t.ID) })
	}
}

func (m *model) assign(id, name string) tea.Cmd {
	if name == "" {
		return nil
	}
	return m.act("Assigned task "+id+" to "+name+".", func() error { return m.actor.EditTask(m.ctx, id, team.Edit{Owner: &name}) })
}

func (m *model) complete(id string) tea.Cmd {
	m.selected = row{} // or it would follow the task to the end of the list
	return m.act("Completed task "+id+".", func() error {
		_, err := m.actor.Complete(m.ctx, id)
		return err
	})
}
