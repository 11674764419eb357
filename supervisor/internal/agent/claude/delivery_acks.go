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
		s.host.Report(agent.MailDelayed{Reason: policyWarning(s.spec.Policy)})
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

// turnEnded follows up on the messages that entered the turn, in case they never reach the transcript.
func (s *sender) turnEnded(answered bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if seen := slices.DeleteFunc(slices.Clone(s.pending), func(m *pendingMail) bool { return !m.seen }); len(seen) > 0 {
		time.AfterFunc(transcriptLag, func() { s.onNotInTranscript(seen, answered) })
	}
	s.notify()
}

// onNotInTranscript deals with mail that entered a turn and not the transcript.
// If the model answered, the session keeps no transcript, and that answer is all
// the proof there will be. If not, Esc or a hook of the user's took the prompt away.
func (s *sender) onNotInTranscript(seen []*pendingMail, answered bool) {
	s.mu.Lock()
	var refs []string
	stuck := false
	for _, m := range seen {
		switch {
		case !m.seen || !slices.Contains(s.pending, m):
		case answered:
			diag.Fallback("the model's answer as proof of mail "+m.ID, "it is not in Claude Code's transcript")
			refs = append(refs, m.ref)
		case m.drops < maxDrops:
			diag.Fallback("sending mail "+m.ID+" again", "Claude Code took it and dropped it")
			m.drops, m.seen, m.post = m.drops+1, false, 0
			delete(s.seenRefs, m.ref)
		default:
			stuck = true
		}
	}
	s.mu.Unlock()
	if stuck {
		s.host.Report(agent.MailDelayed{Reason: "Claude Code keeps dropping a message, which stays in the inbox: does a UserPromptSubmit hook block it?"})
	}
	s.markPersisted(refs)
	s.notify()
}
