package opencode

import (
	"cmp"

	"ciurma/supervisor/internal/agent"
)

// contextUsed is the size of a reply's request, or of the summary that a compaction has left.
func (m message) contextUsed() int64 {
	if m.isSummary() {
		return m.Tokens.Output
	}
	return m.Tokens.Input + m.Tokens.Cache.Read + m.Tokens.Cache.Write
}

// measure takes in a reply of the current conversation.
func (s *session) measure(reply message) {
	if reply.contextUsed() > 0 && reply.Time.Created >= s.measured.Time.Created {
		s.measured, s.contextDue = reply, true
	}
}

// reportContext is called once all that is known has been taken in, so that no earlier size shows on the way.
func (s *session) reportContext() {
	if s.contextDue {
		s.contextDue = false
		known, _ := s.setup.findModel(s.measured.model)
		s.host.Report(agent.ContextUsed{Tokens: s.measured.contextUsed()})
		s.host.Report(agent.ContextLimit{Tokens: cmp.Or(known.Limit.Input, known.Limit.Context)})
	}
}

// countTokens counts a reply that this run asked for. A fork's copies are older than the fork.
func (s *session) countTokens(m message) {
	if m.Role == "assistant" && m.Time.Created >= max(s.mail.since, s.created[m.SessionID]) {
		s.tokens.Count(m.ID, m.Tokens.count())
	}
}
