package opencode

import (
	"context"
	"errors"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/poll"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

const (
	// storeTimeout is how long OpenCode has to store a prompt that it accepted, and to begin its turn.
	storeTimeout = 30 * time.Second
	// settleTime is how long mail may lie unread outside a turn, in case one is about to begin.
	settleTime = 2 * time.Second

	wakePrompt = "Team mail arrived above, and you have not dealt with it yet."
)

// Deliver returns once the mail is in OpenCode's store, which keeps it in order,
// or is held back for resend to post.
func (s *session) Deliver(ctx context.Context, mail []team.Mail) error {
	s.sending.Lock()
	defer s.sending.Unlock()
	if !s.mu.AwaitFor(ctx, storeTimeout, func() bool { return s.listening }) {
		return errors.New("OpenCode sends no events")
	}
	s.mu.Update(func() { s.reportPersisted(s.mail.track(mail)) })
	err := s.postUnsent(ctx)
	if err != nil { // the runner delivers it again
		s.mu.Update(func() { s.mail.forget(team.IDs(mail)) })
	}
	return err
}

// postUnsent stores in the current conversation all the mail that is pending, and
// that no model would read where it is. It is called with s.sending held.
func (s *session) postUnsent(ctx context.Context) error {
	var mail []team.Mail
	var reviewing bool
	s.mu.Update(func() {
		if s.mail.stranded(s.isAbandoned) {
			diag.Fallback("sending mail again", "it is unread in a conversation that was left or deleted")
		}
		s.mail.dropUnread(s.isAbandoned)
		mail, reviewing = s.sendable(), s.review.Pending()
		if len(mail) > 0 && !reviewing && s.turn == nil {
			s.turnDue = true
		}
	})
	if len(mail) == 0 {
		return nil
	}
	// A turn would take the place of the plan that waits.
	if err := s.sendPrompt(ctx, reviewing, visibleText(agent.Frame(mail))); err != nil {
		s.mu.Update(s.expectNoTurn)
		return err
	}
	if !s.mu.AwaitFor(ctx, storeTimeout, func() bool { return s.mail.stored[agent.Ref(mail[0])] }) {
		return unexpected(errors.New("it accepted the mail and did not store it"))
	}
	return nil
}

// sendable returns the unsent mail, unless it would overtake older mail that a
// turn which the user has left may yet read, or leave unread.
func (s *session) sendable() []team.Mail {
	if s.mail.stranded(func(conversation string) bool { return conversation != s.current }) {
		return nil
	}
	return s.mail.unsent()
}

// isAbandoned reports whether the user has left or deleted a conversation, and no turn runs on in it.
func (s *session) isAbandoned(conversation string) bool {
	_, running := s.busy[conversation]
	return conversation != s.current && !running
}

// watchMail keeps mail from lying unread, until the run ends.
func (s *session) watchMail() {
	go s.whenStuck(settleTime, s.needsResend, s.resend)
	go s.whenStuck(settleTime, s.needsWake, s.wake)
	go s.whenStuck(storeTimeout, func() bool { return s.turnDue }, func() { s.mu.Update(s.expectNoTurn) })
}

func (s *session) expectNoTurn() { s.turnDue = false }

// whenStuck calls act each time that cond has held for so long, until the run ends.
func (s *session) whenStuck(limit time.Duration, cond func() bool, act func()) {
	for s.mu.Await(s.ctx, cond) {
		passed := s.mu.AwaitFor(s.ctx, limit, func() bool { return !cond() })
		if !passed && s.ctx.Err() == nil {
			act()
		}
	}
}

// needsResend reports whether mail is left in an abandoned conversation, or in none.
func (s *session) needsResend() bool {
	return len(s.sendable()) > 0 || s.mail.stranded(s.isAbandoned)
}

// needsWake reports whether OpenCode is idle on unread mail: it came as a turn
// was ending, or just before a crash.
func (s *session) needsWake() bool { return s.turn == nil && !s.turnDue && s.mail.hasUnread(s.current) }

// resend posts what is unsent, and says in status while that fails.
func (s *session) resend() {
	defer s.host.Report(agent.MailDelayed{})
	_ = poll.Until(s.ctx, settleTime, func() bool { // it gives up only when the run ends
		s.sending.Lock()
		defer s.sending.Unlock()
		err := s.postUnsent(s.ctx)
		if err != nil {
			s.host.Report(agent.MailDelayed{Reason: "OpenCode does not take its mail: " + err.Error()})
		}
		return err == nil
	})
}

func (s *session) wake() {
	var needed bool
	s.mu.Update(func() {
		needed = s.needsWake()
		if needed {
			s.beginTurn()
		}
	})
	if needed {
		diag.Fallback("a prompt to wake OpenCode", "it is idle on unread mail")
		s.promptTurn(hiddenText(wakePrompt))
	}
}

// promptTurn prompts a turn that has already been reported, or else fails it.
func (s *session) promptTurn(text textPart) {
	err := s.sendPrompt(s.ctx, false, text)
	if err == nil {
		return
	}
	s.mu.Update(func() {
		if s.turn != nil { // deleting its conversation ends it too
			s.endTurn(agent.TurnEnded{Failure: err.Error()})
		}
	})
}

// sendPrompt posts a prompt to the selected agent and model, with a recap if one is due.
func (s *session) sendPrompt(ctx context.Context, noReply bool, parts ...textPart) error {
	id, err := s.conversation(ctx)
	if err != nil {
		return err
	}
	s.mu.Lock()
	p, recap := prompt{selection: s.selected, Parts: parts, NoReply: noReply}, s.needsRecap
	s.needsRecap = false
	s.mu.Unlock()
	if recap {
		p.Parts = append([]textPart{hiddenText(s.host.Recap())}, parts...)
	}
	err = s.api.post(ctx, conversationPath(id)+"/prompt_async", p)
	if err != nil && recap {
		s.mu.Update(func() { s.needsRecap = true })
	}
	return err
}

// conversation returns the current one, or shows a new one if the user deleted that.
func (s *session) conversation(ctx context.Context) (id string, err error) {
	s.mu.Lock()
	id = s.current
	s.mu.Unlock()
	if id != "" {
		return id, nil
	}
	if id, err = s.api.createConversation(ctx, s.spec.Member.Name); err != nil {
		return "", err
	}
	s.untitleLead(id)
	s.mu.Update(func() { s.switchTo(id) })
	return id, s.api.post(ctx, "/tui/select-session", map[string]string{"sessionID": id})
}

// reportSeen reports mail seen, and only then persisted: the runner forgets what is persisted.
func (s *session) reportSeen(ids []string) {
	if len(ids) > 0 && s.turn != nil {
		s.host.Report(agent.MailSeen{IDs: ids})
	}
	s.reportPersisted(ids)
}

func (s *session) reportPersisted(ids []string) {
	if len(ids) > 0 {
		s.host.Report(agent.MailPersisted{IDs: ids})
	}
}
