package opencode

import (
	"context"
	"slices"
	"strings"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A turn lasts from OpenCode's first busy status until it is idle again, and
// through the review of a plan.
type turn struct {
	step    message // the model's latest
	texts   []part  // of that step
	failure *failure
	yielded bool            // Yield has had it aborted
	running map[string]part // its tool calls and its subagents', by id
}

// onStep follows the model's steps. A new one means that it got over any error.
func (t *turn) onStep(step message) {
	if step.Time.Created < t.step.Time.Created {
		return
	}
	if step.ID != t.step.ID {
		t.texts, t.failure = nil, nil
	}
	t.step = step
	if step.Error != nil {
		t.failure = step.Error
	}
}

// onPart follows the parts of steps, and reports whether p begins a tool's run.
func (t *turn) onPart(p part) (began bool) {
	switch {
	case p.Type == "text" && p.MessageID == t.step.ID:
		t.texts = append(slices.DeleteFunc(t.texts, func(old part) bool { return old.ID == p.ID }), p)
	case p.Type == "tool" && p.State.Status == "running":
		began = t.running[p.CallID].State.Input == nil
		t.running[p.CallID] = p
	case p.Type == "tool":
		delete(t.running, p.CallID)
	}
	return began
}

// calling reports whether a tool runs. A subagent does not count, as its calls do.
func (t *turn) calling() bool {
	for _, call := range t.running {
		if call.Tool != "task" {
			return true
		}
	}
	return false
}

func (t *turn) outcome() agent.TurnEnded {
	switch {
	case t.failure != nil && !t.failure.aborted():
		return agent.TurnEnded{Failure: t.failure.String()}
	case t.failure != nil, t.step.Finish == "", t.step.Finish == "tool-calls":
		// An abort between retries and a dialog that the user rejects raise no error.
		return agent.TurnEnded{Interrupted: true, Yielded: t.yielded}
	case t.step.isSummary():
		return agent.TurnEnded{}
	}
	texts := make([]string, len(t.texts))
	for i, p := range t.texts {
		texts[i] = p.Text
	}
	return agent.TurnEnded{Answer: strings.TrimSpace(strings.Join(texts, "\n"))}
}

func (s *session) beginTurn() {
	s.turn, s.turnDue = &turn{running: map[string]part{}}, false
	s.reportState()
}

func (s *session) onStatus(id string, now status) {
	if s.deleted[id] {
		return
	}
	if s.subagents[id] {
		if now.Type == "idle" {
			s.dialogs.Close(func(d *openDialog) bool { return d.SessionID == id })
		}
		return
	}
	_, was := s.busy[id]
	if now.Type != "idle" {
		s.busy[id] = now
		if s.turn == nil || s.review.Pending() {
			s.review.End() // the user answered it in the pane
			s.beginTurn()
		}
		return
	}
	// After an error, idle comes twice.
	delete(s.busy, id)
	if was && len(s.busy) == 0 && s.turn != nil {
		s.onIdle()
	}
}

func (s *session) onError(id string, f failure) {
	if id != s.current || s.review.Pending() {
		return
	}
	if s.turn == nil && s.mail.hasUnread(id) && !f.aborted() {
		s.beginTurn() // it failed on the way to the model
	}
	if s.turn == nil {
		return
	}
	s.turn.failure = &f
	if len(s.busy) == 0 {
		s.onIdle()
	}
}

// onIdle deals with OpenCode's coming to rest.
func (s *session) onIdle() {
	s.dialogs.CloseAll()
	outcome := s.turn.outcome()
	if outcome.Answer != "" && s.selected.Agent == planAgent && s.spec.ReviewsPlans() {
		s.submitPlan(outcome.Answer)
		return
	}
	s.endTurn(outcome)
}

func (s *session) endTurn(outcome agent.TurnEnded) {
	if outcome.Failure != "" {
		s.reportSeen(s.mail.park())
	}
	s.turn, s.reported = nil, agent.State{State: team.Idle}
	s.host.Report(outcome)
}

// reportState reports the state, if it has changed.
func (s *session) reportState() {
	now := s.state()
	if now != s.reported && (s.ready || s.turn != nil) {
		s.reported = now
		s.host.Report(now)
	}
}

func (s *session) state() agent.State {
	if s.review.Pending() {
		return s.review.State()
	}
	if d, found := s.dialogs.Find(func(d *openDialog) bool { return d.blocked != nil }); found {
		return *d.blocked
	}
	if s.turn == nil {
		return agent.State{State: team.Idle}
	}
	if now := s.busy[s.current]; now.Type == "retry" {
		return agent.State{State: team.Working, Reason: "retrying: " + now.Message}
	}
	return agent.State{State: team.Working}
}

// Yield implements agent.Yielder. OpenCode lets a message go on with an aborted turn.
func (s *session) Yield(ctx context.Context, _ string) error {
	inTurn := false
	s.mu.Await(ctx, func() bool {
		if s.state().State == team.Blocked || s.turn != nil && len(s.busy) == 0 {
			return false // a turn cannot be aborted before it is busy
		}
		if s.turn != nil {
			inTurn, s.turn.yielded = true, true
		}
		return true
	})
	if !inTurn {
		return nil
	}
	return s.Interrupt(s.ctx)
}

// AwaitCalls implements agent.CallWaiter.
func (s *session) AwaitCalls(ctx context.Context) {
	s.mu.Await(ctx, func() bool { return s.turn == nil || !s.turn.calling() })
}
