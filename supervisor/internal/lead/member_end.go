package lead

// This file is a member's end, from top to bottom: it is asked to stop, or is
// ended, or exits by itself; and then what it held is freed.

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"ciurma/internal/bell"
	"ciurma/internal/diag"
	"ciurma/internal/outputlog"
	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/lifecycle"
	"ciurma/supervisor/internal/runner"
)

// A shutdown is one attempt at ending a member, and what came of it.
type shutdown struct {
	by        team.Actor // zero if nobody asked
	reason    string     // the asker's
	requestID string
	timeout   time.Duration // for the member's answer
	leadWaits bool          // true if the lead asked with a tool, whose result tells it the outcome
	ofAll     bool          // true if every teammate is being shut down, which wakes no lead that waits

	declined string   // the member's reason for saying no
	released []string // the ids of the tasks that it had
	kept     []string // a line about its worktree, if that stays
	unread   []string // a line about the lead's messages that it did not read, if the lead is sent none
}

func (sd shutdown) asked() bool { return sd.by.Name != "" }

// shutdown ends a teammate, and reports in a few lines what it left. It is
// refused if the teammate declines.
func (s *supervisor) shutdown(ctx context.Context, a team.Actor, r control.ShutdownRequest) (report []string, err error) {
	m, err := s.teammate(a, r.Name, "shut a teammate down")
	if err != nil {
		return nil, err
	}
	if m.settled() {
		return []string{fmt.Sprintf("%s has %s already", r.Name, m.snapshot().Phase)}, nil
	}
	m.do(func() { m.beginShutdown(a, r) })
	phase, err := m.await(ctx, func(p lifecycle.Phase) bool { return p != lifecycle.Asked && p != lifecycle.Stopping })
	if err != nil {
		if a.Name == team.Lead {
			m.do(func() { m.shutdown.leadWaits = false }) // the shutdown goes on, and a letter tells how it ends
		}
		return nil, err
	}
	m.do(func() { report, err = m.shutdownOutcome(phase) })
	return report, err
}

func (m *member) beginShutdown(a team.Actor, r control.ShutdownRequest) {
	if !m.shutdown.asked() || m.life.Phase == lifecycle.Running {
		m.shutdown = shutdown{
			by: a, reason: r.Reason, timeout: cmp.Or(r.Patience, control.ShutdownTimeout),
			requestID: fmt.Sprintf("shutdown-%d@%s", time.Now().UnixMilli(), r.Name),
			leadWaits: a.Name == team.Lead && m.s.Lead.Kind == team.Model, ofAll: r.AskOnlyIfBusy,
		}
	}
	cannotAnswer := m.record.Kind == team.Command || m.life.Phase == lifecycle.Starting
	if r.Force || cannotAnswer || r.AskOnlyIfBusy && m.closeIfIdle() {
		m.fire(lifecycle.Force, "shut down by "+a.Name)
	} else {
		m.fire(lifecycle.Ask, "asked by "+a.Name+" to shut down")
	}
}

// closeIfIdle reports whether the member is a model with nothing to do, which from now on takes no mail.
func (m *member) closeIfIdle() bool {
	tellsOfJobs := m.link != nil && m.link.current
	if m.record.Kind != team.Model || m.life.Phase != lifecycle.Running || !tellsOfJobs || slices.Contains(m.s.outbox.recipients(), m.record.Name) {
		return false
	}
	var err error
	m.record.Closed, err = m.s.Team.CloseIfIdle(m.record)
	diag.Ignore("tell whether "+m.record.Name+" is idle", err) // then it is asked
	return m.record.Closed
}

// shutdownOutcome says what came of a shutdown that has led to phase.
func (m *member) shutdownOutcome(phase lifecycle.Phase) ([]string, error) {
	name := m.record.Name
	switch {
	case phase == lifecycle.Restarting || phase == lifecycle.Starting:
		return nil, team.Refusef("%s was restarted before it answered: ask again", name)
	case !phase.Settled():
		return nil, team.Refusef("%s declined to shut down: %s", name, cmp.Or(m.shutdown.declined, "it gave no reason"))
	}
	report := []string{fmt.Sprintf("%s has stopped (%s)", name, m.record.Reason)}
	if len(m.shutdown.released) > 0 {
		report = append(report, "its tasks are free for others: "+strings.Join(m.shutdown.released, ", "))
	}
	if m.owed.record || m.owed.release {
		report = append(report, "that could not be written yet, as on a full disk, so its tasks are released as soon as it can")
	}
	return slices.Concat(report, m.shutdown.unread, m.shutdown.kept), nil
}

// askToStop sends the shutdown request. The deadline runs whether or not it gets through.
func (m *member) askToStop() {
	name, sd := m.record.Name, m.shutdown
	m.after(sd.timeout, m.timeOut)
	if m.record.Kind == team.Worker {
		m.link.Order(runner.Order{Finish: true})
		return
	}
	letter := team.Notice{Type: team.ShutdownRequest, RequestID: sd.requestID, From: sd.by.Name, Reason: sd.reason}.Letter()
	letter.Marks = team.Marks{Topic: team.TopicShutdown}
	sd.by.OnWriteFailure = logRetry
	go func() { // a hook may take its time
		ctx, cancel := context.WithTimeout(m.s.ctx, sd.timeout)
		defer cancel()
		if err := sd.by.SendNotice(ctx, name, letter); err != nil && ctx.Err() == nil {
			m.s.outbox.log(team.EventProblem, name, "the shutdown request did not reach %s: %v", name, err)
		}
	}()
}

