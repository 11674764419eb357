package lead

// This file is a hand-over, from top to bottom. All that can refuse it comes first,
// while the old agent works on. Then it is a restart, whose launch has the new setup.
// Until the new model has answered, any end of its run puts the old setup back.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"ciurma/internal/outputlog"
	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/lifecycle"
	"ciurma/supervisor/internal/runner"
)

// firstAnswerWait is how long whoever asks for a hand-over waits to hear that the new model
// refuses. A refusal is quick, and an answer may take minutes.
const firstAnswerWait = 5 * time.Second

// A handover is one attempt at giving a member a new conversation, and what came of it.
type handover struct {
	by      team.Actor
	from    team.Member // as it was when the checks were made
	to      team.Setup
	letter  team.Letter // the first message
	wasDown bool

	due     bool  // true until the launch that begins it
	awaited bool  // true until whoever asked has their answer
	err     error // why it failed
}

// handOver gives a member a new conversation, and returns once its model has answered,
// or has had firstAnswerWait to. It reports in a few lines what came of it.
func (s *supervisor) handOver(ctx context.Context, a team.Actor, r control.HandoverRequest) ([]string, error) {
	m, err := s.memberToHandOver(a, r)
	if err != nil {
		return nil, err
	}
	h := &handover{by: a, from: m.snapshot().HandedBack(), due: true, awaited: true}
	plan, err := m.planHandover(ctx, a, h.from, r)
	if err != nil {
		return nil, err
	}
	h.to = plan.Setup()
	if h.letter, err = s.firstMessage(ctx, a, plan.Member, r.Note); err != nil {
		return nil, err
	}
	m.do(func() { err = m.restartFor(h) })
	if err != nil {
		return nil, err
	}
	gaveUp := m.awaitHandover(ctx)
	var report string
	m.do(func() {
		h.awaited = false
		report, err = m.handoverOutcome(h)
	})
	if gaveUp != nil {
		return nil, fmt.Errorf("the hand-over of %s goes on, and 'ciurma log %[1]s' will say how it ended: %w", r.Name, gaveUp)
	}
	if err != nil {
		return nil, err
	}
	return append([]string{report}, plan.remarks...), nil
}

// awaitHandover waits for the new agent to be up, a while for its model, and for the old agent if that comes back.
func (m *member) awaitHandover(ctx context.Context) error {
	launched := func(p lifecycle.Phase) bool { return !p.Launching() }
	if _, err := m.await(ctx, launched); err != nil {
		return err
	}
	brief, cancel := context.WithTimeout(ctx, firstAnswerWait)
	defer cancel()
	_, _ = m.await(brief, func(lifecycle.Phase) bool { return m.snapshot().Before == nil }) // the outcome says if it is still open
	_, err := m.await(ctx, launched)
	return err
}

// restartFor ends the old agent, if it runs, so that the next launch begins the hand-over.
func (m *member) restartFor(h *handover) error {
	name, phase := m.record.Name, m.life.Phase
	if phase.Settled() && !m.isLead() {
		if err := m.s.checkRoom(); err != nil {
			return err
		}
	}
	switch {
	case m.s.ctx.Err() != nil:
		return control.ErrEnding
	case m.s.lookUp(name) != m || m.record.HandedBack().Handover != h.from.Handover:
		return team.Refusef("%s has just been given a new conversation: ask again if it needs another", name)
	case !m.life.Spawned || phase != lifecycle.Running && phase != lifecycle.Recovering && !phase.Settled():
		return team.Refusef("%s is starting or stopping: ask again once that is over", name)
	}
	if mode := m.reportedMode(); h.to.Agent != h.from.Agent && mode != "" && h.to.Mode.WiderThan(mode) {
		h.to.Mode = mode // the user has narrowed it since the checks
	}
	h.wasDown, m.handover = phase.Settled(), h
	m.fire(lifecycle.Restart, "handed over by "+h.by.Name)
	return nil
}

