package opencode

import (
	"encoding/json"
	"strings"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// reportCall reports the start or the end of a tool's run. A subagent's calls
// are only progress: the member's own is the one that began the subagent.
func (s *session) reportCall(p part, began bool) {
	switch {
	case p.Type != "tool" || p.State.Status == "running" && !began: // which tells of what it prints
	case s.subagents[p.SessionID], p.State.Status == "pending":
		s.host.Report(agent.Progressed{})
	case began:
		s.host.Report(s.spec.Called(p.CallID, strings.TrimPrefix(p.Tool, teamPrefix), p.State.Input))
	case p.State.Status == "completed" || p.State.Status == "error":
		s.host.Report(agent.ToolEnded{ID: p.CallID, Outcome: p.outcome()})
	}
}

// outcome says how a tool ended. To OpenCode a command has completed whatever its
// exit status, and only the words of an error tell a refusal from a failure.
func (p part) outcome() team.Outcome {
	switch state := p.State; {
	case strings.HasPrefix(state.Error, "The user "):
		return team.CallRefused
	case state.Status == "error", state.Metadata.failed():
		return team.CallFailed
	}
	return team.CallDone
}

// toolMetadata is whatever a tool tells of its run, so a field may be of any type.
type toolMetadata struct{ Exit json.RawMessage }

func (m toolMetadata) failed() bool { return m.Exit != nil && string(m.Exit) != "0" }
