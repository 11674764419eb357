package codex

import (
	"context"

	"ciurma/supervisor/internal/agent"
)

// A thread is a conversation, for as long as it is on the screen. The session's
// lock guards the fields that change.
type thread struct {
	ctx        context.Context // ends when the screen leaves it
	cancel     context.CancelFunc
	conn       *connection
	id         string
	transcript *transcript

	settings     threadSettings
	total        usage // the conversation's tokens, as Codex last gave them
	waitsForUser bool  // true while Codex says that a dialog is open
	dialogs      agent.Dialogs[*dialog]
	questions    agent.Dialogs[item] // put to the user with no dialog, until the user next writes
	turn         *turn               // nil between turns
	batch        *batch              // the mail on its way into a turn, if any
	turnsEnded   int
	commands     []string // the items of those that still run, which may outlast their turn
	compacted    bool     // true from a compaction until the recap that follows it

	// transcriptAbsent is that of the last turn to be answered, or nil if mail has been seen since.
	transcriptAbsent func() bool

	plan         string   // what the model has proposed, until that is answered
	deferredPlan [][]byte // notifications of the plan, held back from the screen; see deferPlan
	review       agent.PlanReview
}

// sendPrompt gives the model text as a user's message, and returns the turn that it
// began or will join at that turn's next request. No text runs as a command.
func (t *thread) sendPrompt(id, text string) (turn string, err error) {
	var result struct{ Turn turnInfo }
	err = t.conn.call(t.ctx, "turn/start", struct {
		Thread string    `json:"threadId"`
		ID     string    `json:"clientUserMessageId,omitempty"`
		Input  []content `json:"input"`
	}{t.id, id, []content{{"text", text}}}, &result)
	return result.Turn.ID, err
}

// inject adds text, in a role such as "user", to what the model reads next, and begins no turn.
func (t *thread) inject(role, text string) error {
	return t.conn.call(t.ctx, "thread/inject_items", struct {
		Thread string        `json:"threadId"`
		Items  []historyItem `json:"items"`
	}{t.id, []historyItem{{"message", role, []content{{"input_text", text}}}}}, nil)
}

func (t *thread) interrupt(ctx context.Context, turn string) error {
	return t.conn.call(ctx, "turn/interrupt", struct {
		Thread string `json:"threadId"`
		Turn   string `json:"turnId"`
	}{t.id, turn}, nil)
}

// setPermissions sets the permissions of later turns. A change of mode resets the model
// and effort, unless the present ones are given with it.
func (t *thread) setPermissions(p permissions, present threadSettings) error {
	var params struct {
		Thread   string   `json:"threadId"`
		Profile  string   `json:"permissions"`
		Approval approval `json:"approvalPolicy"`
		Reviewer reviewer `json:"approvalsReviewer"`
		Style    struct {
			Mode     string `json:"mode"`
			Settings struct {
				Model  string `json:"model"`
				Effort string `json:"reasoning_effort,omitempty"`
			} `json:"settings"`
		} `json:"collaborationMode"`
	}
	params.Thread, params.Profile, params.Approval, params.Reviewer = t.id, p.Sandbox.profile(), p.Approval, p.Reviewer
	params.Style.Settings.Model, params.Style.Settings.Effort = present.Model, present.effort()
	params.Style.Mode = "default"
	if p.Plan {
		params.Style.Mode = "plan"
	}
	return t.conn.call(t.ctx, "thread/settings/update", params, nil)
}
