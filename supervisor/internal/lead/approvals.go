package lead

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"ciurma/internal/environ"
	"ciurma/internal/hooks/job"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/approvals"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/runner"
)

// ask returns the answer to a runner's request, unless ctx ends first.
func (s *supervisor) ask(ctx context.Context, ask runner.Ask) (agent.Decision, error) {
	switch e := (approvals.Entry{Member: ask.Member, Request: ask.Request}); {
	case e.Kind == agent.Plan && s.answerable(e):
		return s.awaitReview(ctx, ask.Member, ask.Request)
	case e.Kind == agent.Question && e.Tool == agent.DialogTool && s.Unattended:
		return agent.Decision{}, s.endAtDialog(ctx, ask.Member, ask.Request)
	}
	return s.approvals.Wait(ctx, ask.Member, ask.Request)
}

// awaitReview puts a plan before the lead and the user, whoever answers first.
func (s *supervisor) awaitReview(ctx context.Context, name string, request agent.Request) (agent.Decision, error) {
	m, err := s.member(name)
	if err != nil {
		return agent.Decision{}, err
	}
	var trusted bool
	m.do(func() {
		trusted = m.record.TrustPlan
		if trusted {
			m.record.TrustPlan = false
			m.save()
			m.log("has its plan approved as it arrives, since the lead was planning too")
		}
	})
	decision := agent.Decision{Allow: true}
	if !trusted {
		ctx, answered := context.WithCancel(ctx)
		told := make(chan struct{})
		go func() {
			defer close(told)
			s.sendPlanToLead(ctx, name, request)
		}()
		decision, err = s.approvals.Wait(ctx, name, request)
		answered()
		<-told
		s.Team.Withdraw(team.Lead, "the plan was answered", func(mail team.Mail) bool { return mail.From == name && mail.Marks.Topic == team.TopicPlan })
	}
	m.do(func() { decision.Mode = m.withinRole(s.modeAfterPlan()) })
	return decision, err
}

func (s *supervisor) sendPlanToLead(ctx context.Context, name string, request agent.Request) {
	var input struct{ Plan string }
	_ = json.Unmarshal(request.Input, &input) // an empty plan is for the reviewer to reject
	id := fmt.Sprintf("plan_approval-%d@%s@%s", time.Now().UnixMilli(), name, s.Team.Name)
	letter := team.Notice{Type: team.PlanRequest, RequestID: id, From: name, PlanContent: input.Plan}.Letter()
	letter.Marks.Topic = team.TopicPlan
	if err := (team.Actor{Team: s.Team, Name: name, Env: s.agentEnv, OnWriteFailure: logRetry}).SendNotice(ctx, team.Lead, letter); err != nil && ctx.Err() == nil {
		s.outbox.log(team.EventProblem, name, "the plan of %s did not reach the lead, and waits in the approvals: %v", name, err)
	}
}

// modeAfterPlan is the lead's current mode, as far as a teammate can enter it.
func (s *supervisor) modeAfterPlan() team.Mode {
	v, _ := s.Team.View() // a lead that cannot be read has no mode, which is manual
	switch mode := v.Member(team.Lead).Mode(); mode {
	case team.ModeBypass:
		return team.ModeAcceptEdits
	case team.ModeAcceptEdits, team.ModeAuto:
		return mode
	}
	return team.ModeManual
}

func (s *supervisor) listApprovals(context.Context, team.Actor, control.None) ([]control.Approval, error) {
	list := []control.Approval{}
	for _, e := range s.approvals.List() {
		list = append(list, control.Approval{ID: e.ID, Member: e.Member, Kind: string(e.Kind), Tool: e.Tool, Input: e.Input, Effect: e.Effect, Rules: s.suggest(e)})
	}
	return list, nil
}

func (s *supervisor) decide(ctx context.Context, a team.Actor, v control.Verdict) (control.None, error) {
	if !a.Person {
		return control.None{}, team.RefusedError("only the user may answer a request: ask them to answer it in the teammate's pane, on the board, or with 'ciurma approve' in a terminal of their own")
	}
	if v.Allow {
		if err := s.mayAllow(ctx, a, v.ID); err != nil {
			return control.None{}, err
		}
	}
	return control.None{}, s.answer(a, v.ID, agent.Decision{Allow: v.Allow, ForTeam: v.ForTeam, Reason: v.Reason})
}

func (s *supervisor) review(ctx context.Context, a team.Actor, r control.Review) (control.None, error) {
	if err := a.OnlyLead("review a plan"); err != nil {
		return control.None{}, err
	}
	if r.Feedback != "" {
		if err := a.RunSendHook(ctx, r.Name, team.Letter{Text: r.Feedback}); err != nil {
			return control.None{}, err
		}
	}
	for _, e := range s.approvals.List() {
		if e.Member == r.Name && e.Kind == agent.Plan {
			return control.None{}, s.answer(a, e.ID, agent.Decision{Allow: r.Approve, Reason: r.Feedback})
		}
	}
	return control.None{}, team.Refusef("%.70s has no plan waiting for review: you will get a message when one arrives", r.Name)
}

func (s *supervisor) answer(a team.Actor, id string, decision agent.Decision) error {
	e, err := s.approvals.Answer(id, decision)
	if err != nil {
		return err
	}
	verb := "denied"
	if decision.Allow {
		verb = "approved"
	}
	s.outbox.log(team.EventMember, e.Member, "%s %s request %s of %s (%s)", a.Name, verb, e.ID, e.Member, e.Tool)
	return nil
}

// announce tells the user of a new request, without taking a keystroke.
func (s *supervisor) announce(e approvals.Entry) {
	text := announcement(e)
	s.console.Announce(text, true)
	s.outbox.log(team.EventMember, e.Member, "%s (request %s)", text, e.ID)
	if why := s.whyStillAsked(e); why != "" {
		s.outbox.log(team.EventMember, e.Member, "%s", why)
	}
	s.runNotifyCommand(text, e.ID, e.Member)
}

// runNotifyCommand passes on a notice about a member, with the id of its request if it has one.
func (s *supervisor) runNotifyCommand(notice, request, member string) {
	const timeout = 30 * time.Second
	if s.settings.NotifyCommand == "" {
		return
	}
	go func() {
		ctx, cancel := context.WithTimeout(s.ctx, timeout)
		defer cancel()
		output := job.Tail{Limit: 500}
		cmd := job.Command(ctx, s.Meta.Dir, "/bin/sh", "-c", s.settings.NotifyCommand)
		cmd.Stdout, cmd.Stderr = &output, &output
		cmd.Env = environ.With(s.agentEnv, team.EnvHome+"="+s.Team.Root, team.EnvTeam+"="+s.Team.Name,
			"CIURMA_NOTICE="+notice, "CIURMA_REQUEST="+request, "CIURMA_REQUESTER="+member, team.EnvInHook)
		if err := job.Run(ctx, cmd); err != nil && s.ctx.Err() == nil {
			s.outbox.log(team.EventProblem, "", "notifyCommand failed: %v %s", err, &output)
		}
	}()
}

func announcement(e approvals.Entry) string {
	switch {
	case e.Kind != agent.Question:
		return fmt.Sprintf("%s waits for approval: %s", e.Member, e.Tool)
	case e.Tool == agent.DialogTool:
		return e.Member + " is blocked: see its pane"
	}
	return e.Member + " has a question for you, in its pane"
}
