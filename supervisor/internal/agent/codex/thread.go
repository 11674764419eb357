package codex

import (
	"context"

	"ciurma/supervisor/internal/agent"
)

// A thread is a conversation, for as long as it is on the screen. The session's
// lock guards the fields that change.
type thread struct {
	ctx    context.Context // ends when the screen leaves it
	leave  context.CancelFunc
	link   *link
	id     string
	record *record

	settings threadSettings
	total    usage // as Codex last gave it
	waiting  bool  // for a person
	dialogs  agent.Dialogs[*dialog]
	turn     *turn   // in progress
	parcel   *parcel // on its way

	plan     string   // proposed, and not yet answered
	deferred [][]byte // what the screen is yet to be told of it
	review   agent.PlanReview
}

// say gives the model text as a user's message, and returns the turn that it
// began or will join at that turn's next request. No text runs as a command.
func (t *thread) say(id, text string) (turn string, err error) {
	var result struct{ Turn turnInfo }
	err = t.link.call(t.ctx, "turn/start", struct {
		Thread string    `json:"threadId"`
		ID     string    `json:"clientUserMessageId,omitempty"`
		Input  []content `json:"input"`
	}{t.id, id, []content{{"text", text}}}, &result)
	return result.Turn.ID, err
}

// note adds text to what the model reads next, and begins no turn. It does not
// go in as the developer's, since it may quote an agent.
func (t *thread) note(text string) error {
	return t.link.call(t.ctx, "thread/inject_items", struct {
		Thread string        `json:"threadId"`
		Items  []historyItem `json:"items"`
	}{t.id, []historyItem{{"message", "user", []content{{"input_text", text}}}}}, nil)
}

func (t *thread) interrupt(ctx context.Context, turn string) error {
	return t.link.call(ctx, "turn/interrupt", struct {
		Thread string `json:"threadId"`
		Turn   string `json:"turnId"`
	}{t.id, turn}, nil)
}

// permit sets the permissions of later turns. A change of mode resets the model
// and effort, unless the present ones are given with it.
func (t *thread) permit(p permissions, present threadSettings) error {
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
	if params.Style.Mode = "default"; p.Plan {
		params.Style.Mode = "plan"
	}
	return t.link.call(t.ctx, "thread/settings/update", params, nil)
}
