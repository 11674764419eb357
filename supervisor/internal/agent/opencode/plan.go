package opencode

import (
	"encoding/json"
	"slices"

	"ciurma/internal/diag"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// submitPlan puts a teammate's plan up for review. OpenCode has no tool for that:
// the plan is the answer with which its plan agent ends a turn.
func (s *session) submitPlan(plan string) {
	ctx, request := s.review.Begin(s.ctx, planAgent, plan)
	go func() {
		decision, err := s.host.Ask(ctx, request)
		var stands bool
		s.mu.Update(func() {
			stands = ctx.Err() == nil
			if !stands {
				return
			}
			s.review.End()
			if err != nil || decision.Unattended {
				diag.Fallback("the plan as the turn's answer", "the team's queue did not take it")
				s.endTurn(agent.TurnEnded{Answer: plan})
				return
			}
			s.applyDecision(decision)
			s.beginTurn()
		})
		if stands && err == nil && !decision.Unattended {
			s.sendVerdict(decision)
		}
	}()
}

// applyDecision leaves plan mode if the plan was approved.
func (s *session) applyDecision(d agent.Decision) {
	if !d.Allow {
		return
	}
	s.selected.Agent = s.workAgent
	if s.grantedMode == team.ModeManual && d.Mode.WiderThan(team.ModeManual) {
		s.grantedMode = team.ModeAcceptEdits
	}
	s.reportSettings()
}

func (s *session) sendVerdict(d agent.Decision) {
	if d.Allow {
		s.selectWorkAgent()
	}
	s.promptTurn(visibleText(d.Verdict("answer with the whole new plan")))
}

// selectWorkAgent moves the screen's choice of agent on from plan, so that what
// the user types next does not take the member back there.
func (s *session) selectWorkAgent() {
	const cycle = `{"type": "tui.command.execute", "properties": {"command": "agent.cycle"}}`
	names := s.setup.selectable()
	steps := slices.Index(names, s.workAgent) - slices.Index(names, planAgent)
	for range (steps + len(names)) % len(names) {
		logIgnored("switch the screen's agent", s.api.post(s.ctx, "/tui/publish", json.RawMessage(cycle))) // the user can press Tab
	}
}
