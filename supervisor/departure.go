package supervisor

import (
	"context"
	"fmt"
	"strings"

	"ciurma/internal/bell"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/lifecycle"
)

func (m *member) lastWords() string { return m.s.Team.LastOutput(m.record.Name) }

// lastOutputNote says how the latest run ended.
func (m *member) lastOutputNote() string {
	if output := m.lastWords(); output != "" {
		return "\nIts last output:\n" + output
	}
	return ""
}

// reportCrash tells of a crash that the member will come back from, which is worth no turn of its own.
func (m *member) reportCrash() {
	m.note("crashed: " + m.record.Reason)
	m.s.Team.SendFromSystem(team.Lead, team.Letter{Text: fmt.Sprintf(
		"%s crashed (%s). It is being restarted with its conversation, task and mail, so there is nothing for you to do.%s",
		m.record.Name, m.exit.Cause, m.lastOutputNote()), Marks: team.Marks{Quiet: true, Topic: team.TopicCrash}})
}

// release frees what a member that is down held, and tells those who were counting on it.
func (m *member) release() {
	name, t := m.record.Name, m.s.Team
	m.note(string(m.record.Phase) + ": " + m.record.Reason)
	if name == team.Lead {
		m.closePane()
		bell.Nudge(m.s.leadDown)
		return
	}
	released, err := t.ReleaseTasks(name)
	if err != nil {
		t.ReportProblem(fmt.Sprintf("Some tasks of %s could not be released: %v", name, err))
	}
	m.leave.released = released
	if m.s.ctx.Err() == nil {
		m.tellLead(released)
	}
	m.returnMail()
	m.closePane()
	if m.life.Phase == lifecycle.Stopped && m.s.ctx.Err() == nil && len(released) == 0 {
		m.leave.kept = t.RemoveWorktrees(m.s.ctx, name)
	} else if m.record.Tree != nil {
		m.leave.kept = []string{fmt.Sprintf("kept the worktree of %s at %s, on branch %s", name, m.record.Tree.Path, m.record.Tree.Branch)}
	}
}

func (m *member) tellLead(released []string) {
	if m.leave.toldLead {
		return
	}
	text := fmt.Sprintf("%s has %s (%s).", m.record.Name, m.record.Phase, m.record.Reason)
	if m.life.Phase == lifecycle.Crashed && m.life.Recovers {
		text += fmt.Sprintf(" It was restarted %d times and will not be again; a message from you would bring it back.", lifecycle.MaxRestarts)
	}
	if len(released) > 0 {
		text += " Its tasks are free for others: " + strings.Join(released, ", ") + "."
	}
	expected := m.leave.by.Name != ""
	if !expected {
		text += m.lastOutputNote()
	}
	m.s.Team.SendFromSystem(team.Lead, team.Letter{Text: text, Marks: team.Marks{Quiet: expected && len(released) == 0}})
}

// returnMail drops the notices that no longer apply, and tells each sender of
// what is left unread. That stays in the inbox, in case the member comes back.
func (m *member) returnMail() {
	name, t := m.record.Name, m.s.Team
	t.Withdraw(name, name+" "+string(m.record.Phase), func(mail team.Mail) bool { return mail.Marks.Topic != "" })
	mail, _ := t.Mail(name) // status reports an inbox that cannot be read
	unread := map[string][]string{}
	for _, letter := range mail {
		if letter.From != team.System && !letter.Marks.Stranger {
			unread[letter.From] = append(unread[letter.From], letter.ID)
		}
	}
	for sender, ids := range unread {
		text := fmt.Sprintf("%s has %s without reading %d of your messages (%s). They will not be read unless it is brought back.",
			name, m.record.Phase, len(ids), strings.Join(ids[:min(len(ids), 5)], ", "))
		t.SendFromSystem(sender, team.Letter{Text: text}) // what is for the user goes to the history
	}
}

// undoSpawn takes back a spawn that failed.
func (m *member) undoSpawn() {
	m.closePane()
	m.leave.failure = fmt.Errorf("%s did not start (%s)%s", m.record.Name, m.exit.Cause, m.lastOutputNote())
	m.s.unspawn(m)
}

func (s *supervisor) unspawn(m *member) {
	_, err := s.Team.ReleaseTasks(m.record.Name)
	if err == nil {
		err = s.Team.UndoJoin(m.record)
	}
	if err == nil && m.record.Tree != nil {
		err = s.Team.DiscardWorktree(context.WithoutCancel(s.ctx), m.record)
	}
	if err != nil {
		s.Team.ReportProblem(fmt.Sprintf("The failed spawn of %s could not be taken back: %v", m.record.Name, err))
	}
	s.unreserve(m, nil)
}
