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

// A parcel is mail on its way into a turn. Only one is at a time, so that mail
// which has to be sent again is not overtaken.
type parcel struct {
	id       string
	mail     []team.Mail
	heard    bool
	outlived []string // the turns that have ended meanwhile
}

var errUnheard = errors.New("it entered no turn")

// carryMail empties the outbox into a conversation, for as long as that is on the screen.
func (s *session) carryMail(t *thread) {
	defer s.host.Report(agent.MailDelayed{})
	for failures := 0; ; {
		var mail []team.Mail
		due := s.mu.Await(t.ctx, func() bool {
			mail = slices.Clone(s.outbox)
			return len(mail) > 0 && !t.review.Pending()
		})
		if !due {
			return
		}
		err := s.post(t, mail)
		if err == nil {
			failures = 0
			s.host.Report(agent.MailDelayed{})
			continue
		}
		diag.Fallback("sending mail again", "it entered no turn of Codex's")
		// Once is no fault: an interrupt drops what was waiting to join the turn.
		if failures++; failures > 1 && t.ctx.Err() == nil {
			s.host.Report(agent.MailDelayed{Reason: "Codex does not take its mail: " + err.Error()})
			_ = poll.Sleep(t.ctx, min(time.Second<<min(failures-2, 6), time.Minute)) // Await sees the end too
		}
	}
}

// post sends the mail that the conversation lacks, and waits until it has it.
func (s *session) post(t *thread, mail []team.Mail) error {
	t.record.read()
	if held := slices.DeleteFunc(slices.Clone(mail), t.record.lacks); len(held) > 0 {
		s.mu.Update(func() { s.clear(held) })
		s.host.Report(agent.MailPersisted{IDs: team.IDs(held)})
		return nil
	}
	p := &parcel{id: uuid.NewString(), mail: mail}
	s.mu.Update(func() { t.parcel = p })
	turn, err := t.say(p.id, agent.Frame(mail))
	if err == nil {
		s.awaitFate(t, p, turn)
	}
	s.mu.Update(func() { t.parcel = nil })
	if !p.heard {
		return cmp.Or(err, errUnheard)
	}
	if t.record.await(s.ctx, mail) {
		s.host.Report(agent.MailPersisted{IDs: team.IDs(mail)})
	}
	return nil
}

// awaitFate waits until a parcel is heard, or will not be. A turn may take as
// long as it likes, but not to begin.
func (s *session) awaitFate(t *thread, p *parcel, turn string) {
	settled := func() bool { return p.heard || slices.Contains(p.outlived, turn) }
	if !s.mu.AwaitFor(t.ctx, replyPatience, settled) {
		s.mu.Await(t.ctx, func() bool { return settled() || t.turn == nil })
	}
}

// hear reports whether the message that entered the turn is the parcel.
func (s *session) hear(t *thread, id string) bool {
	if t.parcel == nil || t.parcel.id != id {
		return false
	}
	t.parcel.heard = true
	s.clear(t.parcel.mail)
	s.host.Report(agent.MailSeen{IDs: team.IDs(t.parcel.mail)})
	return true
}

func (s *session) clear(mail []team.Mail) {
	ids := team.IDs(mail)
	s.outbox = slices.DeleteFunc(s.outbox, func(m team.Mail) bool { return slices.Contains(ids, m.ID) })
}
