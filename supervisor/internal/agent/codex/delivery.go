package codex

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"ciurma/internal/diag"
	"ciurma/internal/poll"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A batch is mail on its way into a turn. Only one is at a time, so that mail
// which has to be sent again is not overtaken.
type batch struct {
	id         string // its clientUserMessageId
	mail       []team.Mail
	seen       bool     // true once it has entered a turn
	endedTurns []string // the turns that have ended since it was sent
}

var errNotSeen = errors.New("it entered no turn")

// deliverMail empties the outbox into a conversation, for as long as that is on the screen.
func (s *session) deliverMail(t *thread) {
	defer s.host.Report(agent.MailDelayed{})
	failures := 0
	for {
		mail, due := s.awaitMail(t)
		if !due {
			return
		}
		s.recapIfDue(t)
		if mail == nil {
			continue
		}
		err := s.sendMail(t, mail)
		if err == nil {
			failures = 0
			s.host.Report(agent.MailDelayed{})
			continue
		}
		diag.Fallback("sending mail again", "it entered no turn of Codex's")
		// Once is no fault: an interrupt drops what was waiting to join the turn.
		failures++
		if failures > 1 && t.ctx.Err() == nil {
			s.host.Report(agent.MailDelayed{Reason: "Codex does not take its mail: " + err.Error()})
			_ = poll.Sleep(t.ctx, min(time.Second<<min(failures-2, 6), time.Minute)) // Await sees the end too
		}
	}
}

// awaitMail returns once the outbox or a recap is due, or false if the screen leaves the conversation.
func (s *session) awaitMail(t *thread) (mail []team.Mail, due bool) {
	due = s.mu.Await(t.ctx, func() bool {
		if len(s.outbox) > 0 && !t.review.Pending() {
			mail = slices.Clone(s.outbox)
		}
		return mail != nil || t.recapDue()
	})
	return mail, due
}

// followUnsaved reports mail persisted once the transcript catches up with it, or proves
// not to be kept. It looks after each turn and ever less often in between, and goes on
// when the screen leaves the conversation.
func (s *session) followUnsaved(t *thread, mail []team.Mail) {
	for wait := pollInterval; s.ctx.Err() == nil; wait = min(2*wait, time.Minute) {
		s.mu.Lock()
		turns, absent := t.turnsEnded, t.transcriptAbsent
		s.mu.Unlock()
		t.transcript.read()
		mail = s.reportSaved(t, mail)
		if mail == nil {
			return
		}
		if absent != nil && absent() {
			diag.Fallback("the model's answer as proof of mail", "Codex keeps no transcript that ciurma can read")
			s.host.Report(agent.MailPersisted{IDs: team.IDs(mail)})
			return
		}
		if s.mu.AwaitFor(s.ctx, wait, func() bool { return t.turnsEnded != turns }) {
			wait = pollInterval
		}
	}
}

// reportSaved reports as persisted the mail that the transcript holds, and returns the rest.
func (s *session) reportSaved(t *thread, mail []team.Mail) []team.Mail {
	held, lacking := t.transcript.split(mail)
	if held != nil {
		s.host.Report(agent.MailPersisted{IDs: team.IDs(held)})
	}
	return lacking
}

// sendMail sends the mail that the conversation lacks, and waits until it has it.
func (s *session) sendMail(t *thread, mail []team.Mail) error {
	t.transcript.read()
	if held, _ := t.transcript.split(mail); held != nil {
		s.mu.Update(func() { s.removeFromOutbox(held) })
		s.host.Report(agent.MailPersisted{IDs: team.IDs(held)})
		return nil
	}
	b := &batch{id: uuid.NewString(), mail: mail}
	s.mu.Update(func() { t.batch = b })
	turn, err := t.sendPrompt(b.id, agent.Frame(mail))
	if err == nil {
		s.awaitSeen(t, b, turn)
	}
	s.mu.Update(func() { t.batch = nil })
	if !b.seen {
		return cmp.Or(err, errNotSeen)
	}
	t.transcript.await(s.ctx, mail)
	if unsaved := s.reportSaved(t, mail); unsaved != nil {
		s.host.Report(agent.MailUnsaved{IDs: team.IDs(unsaved)})
		go s.followUnsaved(t, unsaved)
	}
	return nil
}

// awaitSeen waits until a batch has entered a turn, or never will. A turn may take as
// long as it likes, but not to begin.
func (s *session) awaitSeen(t *thread, b *batch, turn string) {
	settled := func() bool { return b.seen || slices.Contains(b.endedTurns, turn) }
	if !s.mu.AwaitFor(t.ctx, replyTimeout, settled) {
		s.mu.Await(t.ctx, func() bool { return settled() || t.turn == nil })
	}
}

// markSeen reports whether the message that entered the turn is the batch.
func (s *session) markSeen(t *thread, id string) bool {
	if t.batch == nil || t.batch.id != id {
		return false
	}
	t.batch.seen, t.transcriptAbsent = true, nil
	if slices.ContainsFunc(t.batch.mail, func(m team.Mail) bool { return m.From == team.User }) {
		t.questions.CloseAll()
	}
	s.removeFromOutbox(t.batch.mail)
	s.host.Report(agent.MailSeen{IDs: team.IDs(t.batch.mail)})
	return true
}

func (s *session) removeFromOutbox(mail []team.Mail) {
	ids := team.IDs(mail)
	s.outbox = slices.DeleteFunc(s.outbox, func(m team.Mail) bool { return slices.Contains(ids, m.ID) })
}
