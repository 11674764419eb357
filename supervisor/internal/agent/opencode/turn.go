package opencode

import (
	"encoding/json"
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
	inputs  map[string]json.RawMessage // of the tools that run, by call
}

// see follows the model's steps. A new one means that it got over any error.
func (t *turn) see(step message) {
	if step.Time.Created < t.step.Time.Created {
		return
	}
	if step.ID != t.step.ID {
		t.texts, t.failure = nil, nil
	}
	if t.step = step; step.Error != nil {
		t.failure = step.Error
	}
}

// add follows the parts of steps, and reports whether p begins a tool's run.
func (t *turn) add(p part) (acted bool) {
	switch {
	case p.Type == "text" && p.MessageID == t.step.ID:
		t.texts = append(slices.DeleteFunc(t.texts, func(old part) bool { return old.ID == p.ID }), p)
	case p.Type == "tool" && p.State.Status == "running":
		acted = t.inputs[p.CallID] == nil
		t.inputs[p.CallID] = p.State.Input
	case p.Type == "tool":
		delete(t.inputs, p.CallID)
	}
	return acted
}

func (t *turn) outcome() agent.TurnEnded {
	switch {
	case t.failure != nil && !t.failure.aborted():
		return agent.TurnEnded{Failure: t.failure.String()}
	case t.failure != nil, t.step.Finish == "", t.step.Finish == "tool-calls":
		// An abort between retries and a dialog that the person rejects raise no error.
		return agent.TurnEnded{Interrupted: true}
	case string(t.step.Summary) == "true":
		return agent.TurnEnded{}
	}
	texts := make([]string, len(t.texts))
	for i, p := range t.texts {
		texts[i] = p.Text
	}
	return agent.TurnEnded{Answer: strings.TrimSpace(strings.Join(texts, "\n"))}
}

func (s *session) beginTurn() {
	s.turn = &turn{inputs: map[string]json.RawMessage{}}
	s.showState()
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
		if s.busy[id] = now; s.turn == nil || s.review.Pending() {
			s.review.End() // the person answered it in the pane
			s.beginTurn()
		}
		return
	}
	// After an error, idle comes twice.
	if delete(s.busy, id); was && len(s.busy) == 0 && s.turn != nil {
		s.conclude()
	}
}

func (s *session) onError(id string, f failure) {
	if id != s.current || s.review.Pending() {
		return
	}
	if s.turn == nil && s.record.behind(id) && !f.aborted() {
		s.beginTurn() // it failed on the way to the model
	}
	if s.turn == nil {
		return
	}
	if s.turn.failure = &f; len(s.busy) == 0 {
		s.conclude()
	}
}

// conclude deals with OpenCode's coming to rest.
func (s *session) conclude() {
	s.dialogs.CloseAll()
	outcome := s.turn.outcome()
	if outcome.Answer != "" && s.voice.Agent == planAgent && s.spec.ReviewsPlans() {
		s.submit(outcome.Answer)
		return
	}
	s.endTurn(outcome)
}

func (s *session) endTurn(outcome agent.TurnEnded) {
	if outcome.Failure != "" {
		s.hear(s.record.park())
	}
	s.turn, s.shown = nil, agent.State{State: team.Idle}
	s.host.Report(outcome)
}

// showState reports the state, if it has changed.
func (s *session) showState() {
	now := s.state()
	if now != s.shown && (s.ready || s.turn != nil) {
		s.shown = now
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
