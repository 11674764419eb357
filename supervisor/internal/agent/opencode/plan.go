package opencode

import (
	"encoding/json"
	"slices"

	"ciurma/internal/diag"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// submit puts a teammate's plan up for review. OpenCode has no tool for that:
// the plan is the answer with which its plan agent ends a turn.
func (s *session) submit(plan string) {
	ctx, request := s.review.Begin(s.ctx, planAgent, plan)
	go func() {
		decision, err := s.host.Ask(ctx, request)
		var stands bool
		s.mu.Update(func() {
			if stands = ctx.Err() == nil; !stands {
				return
			}
			if s.review.End(); err != nil {
				diag.Fallback("the plan as the turn's answer", "the team's queue did not take it")
				s.endTurn(agent.TurnEnded{Answer: plan})
				return
			}
			s.adopt(decision)
			s.beginTurn()
		})
		if stands && err == nil {
			s.tell(decision)
		}
	}()
}

// adopt leaves plan mode if the plan was approved.
func (s *session) adopt(d agent.Decision) {
	if !d.Allow {
		return
	}
	if s.voice.Agent = s.builder; s.granted == team.ModeManual && d.Mode.WiderThan(team.ModeManual) {
		s.granted = team.ModeAcceptEdits
	}
	s.showVoice()
}

func (s *session) tell(d agent.Decision) {
	if d.Allow {
		s.showBuilder()
	}
	s.resume(shown(d.Verdict("answer with the whole new plan")))
}

// showBuilder moves the screen's choice of agent on from plan, so that what
// the person types next does not take the member back there.
func (s *session) showBuilder() {
	const cycle = `{"type": "tui.command.execute", "properties": {"command": "agent.cycle"}}`
	names := s.setup.selectable()
	steps := slices.Index(names, s.builder) - slices.Index(names, planAgent)
	for range (steps + len(names)) % len(names) {
		logIgnored("switch the screen's agent", s.api.post(s.ctx, "/tui/publish", json.RawMessage(cycle))) // the person can press Tab
	}
}
