package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"ciurma/internal/diag"
	"ciurma/supervisor/internal/agent"
)

// A dialog is a request of the server's that is open in the pane and in the
// team's queue at once. The server takes the first answer, and says so to both.
type dialog struct {
	id      json.RawMessage
	request agent.Request
	yes, no object // the results that answer it
}

// An action is what a dialog is about, as the user is shown it. It has no
// ids, so that an approval for the team fits the same action again.
type action struct {
	Command     string          `json:"command,omitempty"`
	Cwd         string          `json:"cwd,omitempty"`
	Changes     []change        `json:"changes,omitempty"`
	GrantRoot   string          `json:"grantRoot,omitempty"`
	Network     json.RawMessage `json:"networkApprovalContext,omitempty"`
	Additional  json.RawMessage `json:"additionalPermissions,omitempty"`
	Permissions json.RawMessage `json:"permissions,omitempty"`
	Questions   json.RawMessage `json:"questions,omitempty"`
	Message     string          `json:"message,omitempty"`
	Description string          `json:"description,omitempty"`
}

// dialogParams is the parameters of any request that opens a dialog.
type dialogParams struct {
	action
	ThreadID, ItemID         string
	Kind, Reason, ServerName string
	Meta                     struct {
		Kind   string          `json:"codex_approval_kind"`
		Tool   string          `json:"tool_name"`
		Params json.RawMessage `json:"tool_params"`
	} `json:"_meta"`
}

// dialogFor returns the dialog that a request opens, if it opens one.
func dialogFor(method string, a dialogParams) *dialog {
	a.Description = a.Reason
	d := &dialog{request: agent.Request{Kind: agent.Permission, Input: a.asInput()}}
	if strings.Contains(a.Reason, "` requires approval") { // its words for a rule with the decision "prompt"
		d.request.AskedBy = "one of Codex's own rules has it asked"
	}
	d.yes, d.no = object{"decision": encode("accept")}, object{"decision": encode("decline")}
	switch {
	case method == "item/commandExecution/requestApproval" && a.Kind == "humanCommand":
		d.request.Kind, d.request.Tool = agent.Question, "shell" // Codex wants this one answered in its own screen
	case method == "item/commandExecution/requestApproval" && a.Kind == "writeStdin":
		d.request.Tool = "write_stdin"
	case method == "item/commandExecution/requestApproval":
		d.request.Tool = "shell"
	case method == "item/fileChange/requestApproval" && len(a.Changes) > 0:
		d.request.Tool = "apply_patch"
	case method == "item/permissions/requestApproval":
		d.request.Tool = "request_permissions"
		d.yes, d.no = object{"permissions": a.Permissions, "scope": encode("turn")}, object{"permissions": encode(object{}), "scope": encode("turn")}
	case method == "mcpServer/elicitation/request" && a.Meta.Kind == "mcp_tool_call":
		d.request.Tool, d.request.Input = "mcp__"+a.ServerName+"__"+a.Meta.Tool, encode(a.Meta.Params)
		d.yes, d.no = object{"action": encode("accept")}, object{"action": encode("decline")}
	case method == "mcpServer/elicitation/request", method == "item/tool/requestUserInput", method == "item/fileChange/requestApproval":
		d.request.Kind, d.request.Tool = agent.Question, cmp.Or(a.ServerName, "request_user_input")
		d.no = noAnswer(method)
	default:
		return nil
	}
	return d
}

// noAnswer returns the result that closes a question which nobody is there to answer.
func noAnswer(method string) object {
	switch method {
	case "mcpServer/elicitation/request":
		return object{"action": encode("decline")}
	case "item/tool/requestUserInput":
		return object{"answers": encode(object{})}
	}
	return object{"decision": encode("decline")}
}

func (a action) asInput() json.RawMessage {
	for _, field := range []*json.RawMessage{&a.Network, &a.Additional} {
		if string(*field) == "null" {
			*field = nil
		}
	}
	return encode(a)
}

func (s *session) openDialog(c *connection, m message) {
	var a dialogParams
	if err := json.Unmarshal(m.Params, &a); err != nil {
		diag.Ignore("read codex "+m.Method, err)
		return // what we cannot show in full is left to the pane
	}
	t := s.thread
	if !s.isOnScreen(c, a.ThreadID) || t.turn == nil {
		return
	}
	a.Changes = t.turn.patches[a.ItemID]
	d := dialogFor(m.Method, a)
	if d == nil {
		diag.Fallback("the pane alone", "the driver does not know the request "+m.Method)
		return
	}
	d.id = m.ID
	if d.request.Kind == agent.Permission {
		d.request.Effect = effectOf(d.request.Tool, d.request.Input, s.spec.Member.Dir)
	}
	ctx := t.dialogs.Open(t.ctx, d)
	s.reportState(t)
	go s.decide(ctx, t, d, a.Changes)
}

// askUser announces a question or a message that the model has left for the user.
// No dialog opens, and the turn does not wait: the answer comes as a prompt.
func (s *session) askUser(t *thread, it item) {
	ctx, request := t.questions.Open(t.ctx, it), agent.Request{Kind: agent.Question, Tool: "message_to_user", Input: action{Message: it.Text}.asInput()}
	go func() {
		if decision, err := s.host.Ask(ctx, request); err == nil && decision.Unattended { // or else it is answered in the pane
			diag.Ignore("tell Codex that nobody is there", t.inject("user", decision.Denial()))
		}
	}()
}

// decide answers a dialog, unless the pane is first.
func (s *session) decide(ctx context.Context, t *thread, d *dialog, changes []change) {
	if err := agent.CheckEdit(s.host, pathsOf(changes)...); err != nil {
		t.decline(d, "That edit was refused: "+err.Error())
		return
	}
	switch decision, err := s.host.Ask(ctx, d.request); {
	case err != nil || ctx.Err() != nil:
	case decision.Allow:
		t.conn.answer(d.id, d.yes)
	default:
		t.decline(d, decision.Denial())
	}
}

// decline sends the reason first, since Codex's answers have no room for one.
func (t *thread) decline(d *dialog, reason string) {
	_ = t.inject("user", reason) // the refusal stands without it
	t.conn.answer(d.id, d.no)
}

// pathsOf returns the files that a patch touches.
func pathsOf(changes []change) (paths []string) {
	for _, c := range changes {
		paths = append(paths, c.Path)
		if c.Kind.MovePath != "" {
			paths = append(paths, c.Kind.MovePath)
		}
	}
	return paths
}

func (t *thread) dialogReason() string {
	if oldest, found := t.dialogs.Find(func(*dialog) bool { return true }); found {
		return oldest.request.Label()
	}
	return "a dialog in its pane"
}
