package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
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
	Input          json.RawMessage `json:"tool_input"`
	Answer         string          `json:"last_assistant_message"`
	Error          json.RawMessage `json:"error"`
	File           string          `json:"file_path"`

	Background []json.RawMessage `json:"background_tasks"`
	Effort     struct {
		Level string `json:"level"`
	} `json:"effort"`
}

// A hookReply is how a hook process ends.
type hookReply struct {
	Stdout *hookOutput `json:"stdout,omitempty"`
	Wake   string      `json:"wake,omitempty"` // for stderr, with exit code 2
}

type hookOutput struct {
	Decision string       `json:"decision,omitempty"`
	Reason   string       `json:"reason,omitempty"`
	Specific *eventOutput `json:"hookSpecificOutput,omitempty"`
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
	if call.Subagent == "" {
		s.host.Report(agent.SettingsChanged{Model: cmp.Or(call.ToModel, call.Model), Effort: call.Effort.Level, Mode: call.Mode})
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
	case "Stop", "StopFailure":
		s.onStop(call)
	case "FileChanged":
		if call.File == wakeFile(s.spec) {
			return hookReply{Wake: s.sender.takeForHook()}
		}
	}
	return hookReply{}
}

func (s *session) onSessionStart(call hookCall) hookReply {
	s.transcript.open(team.Conversation{ID: call.SessionID, Transcript: call.TranscriptPath})
	s.started.set()
	out := eventOutput{WatchPaths: []string{wakeFile(s.spec)}}
	if call.Source != "startup" || s.spec.Resume.ID != "" { // the latter, if its transcript is gone
		out.Context = s.host.Recap()
	}
	return call.reply(out)
}

func (s *session) onPrompt(call hookCall) hookReply {
	refs := agent.Refs(call.Prompt)
	if s.sender.isRepeat(refs) {
		return hookReply{Stdout: &hookOutput{Decision: "block", Reason: "This team message has been delivered already."}}
	}
	absent := s.transcript.beginTurn()
	s.mu.Lock()
	s.beginTurn()
	s.transcriptAbsent = absent
	s.mu.Unlock()
	s.sender.markSeen(refs)
	s.transcript.follow()
	return hookReply{}
}

func (s *session) beforeTool(call hookCall) hookReply {
	s.mu.Lock()
	if call.Subagent == "" { // a Stop hook of the user's may have sent it back to work
		s.pendingEnd = nil
		if !s.inTurn {
			s.beginTurn()
		}
		s.sender.markHeard()
	}
	s.mu.Unlock()
	s.host.Report(agent.ToolCalled{})
	if err := cmp.Or(s.checkRole(call.Tool), s.checkEdit(call)); err != nil {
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
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dialogs.Close(func(d *dialog) bool { return d.isFor(call) })
	if !s.hasStatus && s.state == team.Blocked && s.dialogs.Len() == 0 {
		s.enter(team.Working, "")
	}
}

// onStop takes down how the turn ended. That it really has is for the status
// to say, since another Stop hook or a background subagent can keep it going.
func (s *session) onStop(call hookCall) {
	end := agent.TurnEnded{Answer: call.Answer}
	if call.Event == "StopFailure" {
		end = agent.TurnEnded{Failure: cmp.Or(call.Answer, string(call.Error), "an API error")}
	}
	if n := len(call.Background); n > 0 {
		end.Background = fmt.Sprintf("waiting for %d background jobs", n)
	}
	s.transcript.countSubagents()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.inTurn && s.statusWorking { // a turn that no prompt began
		s.beginTurn()
	}
	switch {
	case !s.inTurn: // the status came first
	case s.hasStatus:
		s.pendingEnd = &end
	default:
		s.endTurn(end)
	}
}
