package supervisor

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"ciurma/internal/effect"
	"ciurma/supervisor/internal/control"
)

// The released types are written out, and are no aliases, so that they keep their
// package and their documentation. A conversion stops compiling if one drifts
// from its twin in package control.

// A SpawnRequest describes a new teammate. Only Name is required.
type SpawnRequest struct {
	Name           string   `json:"name"`
	Agent          string   `json:"agent,omitempty"`
	Role           string   `json:"role,omitempty"`
	Model          string   `json:"model,omitempty"`
	PermissionMode string   `json:"permissionMode,omitempty"`
	Prompt         string   `json:"prompt,omitempty"`
	Task           string   `json:"task,omitempty"`     // the id of a task to assign to it
	Plan           bool     `json:"plan,omitempty"`     // it must have a plan approved first
	Worktree       bool     `json:"worktree,omitempty"` // it gets a git worktree of its own
	Dir            string   `json:"dir,omitempty"`      // its folder, if not the team's; a relative path starts at the team's
	Words          []string `json:"words,omitempty"`    // agent flags, or the command line of a command member
}

// Spawned describes a teammate that is up.
type Spawned struct {
	Name    string   `json:"name"`
	Agent   string   `json:"agent"`
	Model   string   `json:"model,omitempty"`
	Pane    string   `json:"pane"`
	State   string   `json:"state"`
	Reason  string   `json:"reason,omitempty"`
	Branch  string   `json:"branch,omitempty"`
	Dir     string   `json:"dir,omitempty"` // its folder, if that is not the team's
	Remarks []string `json:"remarks,omitempty"`
}

// A ShutdownRequest asks one teammate to leave.
type ShutdownRequest struct {
	Name     string        `json:"name"`
	Reason   string        `json:"reason,omitempty"`
	Force    bool          `json:"force,omitempty"`    // end it without asking
	Patience time.Duration `json:"patience,omitempty"` // how long it has to answer; 0 is ShutdownPatience
}

// A Response is a teammate's answer to a ShutdownRequest.
type Response struct {
	Approve bool   `json:"approve"`
	Reason  string `json:"reason,omitempty"`
}

// An Approval is a request that waits for the user.
type Approval struct {
	ID     string          `json:"id"`
	Member string          `json:"member"`
	Kind   string          `json:"kind"` // permission, plan, question, landing, or passage: mail for a member in bypass mode
	Tool   string          `json:"tool"`
	Input  json.RawMessage `json:"input"`

	// Effect is for ciurma's own front ends. What it holds may change.
	Effect *effect.Effect `json:"-"`

	Rules []string `json:"rules,omitempty"` // the narrowest useful ones that would answer it, if any would
}

// A Verdict answers an Approval.
type Verdict struct {
	ID      string `json:"id"`
	Allow   bool   `json:"allow"`
	ForTeam bool   `json:"forTeam,omitempty"` // allow the same for every teammate, until the team ends
	Reason  string `json:"reason,omitempty"`
}

// A Review answers a teammate's plan.
type Review struct {
	Name     string `json:"name"`
	Approve  bool   `json:"approve"`
	Feedback string `json:"feedback,omitempty"`
}

// ShutdownPatience is how long a teammate has to answer a shutdown request,
// unless the request says otherwise.
const ShutdownPatience = control.ShutdownTimeout

// String says in one line how the teammate stands.
func (s Spawned) String() string {
	text := fmt.Sprintf("%s is %s in pane %s", s.Name, s.State, s.Pane)
	if s.Dir != "" {
		text += ", in " + s.Dir
	}
	if s.Branch != "" {
		text += ", on branch " + s.Branch
	}
	if s.Reason != "" {
		text += ": " + s.Reason
	}
	return text
}

// Spawn adds a teammate. It returns once the teammate is up or visibly
// blocked; if it fails, no pane or roster entry is left.
func Spawn(ctx context.Context, a Actor, r SpawnRequest) (Spawned, error) {
	op := control.Spawn
	if r.Dir != "" {
		op = control.SpawnIn
	}
	spawned, err := op.Call(ctx, a, control.SpawnRequest(r))
	return Spawned(spawned), err
}

// Shutdown ends a teammate, and reports in a few lines what it left. It is
// refused if the teammate declines.
func Shutdown(ctx context.Context, a Actor, r ShutdownRequest) ([]string, error) {
	return shutdown(ctx, a, control.ShutdownRequest{Name: r.Name, Reason: r.Reason, Force: r.Force, Patience: r.Patience})
}

// Respond answers the shutdown request that the actor was sent.
func Respond(ctx context.Context, a Actor, r Response) error {
	_, err := control.Respond.Call(ctx, a, control.Response(r))
	return err
}

// Restart ends a teammate if it is running, and launches it again with its
// conversation, task and mail.
func Restart(ctx context.Context, a Actor, name string) error {
	_, err := control.Restart.Call(ctx, a, name)
	return err
}

// Interrupt ends a member's turn, or the command that it is running.
func Interrupt(ctx context.Context, a Actor, name string) error {
	_, err := control.Interrupt.Call(ctx, a, name)
	return err
}

// Focus gives the keyboard to a member's pane.
func Focus(ctx context.Context, a Actor, name string) error {
	_, err := control.Focus.Call(ctx, a, name)
	return err
}

// Approvals lists the requests that wait for the user, oldest first.
func Approvals(ctx context.Context, a Actor) ([]Approval, error) {
	waiting, err := control.Approvals.Call(ctx, a, control.None{})
	return convert(waiting, func(a control.Approval) Approval { return Approval(a) }), err
}

// Decide answers one of those requests.
func Decide(ctx context.Context, a Actor, v Verdict) error {
	_, err := control.Decide.Call(ctx, a, control.Verdict(v))
	return err
}

// ReviewPlan approves or rejects the plan that a teammate is waiting with.
func ReviewPlan(ctx context.Context, a Actor, r Review) error {
	_, err := control.ReviewPlan.Call(ctx, a, control.Review(r))
	return err
}
