package codex

import (
	"cmp"
	"context"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// reviewsPlans reports whether the member's plans go to the team's queue. The
// lead's are for the person, in Codex's own dialog.
func (s *session) reviewsPlans() bool { return s.spec.Member.Name != team.Lead }

// deferPlan returns what to tell the screen in place of data. A turn that ends
// after a plan opens a dialog that only a key can close, and that would outlast
// the review. So a teammate's screen gets the plan just after the turn's end.
func (s *session) deferPlan(t *thread, method string, n notice, data []byte) [][]byte {
	switch {
	case !s.reviewsPlans():
	case method == "item/plan/delta":
		return nil
	case n.Item.Type == "plan":
		t.deferred = append(t.deferred, data)
		return nil
	case method == "turn/completed":
		plan := t.deferred
		t.deferred = nil
		return append([][]byte{data}, plan...)
	}
	return [][]byte{data}
}

// submitPlan asks for a review. To the team the turn goes on through it, and mail waits.
func (s *session) submitPlan(t *thread) {
	ctx, withdraw := context.WithCancel(t.ctx)
	t.review = withdraw
	s.show(t)
	request := agent.Request{Kind: agent.Plan, Tool: "plan", Input: encode(object{"plan": encode(t.plan)})}
	go func() {
		decision, err := s.host.Ask(ctx, request)
		if err == nil && ctx.Err() == nil {
			err = s.carryOut(t, decision)
		}
		s.update(func() {
			if err != nil && ctx.Err() == nil {
				t.withdrawPlan()
				s.host.Report(agent.TurnEnded{Failure: "its plan could not be reviewed: " + err.Error()})
			}
		})
	}()
}

// carryOut begins the turn that follows a review.
func (s *session) carryOut(t *thread, d agent.Decision) error {
	verdict := "The plan was rejected. Revise it and propose it again. Feedback: " + cmp.Or(d.Reason, "none was given")
	if d.Allow {
		var present threadSettings
		s.update(func() { present = t.settings })
		if err := t.permit(s.limits.narrow(permissionsFor(d.Mode)), present); err != nil {
			return err
		}
		verdict = "The plan was approved. Carry it out. " + d.Reason
	}
	_, err := t.say("", verdict)
	return err
}

func (t *thread) withdrawPlan() {
	if t.review != nil {
		t.review()
		t.review = nil
	}
}