// dropShutdownRequests keeps a member that comes back from obeying an old request.
func (m *member) dropShutdownRequests() {
	m.s.Team.Withdraw(m.record.Name, "its recipient was launched again", func(mail team.Mail) bool { return mail.Marks.Topic == team.TopicShutdown })
}

// respond takes a teammate's answer to the shutdown request.
func (s *supervisor) respond(ctx context.Context, a team.Actor, r control.Response) (control.None, error) {
	m, err := s.member(a.Name)
	if err != nil {
		return control.None{}, err
	}
	var sd shutdown
	m.do(func() {
		if m.life.Phase == lifecycle.Asked {
			sd = m.shutdown
		}
	})
	if sd.requestID == "" {
		return control.None{}, team.RefusedError("nobody has asked you to shut down: go on with your work, or end your turn")
	}
	if err := s.passResponseOn(ctx, a, sd, r); err != nil {
		r.Reason = "its reason was withheld: " + err.Error()
	}
	m.do(func() {
		switch {
		case m.life.Phase != lifecycle.Asked:
		case r.Approve:
			m.fire(lifecycle.Force, "it agreed to shut down")
		default:
			m.shutdown = shutdown{declined: plain.Short(r.Reason, 1000)}
			m.log("declined to shut down: " + m.shutdown.declined)
			m.fire(lifecycle.Decline, "")
		}
	})
	return control.None{}, nil
}

// passResponseOn sends the lead a teammate's answer. If the lead's tool call
// will return it anyway, it only goes through the MessageSend hook. One that
// the hook has passed but that cannot be written yet holds up nothing, and comes later.
func (s *supervisor) passResponseOn(ctx context.Context, from team.Actor, sd shutdown, r control.Response) error {
	notice := team.Notice{Type: team.ShutdownRejected, RequestID: sd.requestID, From: from.Name, Reason: r.Reason}
	if r.Approve {
		notice.Type = team.ShutdownApproved
	}
	letter := notice.Letter()
	letter.Marks.Quiet = true
	if sd.leadWaits {
		return from.RunSendHook(ctx, team.Lead, letter)
	}
	outcome := make(chan error, 1)
	var first sync.Once
	from.OnWriteFailure = func(err error) {
		logRetry(err)
		first.Do(func() { outcome <- nil })
	}
	go func() {
		err := from.SendNotice(s.ctx, team.Lead, letter)
		first.Do(func() { outcome <- err })
	}()
	return <-outcome
}

// endIfTeamEnds puts the team's end before whatever comes with it, so that a
// member which that end cuts short keeps its tasks and comes back on resume.
func (m *member) endIfTeamEnds() {
	if m.s.ctx.Err() != nil {
		m.fire(lifecycle.End, "the team ended")
	}
}

// terminate has the runner end the agent, with TERM and then KILL.
func (m *member) terminate() {
	m.terminated = true
	if m.link == nil || m.s.killing.Load() {
		m.kill("it was killed")
		return
	}
	m.link.Order(runner.Order{Stop: true})
}

// kill ends the runner and all under it, and applies that as the end of the run.
func (m *member) kill(cause string) {
	diag.Log("killing", slog.String("member", m.record.Name), slog.String("cause", cause))
	m.killRunner()
	m.sweep()
	m.exited(runner.Exit{Cause: cause, Code: 128 + int(syscall.SIGKILL)})
}

func (m *member) killRunner() {
	l := m.link
	if l == nil {
		return
	}
	m.link = nil
	if l.open() {
		l.Kill()
		<-l.gone
	}
	l.Reap()
}

// exited applies the end of a run.
func (m *member) exited(exit runner.Exit) {
	m.endIfTeamEnds()
	if !m.life.Phase.Settled() && m.life.Phase != lifecycle.Recovering {
		m.exit = exit
	}
	if m.abandonHandover(exit) {
		return
	}
	switch {
	case exit.Ordered && m.launchOwed && m.life.Phase == lifecycle.Starting:
		m.relaunch("its restart was cut off")
	case exit.Wanted:
		m.fire(lifecycle.Quit, exit.Cause)
	default:
		m.fire(lifecycle.Crash, exit.Cause)
	}
}

// stoppedReason is what status shows for a member that was stopping, and has
// stopped. How it came to be stopping stands, unless that was only the request.
func (m *member) stoppedReason() string {
	if !m.shutdown.asked() || m.began == lifecycle.Ask {
		return "shut down"
	}
	return m.record.Reason
}

