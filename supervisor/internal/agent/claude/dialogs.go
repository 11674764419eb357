package claude

import (
	"bytes"
	"context"
	"encoding/json"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A dialogDecision answers a permission dialog. It never has "interrupt",
// which would kill a tool that the user has just approved in the pane.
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

// A dialog is a permission dialog, whose hook waits for the team's queue.
// Claude Code does not tell that hook when the user says yes.
type dialog struct{ agent.Request }

// isFor reports whether a call concerns the same use of a tool. A request has no id to go by.
func (d *dialog) isFor(call hookCall) bool {
	return d.Tool == call.Tool && bytes.Equal(d.Input, call.Input)
}

func (s *session) onPermissionRequest(ctx context.Context, call hookCall) hookReply {
	if isTeamTool(call.Tool) && call.Mode == team.ModePlan && !s.spec.Policy.ToolsAsk { // where the allow rule is not enough
		return call.reply(eventOutput{Decision: &dialogDecision{Behavior: "allow"}})
	}
	request := agent.Request{Kind: requestKind(call.Tool), Tool: call.Tool, Input: call.Input, Effect: call.effect()}
	// The list is missing where no allow rule would help, and only empty where it cannot word one.
	if call.Suggestions == nil {
		request.AskedBy = "Claude Code asks this each time, as for an ask rule or a hook"
	}
	mine := &dialog{request}
	s.mu.Lock()
	ctx = s.dialogs.Open(ctx, mine)
	if !s.statusBlocked && (!s.hasStatus || call.Subagent != "") { // the status is slow to tell of a subagent's
		s.enter(team.Blocked, request.Label())
	}
	s.mu.Unlock()

	decision, err := s.host.Ask(ctx, request)
	s.mu.Update(func() {
		s.dialogs.Close(func(d *dialog) bool { return d == mine })
		if err == nil {
			s.unblock()
		}
	})
	if err != nil {
		return hookReply{}
	}
	return call.reply(eventOutput{Decision: s.answer(request, decision)})
}

// unblock ends a block that the status has not told of, and so will not end. It is called within Update.
func (s *session) unblock() {
	if s.state == team.Blocked && !s.statusBlocked && s.dialogs.Len() == 0 {
		s.work()
	}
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
	case !d.Allow && !d.Unattended && request.Kind == agent.Plan:
		return &dialogDecision{Behavior: "deny", Message: d.Verdict("submit it again")}
	case !d.Allow:
		return &dialogDecision{Behavior: "deny", Message: d.Denial()}
	case request.Kind == agent.Plan:
		s.modes.told(d.Mode)
		s.host.Report(agent.SettingsChanged{Mode: d.Mode})
		// An approval that does not echo the input is ignored.
		return &dialogDecision{Behavior: "allow", Input: request.Input, Permissions: []modeChange{{Type: "setMode", Mode: d.Mode, Destination: "session"}}}
	}
	return &dialogDecision{Behavior: "allow"}
}
