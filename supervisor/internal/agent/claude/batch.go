package claude

import (
	"bytes"
	"encoding/json"
	"slices"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A batchedCall is one of the calls of a reply, as the hook after all of them has it.
type batchedCall struct {
	ID       string          `json:"tool_use_id"`
	Tool     string          `json:"tool_name"`
	Input    json.RawMessage `json:"tool_input"`
	Response json.RawMessage `json:"tool_response"`
}

// afterBatch reports what no other hook has: the end of a call that was refused, and all of one
// whose input Claude Code rejected, as it does an edit of text that is not there.
func (s *session) afterBatch(calls []batchedCall) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.host.Report(agent.ToolEnded{Outcome: team.CallRefused})
	for _, call := range calls {
		if s.inTurn && !slices.Contains(s.turn.called, call.ID) && bytes.Contains(call.Response, []byte("tool_use_error")) {
			s.host.Report(s.spec.Called(call.ID, call.Tool, call.Input))
			s.host.Report(agent.ToolEnded{ID: call.ID, Outcome: team.CallFailed})
		}
	}
	s.turn.called = nil
}
