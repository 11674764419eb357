package opencode

import (
	"context"
	"errors"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

const (
	// storePatience is how long OpenCode has to store a prompt that it accepted.
	storePatience = 30 * time.Second
	// wakePatience is how long it may sit idle on unread mail.
	wakePatience = 2 * time.Second

	wakeUp = "Team mail arrived above, and you have not dealt with it yet."
)

// Deliver returns once the mail is in OpenCode's store, which keeps it in order.
func (s *session) Deliver(ctx context.Context, mail []team.Mail) error {
	s.sending.Lock()
	defer s.sending.Unlock()
	if !s.mu.AwaitFor(ctx, storePatience, func() bool { return s.listening }) {
		return errors.New("OpenCode sends no events")
	}
	s.mu.Update(func() { s.keep(s.record.owe(mail)) })
	err := s.postUnsent(ctx)
	if err != nil { // the runner delivers it again
		s.mu.Update(func() { s.record.forget(team.IDs(mail)) })
	}
	return err
}

// postUnsent stores in the current conversation all the mail that is owed, and
// that no model would read where it is. It is called with s.sending held.
func (s *session) postUnsent(ctx context.Context) error {
	var mail []team.Mail
	var reviewing bool
	s.mu.Update(func() {
		if s.record.stranded(s.isAbandoned) {
			diag.Fallback("sending mail again", "it is unread in a conversation that was left or deleted")
		}
		s.record.dropUnread(s.isAbandoned)
		mail, reviewing = s.record.unsent(), s.review.Pending()
	})
	if len(mail) == 0 {
		return nil
	}
	// A turn would take the place of the plan that waits.
	if err := s.say(ctx, reviewing, shown(agent.Frame(mail))); err != nil {
		return err
	}
	if !s.mu.AwaitFor(ctx, storePatience, func() bool { return s.record.stored[agent.Ref(mail[0])] }) {
		return unexpected(errors.New("it accepted the mail and did not store it"))
	}
	return nil
}

// isAbandoned reports whether the person has left or deleted a conversation, and no turn runs on in it.
func (s *session) isAbandoned(conversation string) bool {
	_, running := s.busy[conversation]
	return conversation != s.current && !running
}

// followUp sees to it that mail which OpenCode has stored is also read, until the run ends.
func (s *session) followUp() {
	neglected := func() bool { return s.needsResend() || s.needsWake() }
	var reported agent.MailDelayed
	for s.mu.Await(s.ctx, neglected) {
		// A turn that will read it may be about to begin.
		settled := s.mu.AwaitFor(s.ctx, wakePatience, func() bool { return !neglected() })
		var delay agent.MailDelayed
		if !settled && s.ctx.Err() == nil {
			s.wake()
			delay = s.resend()
		}
		if delay != reported {
			reported = delay
			s.host.Report(delay)
		}
	}
}

// needsResend reports whether mail is left in an abandoned conversation, or in none.
func (s *session) needsResend() bool {
	return len(s.record.unsent()) > 0 || s.record.stranded(s.isAbandoned)
}

// needsWake reports whether OpenCode is idle on unread mail: it came as a turn
// was ending, or just before a crash.
func (s *session) needsWake() bool { return s.turn == nil && s.record.behind(s.current) }

// resend posts what is unsent, and returns what status should say of that.
func (s *session) resend() agent.MailDelayed {
	s.sending.Lock()
	defer s.sending.Unlock()
	if err := s.postUnsent(s.ctx); err != nil {
		return agent.MailDelayed{Reason: "OpenCode does not take its mail: " + err.Error()}
	}
	return agent.MailDelayed{}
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
		s.resume(aside(wakeUp))
	}
}

// resume prompts a turn that has already been reported, or else fails it.
func (s *session) resume(text textPart) {
	if err := s.say(s.ctx, false, text); err != nil {
		s.mu.Update(func() { s.endTurn(agent.TurnEnded{Failure: err.Error()}) })
	}
}

// say posts a prompt in the member's current voice, with a recap if one is due.
func (s *session) say(ctx context.Context, quietly bool, parts ...textPart) error {
	id, err := s.conversation(ctx)
	if err != nil {
		return err
	}
	s.mu.Lock()
	p, stale := prompt{voice: s.voice, Parts: parts, NoReply: quietly}, s.stale
	s.stale = false
	s.mu.Unlock()
	if stale {
		p.Parts = append([]textPart{aside(s.host.Recap())}, parts...)
	}
	return s.api.post(ctx, conversationPath(id)+"/prompt_async", p)
}

// conversation returns the current one, or shows a new one if the person deleted that.
func (s *session) conversation(ctx context.Context) (id string, err error) {
	s.mu.Lock()
	id = s.current
	s.mu.Unlock()
	if id != "" {
		return id, nil
	}
	if id, err = s.api.begin(ctx, s.spec.Member.Name); err != nil {
		return "", err
	}
	s.mu.Update(func() { s.switchTo(id) })
	return id, s.api.post(ctx, "/tui/select-session", map[string]string{"sessionID": id})
}

// hear comes before keep, since the runner forgets mail that is kept.
func (s *session) hear(ids []string) {
	if len(ids) > 0 && s.turn != nil {
		s.host.Report(agent.MailSeen{IDs: ids})
	}
	s.keep(ids)
}

func (s *session) keep(ids []string) {
	if len(ids) > 0 {
		s.host.Report(agent.MailPersisted{IDs: ids})
	}
}
