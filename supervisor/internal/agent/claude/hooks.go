package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"

	"ciurma/internal/diag"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/wire"
)

// A hookCall is what Claude Code gives a hook.
type hookCall struct {
	Event          string          `json:"hook_event_name"`
	SessionID      string          `json:"session_id"`
	TranscriptPath string          `json:"transcript_path"`
	Cwd            string          `json:"cwd"`
	Source         string          `json:"source"`
	Subagent       string          `json:"agent_id"`
	Model          string          `json:"model"`
	ToModel        string          `json:"to_model"`
	Mode           team.Mode       `json:"permission_mode"`
	Prompt         string          `json:"prompt"`
	Tool           string          `json:"tool_name"`
	ToolUseID      string          `json:"tool_use_id"`
	Interrupted    bool            `json:"is_interrupt"`
	Input          json.RawMessage `json:"tool_input"`
	Answer         string          `json:"last_assistant_message"`
	Error          json.RawMessage `json:"error"`
	File           string          `json:"file_path"`

	Suggestions []json.RawMessage `json:"permission_suggestions"`
	Batch       []batchedCall     `json:"tool_calls"`

	AskedModel string           `json:"requested_model"`
	SentBack   bool             `json:"stop_hook_active"` // a Stop hook has kept this turn going before
	Background []backgroundTask `json:"background_tasks"`
	Scheduled  []scheduledTask  `json:"session_crons"`
	Effort     struct {
		Level string `json:"level"`
	} `json:"effort"`
	Context struct {
		Limit int64 `json:"context_window_size"`
	} `json:"context_window"`
}

// A backgroundTask is something that runs on when the model has stopped.
type backgroundTask struct {
	Type string `json:"type"`
}

func (t backgroundTask) hasModel() bool { return t.Type == "subagent" || t.Type == "workflow" }

// A scheduledTask is a prompt that the session will give itself, as after /loop.
type scheduledTask struct {
	Prompt string `json:"prompt"`
}

// A hookReply is how a hook process ends.
type hookReply struct {
	Stdout *hookOutput `json:"stdout,omitempty"`
	Wake   string      `json:"wake,omitempty"` // for stderr, with exit code 2
}

type hookOutput struct {
	Continue   *bool        `json:"continue,omitempty"`
	StopReason string       `json:"stopReason,omitempty"`
	Decision   string       `json:"decision,omitempty"`
	Reason     string       `json:"reason,omitempty"`
	Specific   *eventOutput `json:"hookSpecificOutput,omitempty"`
}

type eventOutput struct {
	Event            string          `json:"hookEventName"`
	Context          string          `json:"additionalContext,omitempty"`
	WatchPaths       []string        `json:"watchPaths,omitempty"`
	Permission       string          `json:"permissionDecision,omitempty"`
	PermissionReason string          `json:"permissionDecisionReason,omitempty"`
	Decision         *dialogDecision `json:"decision,omitempty"`
}

func (call hookCall) reply(out eventOutput) hookReply {
	out.Event = call.Event
	return hookReply{Stdout: &hookOutput{Specific: &out}}
}

// outcome says how the tool ended, in a hook that follows one.
func (call hookCall) outcome() team.Outcome {
	switch {
	case call.Interrupted:
		return team.CallUnfinished
	case call.Event == "PostToolUseFailure":
		return team.CallFailed
	}
	return team.CallDone
}

func (s *session) serveHook(ctx context.Context, conn *wire.Conn) {
	var raw json.RawMessage
	if conn.Receive(&raw) != nil {
		return
	}
	var call hookCall
	diag.Ignore("read a hook's input", json.Unmarshal(raw, &call)) // a field that changed its type must not hide the others
	diag.Ignore("answer the hook "+call.Event, conn.Send(s.onHook(conn.UntilHangup(ctx), call)))
}

