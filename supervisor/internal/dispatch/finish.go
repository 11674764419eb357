package dispatch

import (
	"cmp"
	"slices"
	"time"

	"ciurma/internal/team"
)

// How long a team in which nobody is at work is waited for, by what may yet set it going.
const (
	stepPatience    = 15 * time.Second // a claim, a review, or the turn after a background job
	jobPatience     = time.Minute      // the end of a background job, which may be a server that has none
	taskJobPatience = 10 * time.Minute // the end of one whose owner has a task in progress
)

// A rest is a time in which nobody has been at work.
type rest struct {
	since time.Time
	turns int // the members' in all, since one may begin and end between two looks
	tasks team.Progress

	jobs     int  // how many members have background jobs
	jobEnded bool // true if it began with the end of one, which wakes its owner a little later
}

// Finish adds to the latest plan the verdict on a team that runs with nobody there,
// once it can go no further. The plans of the members in review wait for the lead.
func (d *Dispatcher) Finish(plan Plan, v team.View, list team.TaskList, inReview []string, now time.Time) Plan {
	p := &pass{Dispatcher: d, View: v, list: list, now: now, plan: plan}
	switch {
	case plan.Pause != "":
		return Plan{Verdict: team.Verdict{Outcome: team.RunCapped, Reason: plan.Pause}}
	case v.Meta.Paused != "":
		return Plan{Verdict: team.RunFailedf("the team was paused (%s), and nobody is there to continue it", v.Meta.Paused)}
	case !p.atRest(inReview):
		return plan
	}
	due := d.rest.since.Add(p.patience(inReview))
	if quiet := d.quietAt.Add(quietFor); quiet.After(due) { // which may bring a reminder
		due = quiet
	}
	if now.Before(due) {
		p.lookAgain(due)
		return p.plan
	}
	d.rest = rest{}
	if p.plan.Unreviewed = len(inReview) > 0; !p.plan.Unreviewed {
		p.plan.Verdict = p.verdict()
	}
	return p.plan
}

// atRest reports whether nobody is at work, and keeps track of since when.
func (p *pass) atRest(inReview []string) bool {
	busy := func(m team.Presence) bool { return !slices.Contains(inReview, m.Name) && p.atWork(m) }
	if len(p.plan.Letters)+len(p.plan.Revive) > 0 || slices.ContainsFunc(p.Members, busy) {
		p.rest = rest{}
		return false
	}
	next := rest{since: p.now, tasks: p.list.Progress()}
	for _, m := range p.Members {
		next.turns += m.Activity.Turn
		if m.Activity.HasJobs {
			next.jobs++
		}
	}
	next.jobEnded = next.jobs < p.rest.jobs && next.turns == p.rest.turns
	if p.rest.since.IsZero() || next.turns != p.rest.turns || next.tasks != p.rest.tasks || next.jobEnded {
		p.rest = next
	}
	return true
}

// atWork reports whether a member is doing something that will end, or is sure to.
func (p *pass) atWork(m team.Presence) bool {
	switch {
	case m.Phase == team.PhaseRecovering || m.State == team.Starting || m.State == team.Stopping:
		return true
	case m.State == team.Failed: // its agent has retried already, so a teammate gets one more try
		return m.Name != team.Lead && p.outage.tries == 0
	case m.Kind == team.Command:
		return m.State.Alive() && (m.Name == team.Lead && m.IsScript() || p.list.Current(m.Name) != "" || p.onlyCommands())
	}
	return m.State.Busy()
}

// onlyCommands reports whether the team has no lead, no task and no member but commands,
// which are then its work. Otherwise one with no task may be a server for the others.
func (p *pass) onlyCommands() bool {
	return len(p.list.Tasks) == 0 && !p.Member(team.Lead).IsScript() &&
		!slices.ContainsFunc(p.Members, func(m team.Presence) bool { return m.Kind != team.Command })
}

func (p *pass) patience(inReview []string) time.Duration {
	longest := quietFor
	for _, m := range p.Members {
		switch {
		case slices.Contains(inReview, m.Name):
			longest = max(longest, stepPatience)
		case m.Activity.HasJobs && m.State == team.Idle && p.list.Current(m.Name) != "":
			longest = max(longest, taskJobPatience)
		case owesTurn(m):
			longest = max(longest, team.TurnPatience)
		case m.Activity.HasJobs && m.State == team.Idle:
			longest = max(longest, jobPatience)
		case p.mayPull(m), p.rest.jobEnded:
			longest = max(longest, stepPatience)
		}
	}
	return longest
}

// owesTurn reports whether a model has been given something that it has yet to begin.
func owesTurn(m team.Presence) bool {
	if m.State == team.Failed {
		return retrying(m)
	}
	return m.Kind == team.Model && m.State == team.Idle && (!m.Free() || m.Activity.PromptDue || m.Activity.CutOff)
}

// mayPull reports whether a teammate that fetches its own work has some to fetch.
func (p *pass) mayPull(m team.Presence) bool {
	if m.Kind == team.Model || m.Name == team.Lead || !m.State.Alive() {
		return false
	}
	return m.Kind == team.Command && len(m.Mail) > 0 || p.list.HasWorkFor(m.Member)
}

func (p *pass) verdict() team.Verdict {
	if i := slices.IndexFunc(p.Members, owesTurn); i >= 0 {
		m := p.Members[i]
		return team.RunFailedf("%s did not begin the turn that it was given: %s", m.Name, cmp.Or(m.Reason, "'ciurma log "+m.Name+"' shows its screen"))
	}
	return p.Verdict(p.list)
}
