package dispatch

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// quietFor is how long a team must stay quiet before that is believed.
const quietFor = time.Second

// whenQuiet keeps a team from stalling with nobody about to act. It reminds
// each teammate of its open task once, and after that it tells the lead.
func (p *pass) whenQuiet() {
	if len(p.plan.Letters) > 0 || slices.ContainsFunc(p.Members, active) {
		p.quietAt = time.Time{}
		return
	}
	if p.quietAt.IsZero() {
		p.quietAt = p.now
	}
	if due := p.quietAt.Add(quietFor); p.now.Before(due) {
		p.lookAgain(due)
		return
	}
	p.remind()
	if len(p.plan.Letters) == 0 {
		p.tellLead()
	}
	if len(p.plan.Letters) > 0 {
		p.quietAt = time.Time{}
	}
}

// active reports whether a member is doing something, or is about to. Nothing is
// known of what a command member does, so it never counts.
func active(m team.Presence) bool {
	if m.Kind != team.Model && m.Kind != team.Worker {
		return false
	}
	return m.Phase == team.PhaseRecovering || m.State.Alive() && m.State != team.Failed && !m.Free()
}

// idleOwners returns the open tasks of model-driven teammates who are idle,
// unless someone stopped them on purpose.
func (p *pass) idleOwners() []team.Task {
	return p.list.Where(func(t team.Task) bool {
		owner := p.Member(t.Owner)
		return t.Open() && owner.Kind == team.Model && owner.Name != team.Lead && owner.State == team.Idle && !owner.Activity.Interrupted
	})
}

func (p *pass) remind() {
	for _, task := range p.idleOwners() {
		if p.firstTime("remind", task.ID, task.Notes.Releases, p.Member(task.Owner).Spawn) {
			p.send(task.Owner, task.Letter("The team has gone quiet, and your task %s is still open",
				"Finish it and mark it completed, or say in your answer what it waits for."))
		}
	}
}

func (p *pass) tellLead() {
	var news []string
	for _, task := range p.idleOwners() {
		if p.firstTime("stalled", task.ID, task.Notes.Releases, p.Member(task.Owner).Spawn) {
			news = append(news, fmt.Sprintf("%s is idle with task %s still open, after a reminder: %s", task.Owner, task.ID, plain.Short(task.Subject, 200)))
		}
	}
	var untaken []string
	if slices.ContainsFunc(p.Members, func(m team.Presence) bool { return m.Kind == team.Model && m.Name != team.Lead && m.State == team.Idle }) {
		for _, task := range p.list.Where(p.offerable) {
			if p.firstTime("untaken", task.ID, task.Notes.Releases) {
				untaken = append(untaken, task.ID)
			}
		}
	}
	if len(untaken) > 0 {
		news = append(news, "No teammate took these ready tasks, so assign them: "+plain.Short(strings.Join(untaken, ", "), 500))
	}
	if p.noticesWait() || len(news) > 0 {
		headline := "The team has gone quiet."
		if progress := p.list.Progress(); progress.Total > 0 {
			headline = fmt.Sprintf("The team has gone quiet, with %s.", progress)
		}
		p.send(team.Lead, team.Letter{Text: strings.Join(append([]string{headline}, news...), "\n")})
	}
}

// noticesWait reports whether idle notices have been waiting for the lead's next turn.
// That a teammate waits for a blocker is no news, unless the lead has a task to do.
func (p *pass) noticesWait() (waiting bool) {
	lead := p.Member(team.Lead)
	if lead.Kind != team.Model || lead.State != team.Idle {
		return false
	}
	leadsMove := slices.ContainsFunc(p.list.Tasks, func(t team.Task) bool { return t.Owner == team.Lead && t.Open() })
	for _, m := range lead.Mail {
		if m.Marks.Waits && !leadsMove {
			continue
		}
		news := m.Marks.Topic == team.TopicCrash || m.Marks.Topic == team.TopicIdle && !p.Member(m.From).Activity.Interrupted
		waiting = news && p.firstTime("notice", m.ID) || waiting
	}
	return waiting
}
