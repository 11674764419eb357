package opencode

import (
	"context"
	"errors"
	"time"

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
	if !s.await(ctx, storePatience, func() bool { return s.listening }) {
		return errors.New("OpenCode sends no events")
	}
	var fresh []team.Mail
	var reviewing bool
	s.change(func() { fresh, reviewing = s.expect(mail), s.review != nil })
	if len(fresh) > 0 {
		// A turn would take the place of the plan that waits.
		if err := s.say(ctx, reviewing, shown(agent.Frame(fresh))); err != nil {
			return err
		}
		if !s.await(ctx, storePatience, func() bool { return s.record.stored[agent.Ref(fresh[0])] }) {
			return unexpected(errors.New("it accepted the mail and did not store it"))
		}
	}
	go s.wake()
	return nil
}

// expect returns the mail that OpenCode does not have yet, and acknowledges what it has read.
func (s *session) expect(mail []team.Mail) (fresh []team.Mail) {
	for _, m := range mail {
		switch ref := agent.Ref(m); {
		case !s.record.stored[ref]:
			s.record.owed[ref] = m.ID
			fresh = append(fresh, m)
		case s.record.awaits(ref):
			s.record.owed[ref] = m.ID
		default:
			s.keep([]string{m.ID})
		}
	}
	return fresh
}

// wake starts a turn for mail that would otherwise lie unread: it came as a
// turn was ending, or just before a crash.
func (s *session) wake() {
	settled := func() bool { return s.turn != nil || !s.record.behind() }
	if s.await(s.ctx, wakePatience, settled) || s.ctx.Err() != nil {
		return
	}
	var mine bool
	s.change(func() {
		if mine = !settled(); mine {
			s.beginTurn()
		}
	})
	if mine {
		s.resume(aside(wakeUp))
	}
}

// resume prompts a turn that has already been reported, or else fails it.
func (s *session) resume(text textPart) {
	if err := s.say(s.ctx, false, text); err != nil {
		s.change(func() { s.endTurn(agent.TurnEnded{Failure: err.Error()}) })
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
	s.change(func() { s.switchTo(id) })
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
