package lead

// This file is a team that runs with nobody there. What would wait for the
// user is denied or ends the run, and the run ends when it can go no further.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"al.essio.dev/pkg/shellescape"

	"ciurma/internal/effect"
	"ciurma/internal/outputlog"
	"ciurma/internal/plain"
	"ciurma/internal/poll"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/approvals"
	"ciurma/supervisor/internal/dispatch"
	"ciurma/supervisor/internal/rules"
)

// dialogPatience tells a dialog from an agent that is slow to draw its screen.
const dialogPatience = 8 * time.Second

// A runState is how an unattended run stands.
type runState struct {
	launched atomic.Bool                  // true once all that the team begins with is there
	verdict  atomic.Pointer[team.Verdict] // the first stands
}

// conclude ends the run.
func (s *supervisor) conclude(v team.Verdict) {
	if s.ctx.Err() == nil {
		s.unattended.verdict.CompareAndSwap(nil, &v)
	}
	s.quit()
}

// runUnattended launches the lead, and returns and keeps the verdict once the run must end.
func (s *supervisor) runUnattended(up func()) team.Verdict {
	switch {
	case s.crewErr != nil:
		s.conclude(team.RunFailedf("%v", s.crewErr))
	case s.Lead.Kind == team.Command && !s.Lead.IsScript():
		s.leaveLeadOut()
		up()
	case s.launchAll():
		up()
	}
	s.awaitVerdict()
	verdict := *cmp.Or(s.unattended.verdict.Load(), new(CutShort(s.ctx)))
	s.Team.SaveVerdict(s.Meta, verdict)
	return verdict
}

// leaveLeadOut starts no shell for a user who is not there. A resume does.
func (s *supervisor) leaveLeadOut() {
	lead := s.leadMember()
	lead.do(func() {
		lead.record.Phase, lead.record.Reason, lead.record.Since = team.PhaseStopped, "this run needs no lead", time.Now()
		lead.save()
	})
}

// awaitVerdict returns when the run must end. A script that has led it well may leave work behind.
func (s *supervisor) awaitVerdict() {
	s.unattended.launched.Store(true)
	s.Team.Changed()
	select {
	case <-s.ctx.Done():
		return
	case <-s.leadDown:
	}
	lead := s.leadMember()
	lead.do(func() {
		if !lead.record.IsScript() || lead.exit.Code != 0 {
			s.conclude(team.RunFailedf("the lead ended before the team was done: %s", lead.exit.Cause))
		}
	})
	<-s.ctx.Done()
}

// concludeStop ends the run for 'ciurma stop', which from the lead means that it is done.
func (s *supervisor) concludeStop(by team.Actor) {
	v, err := s.Team.View()
	list, damage := s.Team.Tasks()
	if by.Name != team.Lead || err != nil || damage != nil {
		s.conclude(team.RunFailedf("%s stopped the team", by.Name))
		return
	}
	s.conclude(v.Verdict(list))
}

// CutShort returns the verdict on a run whose context has ended.
func CutShort(ctx context.Context) team.Verdict {
	cause := context.Cause(ctx)
	if errors.Is(cause, context.DeadlineExceeded) {
		return team.Verdict{Outcome: team.RunTimeout, Reason: cause.Error()}
	}
	return team.RunFailedf("the run was cut short: %v", cause)
}

// finish ends the run if it can go no further, and returns what is left to do of the plan.
func (w *watcher) finish(plan dispatch.Plan, v team.View) dispatch.Plan {
	if !w.unattended.launched.Load() && plan.Pause == "" {
		return plan
	}
	plans := w.approvals.List() // nothing else waits there
	var inReview []string
	for _, e := range plans {
		inReview = append(inReview, e.Member)
	}
	plan = w.dispatcher.Finish(plan, v, w.list, inReview, time.Now())
	if plan.Verdict.Outcome != "" {
		w.logJobs(v)
		w.conclude(plan.Verdict)
	}
	if plan.Unreviewed {
		for _, e := range plans {
			if _, err := w.approvals.Answer(e.ID, w.denial(e)); err == nil { // or the lead has just answered
				w.recordDenial(e)
			}
		}
	}
	return plan
}

