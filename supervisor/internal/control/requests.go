// Package control is what can be asked of a team's supervisor, and the client
// that asks it.
//
// A supervisor outlives an upgrade, so the two ends may be different releases:
// the names and JSON keys here can be added to, and never changed.
package control

import (
	"encoding/json"
	"time"

	"ciurma/internal/effect"
	"ciurma/internal/team"
)

// The operations. Those whose argument is a string take a member's name.
const (
	Spawn      Op[SpawnRequest, Spawned]     = "spawn"
	Shutdown   Op[ShutdownRequest, []string] = "shutdown" // returns lines about what the teammate left
	Respond    Op[Response, None]            = "respond"
	Restart    Op[string, None]              = "restart"
	Interrupt  Op[string, None]              = "interrupt"
	Focus      Op[string, None]              = "focus"
	Approvals  Op[None, []Approval]          = "approvals"
	Decide     Op[Verdict, None]             = "decide"
	ReviewPlan Op[Review, None]              = "review"
	ReopenLead Op[None, None]                = "reopen"
	Stop       Op[bool, []string]            = "stop" // takes whether to kill, and returns the team's summary
)

// SpawnIn is Spawn for a request with a Dir. A supervisor that would pass over that field does not know it.
const SpawnIn Op[SpawnRequest, Spawned] = "spawn in another folder"

// None is the argument or result of an operation that has none.
type None struct{}

// ErrEnding refuses what came too late.
const ErrEnding = team.RefusedError("the team is ending")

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

// ShutdownTimeout is how long a teammate has to answer a shutdown request,
// unless the request says otherwise.
const ShutdownTimeout = 30 * time.Second

// A ShutdownRequest asks one teammate to leave.
type ShutdownRequest struct {
	Name     string        `json:"name"`
	Reason   string        `json:"reason,omitempty"`
	Force    bool          `json:"force,omitempty"`    // end it without asking
	Patience time.Duration `json:"patience,omitempty"` // how long it has to answer; 0 is ShutdownTimeout

	// AskOnlyIfBusy ends an idle teammate that has no open task, mail or background job without asking it.
	AskOnlyIfBusy bool `json:"askOnlyIfBusy,omitempty"`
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

	Effect *effect.Effect `json:"effect,omitempty"` // what it would do, if its runner says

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
