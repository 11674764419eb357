package codex

import (
	"cmp"
	"encoding/json"
	"strings"

	"ciurma/internal/team"
)

// These are the parts of the app-server's protocol that the driver reads.
// 'codex app-server generate-json-schema --experimental' describes the whole.

// An object is JSON of which only some keys are ours.
type object map[string]json.RawMessage

// encode is for this package's own types, which always encode.
func encode(v any) json.RawMessage {
	data, _ := json.Marshal(v)
	return data
}

// An openResult is the result of thread/start, thread/resume and thread/fork.
type openResult struct {
	Thread struct {
		ID, Path     string
		ForkedFromID string
		Status       status
	}
	threadSettings
}

type status struct {
	Type        string
	ActiveFlags []string // what the conversation waits for, such as an approval
}

// threadSettings has two names for some things: one in results, one in notifications.
type threadSettings struct {
	Model                   string
	Effort, ReasoningEffort string
	Sandbox, SandboxPolicy  struct{ Type string }
	ApprovalPolicy          approval
	ApprovalsReviewer       reviewer
	ActivePermissionProfile struct{ ID string }
	CollaborationMode       struct{ Mode string }
}

func (s threadSettings) effort() string { return cmp.Or(s.Effort, s.ReasoningEffort) }

func (s threadSettings) permissions() permissions {
	p := permissions{Approval: s.ApprovalPolicy, Reviewer: s.ApprovalsReviewer, Plan: s.CollaborationMode.Mode == "plan"}
	if id := s.ActivePermissionProfile.ID; id != "" && !strings.HasPrefix(id, ":") {
		return p // a profile of the user's own, which its sandbox's type does not sum up
	}
	switch cmp.Or(s.Sandbox.Type, s.SandboxPolicy.Type) {
	case "readOnly":
		p.Sandbox = readOnly
	case "workspaceWrite":
		p.Sandbox = workspaceWrite
	case "dangerFullAccess":
		p.Sandbox = fullAccess
	}
	return p
}

// A notification is the parameters of any notification that the driver follows.
type notification struct {
	ThreadID, TurnID string
	RequestID        json.RawMessage
	Status           status
	ThreadSettings   threadSettings
	Turn             turnInfo
	Item             item
	TokenUsage       tokenUsage
	Error            failure
	WillRetry        bool
}

type turnInfo struct {
	ID, Status string
	Error      failure
}

type item struct {
	Content json.RawMessage // of a userMessage; other kinds give it another shape

	Type, ID    string
	ClientID    string // of a userMessage
	Text, Phase string // of an agentMessage or a plan
	Delivery    string // of an agentMessage: "async" if it is for the user, and the turn goes on
	Changes     []change

	// Of the kinds of tool call.
	Status               string
	Command, Query, Path string
	Server, Tool         string
	Arguments            json.RawMessage
}

type change struct {
	Path string `json:"path"`
	Kind struct {
		Type     string `json:"type"`
		MovePath string `json:"move_path,omitempty"`
	} `json:"kind"`
	Diff string `json:"diff"`
}

type tokenUsage struct {
	Total, Last        usage
	ModelContextWindow int64
}

// size is that of the last request. After a compaction Codex gives only a total, which is its estimate of what is left.
func (u tokenUsage) size() int64 { return cmp.Or(u.Last.InputTokens, u.Last.TotalTokens) }

// isModelOutput reports whether a notification streams what the model writes, and not what a command prints.
func isModelOutput(method string) bool {
	return method == "item/agentMessage/delta" || method == "item/plan/delta" || method == "item/fileChange/patchUpdated" ||
		strings.HasPrefix(method, "item/reasoning/")
}

type usage struct{ TotalTokens, InputTokens, CachedInputTokens, CacheWriteInputTokens, OutputTokens int64 }

// tokens takes the cached ones out of the input, where Codex counts them too.
func (u usage) tokens() team.Tokens {
	return team.Tokens{
		Input:  max(0, u.InputTokens-u.CachedInputTokens-u.CacheWriteInputTokens),
		Output: u.OutputTokens, CacheRead: u.CachedInputTokens, CacheWrite: u.CacheWriteInputTokens,
	}
}

// reason returns a failure's text, without the API's JSON around it.
func (f failure) reason() string {
	var body struct{ Error failure }
	_ = json.Unmarshal([]byte(f.Message), &body) // most are plain text
	return cmp.Or(body.Error.Message, f.Message, "Codex gave no reason")
}

type content struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// A historyItem is a message as the model gets it, and as the transcript has it.
type historyItem struct {
	Type    string    `json:"type"`
	Role    string    `json:"role"`
	Content []content `json:"content"`
}
