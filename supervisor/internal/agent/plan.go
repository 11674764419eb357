package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"ciurma/internal/effect"
	"ciurma/internal/team"
)

// ReviewsPlans reports whether the member's plans go to the team's queue. The
// lead's are for the user, in its own pane, if the user is there.
func (s Spec) ReviewsPlans() bool { return s.IsTeammate() || s.Unattended }

// A PlanReview is the wait for a verdict on a plan, for an agent that ends its
// turn to propose one. To the team the turn goes on through the review, so the
// driver reports no end. The session's lock guards it.
type PlanReview struct{ withdraw context.CancelFunc }

// Begin starts the wait, and returns the arguments for Host.Ask. The context ends with End.
func (r *PlanReview) Begin(ctx context.Context, tool, plan string) (context.Context, Request) {
	ctx, r.withdraw = context.WithCancel(ctx)
	input, _ := json.Marshal(map[string]string{"plan": plan}) // strings always encode
	return ctx, Request{Kind: Plan, Tool: tool, Input: input, Effect: &effect.Effect{Plan: plan}}
}

// Pending reports whether a plan waits.
func (r *PlanReview) Pending() bool { return r.withdraw != nil }

// End takes the plan out of the team's queue, if one waits.
func (r *PlanReview) End() {
	if r.Pending() {
		r.withdraw()
		r.withdraw = nil
	}
}

// State is what to report while the plan waits.
func (*PlanReview) State() State {
	return State{State: team.Blocked, Reason: "its plan waits for review"}
}

// How a verdict begins.
const (
	planApproved = "The plan was approved. Carry it out."
	planRejected = "The plan was rejected. Revise it and "
)

// Verdict tells a model what came of its plan. Resubmit says how this agent
// hands in another, such as "submit it again".
func (d Decision) Verdict(resubmit string) string {
	if d.Allow {
		return strings.TrimSpace(planApproved + " " + d.Reason)
	}
	return planRejected + resubmit + ". Feedback: " + cmp.Or(d.Reason, "none was given")
}

// IsVerdict reports whether a prompt is a Verdict, and so is not the user's words.
func IsVerdict(prompt string) bool {
	return strings.HasPrefix(prompt, planApproved) || strings.HasPrefix(prompt, planRejected)
}
