package claude

import "ciurma/supervisor/internal/agent"

// A contextGauge follows the size of a conversation through the rows of its own transcript.
type contextGauge struct {
	used, reported int64
}

func (g *contextGauge) add(r row) {
	switch size := r.Message.Usage.Input + r.Message.Usage.CacheRead + r.Message.Usage.CacheWrite; {
	case r.IsSidechain:
	case r.Type == "assistant" && size > 0: // a row for an error has no usage
		g.used = size
	case r.Subtype == "compact_boundary":
		g.used = r.Compaction.TokensLeft
	}
}

// report is called once the rows have been read, so that no earlier size shows on the way.
func (g *contextGauge) report(host agent.Host) {
	if g.used != g.reported {
		g.reported = g.used
		host.Report(agent.ContextUsed{Tokens: g.used})
	}
}

// reportContextLimit passes on what a hook says of the model that served the last request. Version 2.1.328 says nothing.
func (s *session) reportContextLimit(call hookCall) {
	if call.Context.Limit > 0 {
		s.host.Report(agent.ContextLimit{Tokens: call.Context.Limit})
	}
}