func (s *session) onHook(ctx context.Context, call hookCall) hookReply {
	s.hookSign.set()
	if call.Subagent == "" {
		s.reportSettings(call)
		s.reportContextLimit(call)
	} else {
		s.host.Report(agent.Progressed{})
	}
	switch call.Event {
	case "SessionStart":
		defer s.awaitTools(ctx)
		return s.onSessionStart(call)
	case "UserPromptSubmit":
		return s.onPrompt(call)
	case "PreToolUse":
		return s.beforeTool(call)
	case "PermissionRequest":
		return s.onPermissionRequest(ctx, call)
	case "PostToolUse", "PostToolUseFailure":
		s.afterTool(call)
	case "PostToolBatch":
		if call.Subagent == "" {
			s.afterBatch(call.Batch)
		}
		return s.endIfDue(call)
	case "Stop", "StopFailure":
		s.transcript.countSubagents()
		s.mu.Update(func() { s.onStop(call) })
		if call.SentBack { // or a hook of the user's could keep it going with no tool call
			return s.endIfDue(call)
		}
	case "FileChanged":
		if call.File == wakeFile(s.spec) {
			return hookReply{Wake: s.sender.takeForHook()}
		}
	}
	return hookReply{}
}

func (s *session) onSessionStart(call hookCall) hookReply {
	s.onConversation(call)
	s.started.set()
	return call.reply(eventOutput{WatchPaths: []string{wakeFile(s.spec)}, Context: s.host.Recap()})
}

func (s *session) onPrompt(call hookCall) hookReply {
	refs := agent.Refs(call.Prompt)
	if s.sender.isRepeat(refs) {
		return hookReply{Stdout: &hookOutput{Decision: "block", Reason: "This team message has been delivered already."}}
	}
	absent := s.transcript.beginTurn()
	s.mu.Update(func() {
		byUser := refs == nil && !s.isOwnPrompt(call.Prompt)
		s.takePrompt(byUser)
		if byUser {
			s.host.Report(agent.Prompted{Text: call.Prompt})
		}
		s.transcriptAbsent = absent
	})
	s.sender.markSeen(refs)
	s.transcript.follow()
	return s.endIfDue(call)
}

func (s *session) beforeTool(call hookCall) hookReply {
	s.mu.Lock()
	if call.Subagent == "" {
		s.turn.end, s.turn.retrying = nil, "" // a Stop hook of the user's may have sent it back to work
		if !s.inTurn || s.state == team.Working {
			s.beginTurn()
		}
		s.sender.markHeard()
		s.turn.called = append(s.turn.called, call.ToolUseID)
		s.host.Report(s.spec.Called(call.ToolUseID, call.Tool, call.Input))
	}
	s.turn.delegated = s.turn.delegated || s.inTurn && (call.Subagent != "" || call.Tool == "Agent")
	ending := s.checkEnding()
	s.mu.Unlock()
	if err := cmp.Or(ending, s.checkRole(call.Tool), s.checkSubagent(call), s.checkEdit(call)); err != nil {
		return call.reply(eventOutput{Permission: "deny", PermissionReason: err.Error()})
	}
	return hookReply{}
}

func (s *session) checkEdit(call hookCall) error {
	if !slices.Contains(editTools, call.Tool) {
		return nil
	}
	var input struct {
		File     string `json:"file_path"`
		Notebook string `json:"notebook_path"`
	}
	_ = json.Unmarshal(call.Input, &input) // the tool itself refuses what is malformed
	path := cmp.Or(input.File, input.Notebook)
	if !filepath.IsAbs(path) {
		path = call.Cwd + string(filepath.Separator) + path // not cleaned: .. may follow a link
	}
	return agent.CheckEdit(s.host, path)
}

func (s *session) afterTool(call hookCall) {
	if call.Subagent != "" {
		s.transcript.countSubagents()
	} else {
		s.host.Report(agent.ToolEnded{ID: call.ToolUseID, Outcome: call.outcome()})
	}
	s.mu.Update(func() {
		s.dialogs.Close(func(d *dialog) bool { return d.isFor(call) })
		s.unblock()
	})
}
