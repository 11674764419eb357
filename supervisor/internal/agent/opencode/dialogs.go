package opencode

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/poll"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// dialogTimeout is how long to wait for what normally follows a dialog at once.
const dialogTimeout = 2 * time.Second

// An openDialog is a dialog that is open in the pane.
type openDialog struct {
	dialog
	blocked *agent.State // what status shows; nil until the dialog waits for the user
}

func (s *session) onDialog(d dialog) {
	if s.deleted[d.SessionID] {
		return
	}
	if _, known := s.dialogs.Find(func(open *openDialog) bool { return open.ID == d.ID }); known {
		return
	}
	open := &openDialog{dialog: d}
	go s.answerDialog(s.dialogs.Open(s.ctx, open), open)
}

// answerDialog answers a dialog, unless the pane does first.
func (s *session) answerDialog(ctx context.Context, d *openDialog) {
	decision, decided := s.decideByRule(d.dialog)
	if !decided {
		var err error
		if decision, err = s.askQueue(ctx, d); err != nil || d.Questions != nil && !decision.Unattended {
			return
		}
	}
	if err := s.reply(d.dialog, decision); err != nil && !errors.Is(err, errNotFound) {
		s.block(d, "answer it in its pane, since OpenCode did not take the answer: "+err.Error())
	}
}

// reply gives the reason for a denial as a message or as each question's answer. With none, the turn would end.
func (s *session) reply(d dialog, decision agent.Decision) error {
	path := "/" + url.PathEscape(d.ID) + "/reply"
	switch {
	case d.Questions != nil:
		var questions []json.RawMessage
		_ = json.Unmarshal(d.Questions, &questions) // OpenCode refuses answers that do not fit
		return s.api.post(s.ctx, "/question"+path, map[string][][]string{"answers": slices.Repeat([][]string{{decision.Denial()}}, len(questions))})
	case decision.Allow:
		return s.api.post(s.ctx, "/permission"+path, map[string]string{"reply": "once"})
	}
	return s.api.post(s.ctx, "/permission"+path, map[string]string{"reply": "reject", "message": decision.Denial()})
}

// decideByRule answers what the member's mode or the team's tasks have decided already.
func (s *session) decideByRule(d dialog) (decision agent.Decision, decided bool) {
	if d.Questions != nil {
		return decision, false
	}
	if err := agent.CheckEdit(s.host, d.editedPaths()...); err != nil {
		return agent.Decision{Reason: err.Error()}, true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.grantedMode == team.ModeDontAsk {
		return agent.Decision{Reason: "The member is in dontAsk mode, where only what a rule allows may run."}, true
	}
	// Rules are fixed at launch, so an edit still asks after a plan was approved in a wider mode.
	rules := s.setup.profile(s.selected.Agent).Permission
	widened := s.grantedMode != s.mode && d.Permission == editing && !s.subagents[d.SessionID] && len(d.Patterns) > 0 &&
		!slices.ContainsFunc(d.Patterns, func(file string) bool { return rules.decide(editing, file) != allow })
	return agent.Decision{Allow: true}, widened
}

// Pressed implements agent.KeyWatcher.
func (s *session) Pressed(string) { s.touched.Store(true) }

// askQueue puts a dialog in the team's queue.
func (s *session) askQueue(ctx context.Context, d *openDialog) (agent.Decision, error) {
	if s.mode == team.ModeBypass && d.Questions == nil {
		// The screen grants it, unless the user has turned that off. But it never
		// learns of one that came while it was still starting.
		if err := poll.Sleep(ctx, dialogTimeout); err != nil {
			return agent.Decision{}, err
		}
		if !s.touched.Load() {
			return agent.Decision{Allow: true}, nil
		}
	}
	request := s.request(ctx, d.dialog)
	if err := ctx.Err(); err != nil {
		return agent.Decision{}, err
	}
	s.block(d, request.Label())
	return s.host.Ask(ctx, request)
}

func (s *session) block(d *openDialog, reason string) {
	s.mu.Update(func() {
		d.blocked = &agent.State{State: team.Blocked, Reason: reason}
		s.reportState()
	})
}

// request describes a dialog by the whole input of its tool, which has an event of its own.
func (s *session) request(ctx context.Context, d dialog) agent.Request {
	if d.Questions != nil {
		return agent.Request{Kind: agent.Question, Tool: "question", Input: json.RawMessage(`{"questions":` + string(d.Questions) + `}`)}
	}
	r := agent.Request{Kind: agent.Permission, Tool: d.Permission}
	known := s.mu.AwaitFor(ctx, dialogTimeout, func() bool {
		if s.turn != nil {
			r.Input = s.turn.running[d.Tool.CallID].State.Input
		}
		return r.Input != nil
	})
	if !known {
		diag.Fallback("the patterns of a request", "OpenCode has not told the input of "+d.Permission)
		r.Input, _ = json.Marshal(map[string][]string{"patterns": d.Patterns}) // strings always encode
	}
	r.Effect = d.effect(r.Input, s.spec.Member.Dir)
	r.RuleName, r.AskedBy = s.ruleName(d.Permission), s.askedBy(d)
	return r
}
