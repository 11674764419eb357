package codex

import (
	"ciurma/supervisor/internal/agent"
)

// deferPlan returns what to tell the screen in place of data. A turn that ends
// after a plan opens a dialog that only a key can close, and that would outlast
// the review. So a teammate's screen gets the plan just after the turn's end.
func (s *session) deferPlan(t *thread, method string, n notification, data []byte) [][]byte {
	switch {
	case !s.spec.ReviewsPlans():
	case method == "item/plan/delta":
		return nil
	case n.Item.Type == "plan":
		t.deferredPlan = append(t.deferredPlan, data)
		return nil
	case method == "turn/completed":
		plan := t.deferredPlan
		t.deferredPlan = nil
		return append([][]byte{data}, plan...)
	}
	return [][]byte{data}
}

// submitPlan asks for a review. To the team the turn goes on through it, and mail waits.
func (s *session) submitPlan(t *thread) {
	ctx, request := t.review.Begin(t.ctx, "plan", t.plan)
	plan := t.plan
	s.reportState(t)
	go func() {
		decision, err := s.host.Ask(ctx, request)
		if err == nil && ctx.Err() == nil && !decision.Unattended {
			err = s.sendVerdict(t, decision)
		}
		s.mu.Update(func() {
			switch {
			case ctx.Err() != nil:
			case err != nil:
				t.review.End()
				s.reportEnd(t, agent.TurnEnded{Failure: "its plan could not be reviewed: " + err.Error()})
			case decision.Unattended:
				t.review.End()
				t.plan = ""
				s.reportEnd(t, agent.TurnEnded{Answer: plan})
			}
		})
	}()
}

// sendVerdict begins the turn that follows a review.
func (s *session) sendVerdict(t *thread, d agent.Decision) error {
	if d.Allow {
		var present threadSettings
		s.mu.Update(func() { present = t.settings })
		if err := t.setPermissions(s.limits.narrow(permissionsFor(d.Mode)), present); err != nil {
			return err
		}
	}
	_, err := t.sendPrompt("", d.Verdict("propose it again"))
	return err
}
