package supervisor

import (
	"context"

	"ciurma/supervisor/internal/control"
)

// A HandoverRequest asks for a member's work to go on in a new conversation. Only Name is required.
type HandoverRequest struct {
	Name  string `json:"name"`
	Agent string `json:"agent,omitempty"` // by default the one that it has
	Model string `json:"model,omitempty"`
	Note  string `json:"note,omitempty"` // for the first message
}

// HandOver gives a member a new conversation, which keeps its name, pane, tasks,
// worktree and mail, and reports in a few lines how it stands. If that fails,
// the member has its old conversation. Only the user may name the lead.
func HandOver(ctx context.Context, a Actor, r HandoverRequest) ([]string, error) {
	return control.HandOver.Call(ctx, a, control.HandoverRequest(r))
}