// reportCrash tells the lead of a crash that the member will come back from,
// which is worth no turn of its own.
func (m *member) reportCrash() {
	m.log("crashed: " + m.record.Reason)
	m.s.outbox.send(team.Lead, team.Letter{
		Text: fmt.Sprintf("%s crashed (%s). It is being restarted with its conversation, task and mail, so there is nothing for you to do.%s",
			m.record.Name, m.exit.Cause, m.lastOutputNote()),
		Marks: team.Marks{Quiet: true, Topic: team.TopicCrash},
	})
}

// release frees what a member that is down held, and tells those who were counting on it.
func (m *member) release() {
	name, t := m.record.Name, m.s.Team
	m.log(string(m.record.Phase) + ": " + m.record.Reason)
	if m.isLead() {
		m.closePane()
		bell.Nudge(m.s.leadDown)
		return
	}
	m.owed.release = true
	err := m.reconcile()
	m.closePane()
	if m.record.Tree != nil {
		m.record.Tree.EndSetup()
	}
	if m.life.Phase == lifecycle.Stopped && m.s.ctx.Err() == nil && err == nil && len(m.shutdown.released) == 0 {
		m.shutdown.kept = t.RemoveWorktrees(m.s.ctx, name)
	} else if m.record.Tree != nil {
		m.shutdown.kept = []string{fmt.Sprintf("kept the worktree of %s at %s, on branch %s", name, m.record.Tree.Path, m.record.Tree.Branch)}
	}
}

// releaseTasksAndMail is the part of release that is written. After a failure it may be called again.
func (m *member) releaseTasksAndMail() error {
	released, err := m.s.Team.ReleaseTasks(m.record.Name)
	m.shutdown.released = append(m.shutdown.released, released...)
	if err := m.owing("some tasks of %s could not be released", err); err != nil {
		return err
	}
	if m.record.Unreported {
		if err := m.reportDown(m.shutdown.released); err != nil {
			return err
		}
		m.record.Unreported, m.owed.record = false, true
	}
	m.reportUnread()
	return nil
}

// reportDown tells the lead that the member has gone.
func (m *member) reportDown(released []string) error {
	text := fmt.Sprintf("%s has %s (%s).", m.record.Name, m.record.Phase, m.record.Reason)
	if m.life.Phase == lifecycle.Crashed && m.life.Recovers {
		text += fmt.Sprintf(" It was restarted %d times and will not be again; a message from you would bring it back.", lifecycle.MaxRestarts)
	}
	if len(released) > 0 {
		text += " Its tasks are free for others: " + strings.Join(released, ", ") + "."
	}
	if !m.shutdown.asked() {
		text += m.lastOutputNote()
	}
	return m.s.outbox.sendNow(team.Lead, team.Letter{Text: text, Marks: team.Marks{Quiet: m.shutdown.asked() && len(released) == 0}})
}

// reportUnread drops the notices that no longer apply, and tells each sender of
// what is left unread. That stays in the inbox, in case the member comes back.
func (m *member) reportUnread() {
	name, t := m.record.Name, m.s.Team
	t.Withdraw(name, name+" "+string(m.record.Phase), func(mail team.Mail) bool { return mail.Marks.Topic != "" })
	mail, err := t.UnreadMail(name)
	diag.Ignore("read an inbox", err) // status reports it
	unread := map[string][]string{}
	for _, letter := range mail {
		if letter.From != team.System && !letter.Marks.Stranger {
			unread[letter.From] = append(unread[letter.From], letter.ID)
		}
	}
	for sender, ids := range unread {
		text := fmt.Sprintf("%s has %s without reading %d of your messages (%s). They will not be read unless it is brought back.",
			name, m.record.Phase, len(ids), strings.Join(ids[:min(len(ids), 5)], ", "))
		if sender == team.Lead && m.shutdown.leadWaits && m.shutdown.ofAll {
			m.shutdown.unread = []string{text}
			continue
		}
		m.s.outbox.send(sender, team.Letter{Text: text}) // what is for the user goes to the history
	}
}

// lastOutputNote returns the end of the member's output, to follow a sentence about its exit.
func (m *member) lastOutputNote() string {
	return plain.Labelled("\nIts last output:\n", outputlog.Tail(m.s.Team.OutputFile(m.record.Name)))
}

// closePane has the runner exit, and sees to it that nothing is left of the member.
func (m *member) closePane() {
	if l := m.link; l != nil {
		l.Order(runner.Order{Close: true})
		select {
		case <-l.gone:
		case <-time.After(runner.ExitTimeout + runner.TidyTimeout):
			diag.Fallback("killing the runner of "+m.record.Name, "it did not exit in time")
		}
		m.killRunner()
	}
	m.sweep()
}

// sweep removes what a runner that is gone may have left, its pane included.
func (m *member) sweep() {
	m.s.runners.Sweep(m.record)
	backend := m.s.backendAt(m.record.Place)
	if m.isLead() || m.record.PaneID == "" || backend == nil || m.s.ctx.Err() != nil {
		return // at the team's end, the panes are released together
	}
	if err := backend.Close(m.s.ctx, m.record.Pane()); err != nil && m.s.ctx.Err() == nil {
		m.s.outbox.log(team.EventProblem, m.record.Name, "the pane of %s could not be closed: %v", m.record.Name, err)
	}
}