// beginHandover comes before each launch. If a hand-over is due, it sends the
// first message and stores the new setup. After an error, abandonHandover undoes that.
func (m *member) beginHandover() error {
	h := m.handover
	if h == nil || !h.due {
		return nil
	}
	h.due = false
	m.s.Team.Withdraw(m.record.Name, "its recipient was handed over", func(mail team.Mail) bool { return mail.Marks.Topic == team.TopicGoOn })
	m.record = m.record.HandedOver(h.to)
	if err := h.by.SendNotice(m.s.ctx, m.record.Name, h.letter); err != nil {
		return fmt.Errorf("its first message could not be sent: %w", err)
	}
	m.owed.record = true
	return m.reconcile()
}

// completeHandover makes a hand-over final, if one is under way, now that its model has answered.
func (m *member) completeHandover() {
	if m.record.Before == nil {
		return
	}
	m.record.Before = nil
	m.save()
	m.log("was handed over to " + newConversation(m.record))
	if h := m.handover; !m.isLead() && (h == nil || h.by.Name != team.Lead) {
		m.s.outbox.send(team.Lead, team.Letter{
			Text:  fmt.Sprintf("%s was handed over to %s. It keeps its tasks, and knows only the gist of what it was told.", m.record.Name, newConversation(m.record)),
			Marks: team.Marks{Quiet: true},
		})
	}
}

// abandonHandover puts the old setup back, if the run that has ended was that of a
// hand-over which is not complete. It reports whether it has dealt with the exit.
func (m *member) abandonHandover(exit runner.Exit) (dealt bool) {
	h := cmp.Or(m.handover, &handover{}) // an earlier supervisor may have begun it
	h.due = h.due && m.life.Phase == lifecycle.Restarting
	if m.record.Before == nil {
		return false
	}
	failed, phase := m.record, m.life.Phase
	m.record = m.record.HandedBack()
	m.save()
	m.s.Team.Withdraw(failed.Name, "the hand-over failed", func(mail team.Mail) bool { return mail.Marks.Handover == failed.Handover })
	problem := fmt.Sprintf("%s keeps its old conversation, since the new one with %s did not start (%s)", failed.Name, failed.Agent, exit.Cause)
	if h.to.Handover == failed.Handover {
		h.err = errors.New(problem + m.outputOfRun(exit))
	}
	if phase == lifecycle.Running && !h.awaited && !m.isLead() {
		m.s.outbox.report("%s", problem)
	} else {
		m.s.outbox.log(team.EventProblem, failed.Name, "%s", problem)
	}
	switch {
	case phase != lifecycle.Starting && phase != lifecycle.Running, exit.Gone && exit.Wanted:
		return false // somebody wanted it ended
	case h.wasDown:
		m.fire(lifecycle.Quit, "its hand-over failed")
	default:
		m.relaunch("going back to its old conversation")
	}
	return true
}

// outputOfRun is lastOutputNote for a run that followed another agent's, whose screen would only mislead.
func (m *member) outputOfRun(exit runner.Exit) string {
	if !exit.Ran {
		return ""
	}
	return plain.Labelled("\nIts last output:\n", outputlog.TailOfRun(m.s.Team.OutputFile(m.record.Name)))
}

func (m *member) handoverOutcome(h *handover) (string, error) {
	name := m.record.Name
	switch {
	case h.err != nil:
		return "", h.err
	case m.record.Handover != h.to.Handover:
		return "", fmt.Errorf("%s was ended before it could be handed over, and keeps its old conversation", name)
	case m.record.Before != nil:
		waits := "is yet to answer"
		if activity, _ := m.s.Team.Activity(name); activity.State == team.Blocked {
			waits = "waits for the user in its pane"
		}
		return fmt.Sprintf("%s has %s, which %s. If it fails or exits before its first answer, the old one comes back", name, newConversation(m.record), waits), nil
	}
	return fmt.Sprintf("%s goes on in %s", name, newConversation(m.record)), nil
}

func newConversation(m team.Member) string {
	return "a new conversation with " + m.Agent + plain.Labelled(", on ", plain.Short(m.Options.Model, 80))
}
