package claude

import (
	"slices"
	"time"

	"ciurma/internal/diag"
	"ciurma/supervisor/internal/agent"
)

const (
	// transcriptLag is far more than the transcript is ever behind the end of a turn.
	transcriptLag = 10 * time.Second
	// unsavedAfter is how long mail that the model has may be missing from the transcript before status says so.
	unsavedAfter = 2 * time.Second
	// maxDrops is how often a message is sent again after the session dropped it.
	maxDrops = 2
)

// isRepeat reports whether a prompt is nothing but mail that has arrived by the other route already.
func (s *sender) isRepeat(refs []string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(refs) > 0 && !slices.ContainsFunc(refs, func(ref string) bool { return !s.seenRefs[ref] })
}

// hasUnseen reports whether any of these messages has yet to enter a turn.
func (s *sender) hasUnseen(refs []string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.pending, func(m *pendingMail) bool { return !m.seen && slices.Contains(refs, m.ref) })
}

// markSeen notes that these messages have entered a turn.
func (s *sender) markSeen(refs []string) {
	s.mu.Lock()
	var ids []string
	for _, m := range s.pending {
		if !m.seen && slices.Contains(refs, m.ref) {
			m.seen, ids = true, append(ids, m.ID)
			if s.timesIgnored > 0 {
				s.seenRefs[m.ref] = true
			}
		}
	}
	recovered := ids != nil && s.timesIgnored > 0
	if recovered {
		s.timesIgnored = 0
	}
	s.mu.Unlock()
	if recovered {
		s.host.Report(agent.MailDelayed{})
	}
	if ids != nil {
		s.host.Report(agent.MailSeen{IDs: ids})
		s.notify()
	}
}

// markPersisted notes that the transcript holds these messages.
func (s *sender) markPersisted(refs []string) {
	s.mu.Lock()
	var ids []string
	s.pending = slices.DeleteFunc(s.pending, func(m *pendingMail) bool {
		arrived := slices.Contains(refs, m.ref)
		if arrived {
			ids = append(ids, m.ID)
		}
		return arrived
	})
	s.mu.Unlock()
	if ids != nil {
		s.host.Report(agent.MailPersisted{IDs: ids})
		s.notify()
	}
}

// markHeard notes that the model has answered what entered the turn in progress,
// or that the API has. Either way it is part of the live conversation.
func (s *sender) markHeard() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range s.pending {
		if m.seen && !m.turnOver {
			m.heard = true
		}
	}
}

// turnEnded follows up on the messages that entered the turn, in case they never reach the
// transcript. If the turn can show that the session keeps none, transcriptAbsent is not nil.
func (s *sender) turnEnded(transcriptAbsent func() bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var heard, unheard []*pendingMail
	var answered []string // the refs of all that the model has, from earlier turns too
	for _, m := range s.pending {
		if m.heard {
			answered = append(answered, m.ref)
		}
		if !m.seen || m.turnOver {
			continue
		}
		m.turnOver = true
		if m.heard {
			heard = append(heard, m)
		} else {
			unheard = append(unheard, m)
		}
	}
	if heard != nil || transcriptAbsent != nil {
		time.AfterFunc(unsavedAfter, func() {
			if transcriptAbsent != nil && transcriptAbsent() {
				diag.Fallback("the model's answer as proof of mail", "Claude Code keeps no transcript that ciurma can read")
				s.markPersisted(answered)
			}
			s.reportUnsaved(heard)
		})
	}
	if unheard != nil {
		time.AfterFunc(transcriptLag, func() { s.resendDropped(unheard) })
	}
	s.notify()
}

// reportUnsaved reports those of the messages that the transcript still lacks,
// as on a full disk. They stay pending, in case it catches up.
func (s *sender) reportUnsaved(heard []*pendingMail) {
	s.mu.Lock()
	defer s.mu.Unlock() // held while reporting, so that MailPersisted cannot come first
	var ids []string
	for _, m := range heard {
		if slices.Contains(s.pending, m) {
			diag.Fallback("keeping mail "+m.ID+" in the inbox", "it is not in Claude Code's transcript")
			ids = append(ids, m.ID)
		}
	}
	if ids != nil {
		s.host.Report(agent.MailUnsaved{IDs: ids})
	}
}

// resendDropped sends again those of the messages that the transcript still
// lacks: Esc or a hook of the user's took the prompt away.
func (s *sender) resendDropped(unheard []*pendingMail) {
	s.mu.Lock()
	stuck := false
	for _, m := range unheard {
		switch {
		case !slices.Contains(s.pending, m):
		case m.drops < maxDrops:
			diag.Fallback("sending mail "+m.ID+" again", "Claude Code took it and dropped it")
			m.drops, m.seen, m.turnOver, m.post = m.drops+1, false, false, 0
			delete(s.seenRefs, m.ref)
		default:
			stuck = true
		}
	}
	s.mu.Unlock()
	if stuck {
		s.host.Report(agent.MailDelayed{Reason: "Claude Code keeps dropping a message, which stays in the inbox: does a UserPromptSubmit hook block it?"})
	}
	s.notify()
}
