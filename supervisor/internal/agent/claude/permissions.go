package claude

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A dialogDecision answers a permission dialog. It never has "interrupt",
// which would kill a tool that the person has just approved in the pane.
type dialogDecision struct {
	Behavior    string          `json:"behavior"`
	Message     string          `json:"message,omitempty"`
	Input       json.RawMessage `json:"updatedInput,omitempty"`
	Permissions []modeChange    `json:"updatedPermissions,omitempty"`
}

type modeChange struct {
	Type        string    `json:"type"`
	Mode        team.Mode `json:"mode"`
	Destination string    `json:"destination"`
}

// An ask is a dialog that is open in the pane and in the team's queue at once.
// Claude Code does not tell its hook when the person says yes.
type ask struct {
	tool     string
	input    json.RawMessage
	withdraw context.CancelFunc
}

// about reports whether a call concerns the same use of a tool. A request has no id to go by.
func (a *ask) about(call hookCall) bool {
	return a.tool == call.Tool && bytes.Equal(a.input, call.Input)
}

// withdraw is called with the lock held.
func (s *session) withdraw(match func(*ask) bool) {
	s.asks = slices.DeleteFunc(s.asks, func(a *ask) bool {
		matched := match(a)
		if matched {
			a.withdraw()
		}
		return matched
	})
}

func (s *session) onPermissionRequest(ctx context.Context, call hookCall) hookReply {
	if isTeamTool(call.Tool) && call.Mode == team.ModePlan { // where the allow rule is not enough
		return call.reply(eventOutput{Decision: &dialogDecision{Behavior: "allow"}})
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	mine := &ask{tool: call.Tool, input: call.Input, withdraw: cancel}
	request := agent.Request{Kind: requestKind(call.Tool), Tool: call.Tool, Input: call.Input}
	s.mu.Lock()
	if s.asks = append(s.asks, mine); !s.hasStatus {
		s.enter(team.Blocked, string(request.Kind)+": "+call.Tool)
	}
	s.mu.Unlock()

	decision, err := s.host.Ask(ctx, request)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.withdraw(func(a *ask) bool { return a == mine })
	if err != nil {
		return hookReply{}
	}
	if !s.hasStatus && len(s.asks) == 0 {
		s.enter(team.Working, "")
	}
	return call.reply(eventOutput{Decision: s.answer(request, decision)})
}

func requestKind(tool string) agent.RequestKind {
	switch tool {
	case "ExitPlanMode":
		return agent.Plan
	case "AskUserQuestion":
		return agent.Question
	}
	return agent.Permission
}

func (s *session) answer(request agent.Request, d agent.Decision) *dialogDecision {
	switch {
	case !d.Allow && request.Kind == agent.Plan:
		return &dialogDecision{Behavior: "deny", Message: "The plan was rejected. Revise it and submit it again. Feedback: " + cmp.Or(d.Reason, "none was given")}
	case !d.Allow:
		return &dialogDecision{Behavior: "deny", Message: "The user denied this. " + d.Reason}
	case request.Kind == agent.Plan:
		s.host.Report(agent.SettingsChanged{Mode: d.Mode})
		// An approval that does not echo the input is ignored.
		return &dialogDecision{Behavior: "allow", Input: request.Input, Permissions: []modeChange{{Type: "setMode", Mode: d.Mode, Destination: "session"}}}
	}
	return &dialogDecision{Behavior: "allow"}
}