// logJobs tells of the background jobs that a run does not see to their end.
func (s *supervisor) logJobs(v team.View) {
	for _, m := range v.Members {
		if m.State == team.Idle && m.Activity.HasJobs {
			s.outbox.log(team.EventMember, m.Name, "%s still had a background job, which ends with the run", m.Name)
		}
	}
}

// endAtDialog ends the run, unless the dialog closes by itself, which ends ctx.
func (s *supervisor) endAtDialog(ctx context.Context, name string, request agent.Request) error {
	if err := poll.Sleep(ctx, dialogPatience); err != nil {
		return err
	}
	var dialog struct{ Message string }
	_ = json.Unmarshal(request.Input, &dialog) // its screen says as much
	s.outbox.log(team.EventProblem, name, "%s needs a person. Its screen:\n%s", name, outputlog.Tail(s.Team.OutputFile(name)))
	s.conclude(team.RunFailedf("%s needs a person, and nobody is there: %s", name, dialog.Message))
	return context.Cause(s.ctx)
}

// answerable reports whether a request has anyone to go to.
func (s *supervisor) answerable(e approvals.Entry) bool {
	return !s.Unattended || e.Kind == agent.Plan && e.Member != team.Lead && s.Lead.Kind == team.Model
}

func (s *supervisor) deny(e approvals.Entry) agent.Decision {
	s.recordDenial(e)
	return s.denial(e)
}

// denial tells a model what to do in place of what it asked.
func (s *supervisor) denial(e approvals.Entry) agent.Decision {
	reason := "This was denied, since no rule allows it and nobody is there to approve it: the team runs unattended. " +
		"Do not try it again or pass it on. Do what you can without it, and say in your final answer what you needed."
	switch allowed := rules.Names(s.allowed.of(e.Member)); {
	case e.Kind == agent.Question:
		reason = "Nobody is there to answer: the team runs unattended. Decide for yourself, and say in your final answer what you assumed."
	case e.Kind == agent.Plan:
		reason = "Nobody is there to approve the plan: the team runs unattended. Do not submit it again. Give it as your final answer."
	case e.Kind == effect.Landing:
		reason = "Nobody is there to agree to a landing: the team runs unattended. Do not merge it yourself. Say in your final answer that '" + s.landCommand(e) + "' lands it."
	case e.Kind == agent.Permission && len(allowed) > 0:
		reason += " The team's rules allow: " + plain.Short(strings.Join(allowed, ", "), 500)
	}
	return agent.Decision{Reason: reason, Unattended: true}
}

// describeDenied says who wanted what. Mail is its sender's, though its recipient's runner asks.
func (s *supervisor) describeDenied(e approvals.Entry) team.Denial {
	d := team.Denial{Member: e.Member, Tool: e.Tool, Request: s.subject(e), Rules: s.suggest(e)}
	var mail struct{ From, Text string }
	switch {
	case e.Kind == agent.BypassDelivery && json.Unmarshal(e.Input, &mail) == nil:
		d.Member, d.Request = cmp.Or(mail.From, e.Member), "to "+e.Member+", who is in bypass mode: "+mail.Text
	case e.Kind == effect.Landing:
		d.Request = s.landCommand(e)
	case e.Effect != nil:
		d.Request = cmp.Or(d.Request, e.Effect.Plan)
	}
	d.Request = plain.Short(cmp.Or(d.Request, string(e.Input)), 500)
	return d
}

func (s *supervisor) recordDenial(e approvals.Entry) {
	d := s.describeDenied(e)
	s.Team.SaveDenial(s.Meta, d)
	var remedy string
	if _, overruled := s.match(s.allowed.of(e.Member), e); overruled != nil {
		remedy = "; no rule of the team's can allow it: " + overruled.Error()
	} else if len(d.Rules) > 0 {
		var flags []string
		for _, rule := range d.Rules {
			flags = append(flags, "--allow", rule)
		}
		remedy = "; to allow it: " + shellescape.QuoteCommand(flags)
	}
	s.outbox.log(team.EventMember, d.Member, "%s was denied %s (%s), since nobody is there to ask%s", d.Member, d.Tool, d.Request, remedy)
}
