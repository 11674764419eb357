// Package dispatch keeps a team's work moving at no cost in model calls of its
// own. It looks at the team and decides what ciurma should say to whom: offers
// of tasks, reminders, retries, and word that a token cap is near.
//
// It touches no file and reads no clock, so every rule is tested as a table.
package dispatch

import (
	"fmt"
	"slices"
	"time"

	"ciurma/internal/team"
)

// A Dispatcher remembers what has been said, so that it is said once. The zero
// value is ready for use.
type Dispatcher struct {
	sent    map[string]bool
	offers  map[string]string // the member that is thinking about each task
	quietAt time.Time         // since when the team has been quiet
	outage  outage
	rest    rest
}

// A Plan is what to do now.
type Plan struct {
	Letters []Letter
	Revive  []string      // members with mail that brings them back
	Pause   string        // why the team must pause, if it must
	Again   time.Duration // when to look again even if nothing changes; 0 is never

	// These come from Finish.
	Verdict    team.Verdict // why the run must end, if it must
	Unreviewed bool         // true if the lead is not going to review the plans that wait
}

// A Letter is a message from ciurma.
type Letter struct {
	To string
	team.Letter
}

// A pass is one look at the team.
type pass struct {
	*Dispatcher
	team.View
	list team.TaskList
	now  time.Time
	plan Plan
}

// Plan decides what the team needs. The caller carries it out before it calls again.
func (d *Dispatcher) Plan(v team.View, list team.TaskList, now time.Time) Plan {
	if d.sent == nil {
		d.sent, d.offers = map[string]bool{}, map[string]string{}
	}
	p := &pass{Dispatcher: d, View: v, list: list, now: now}
	if v.Meta.Paused != "" || p.overCap() {
		d.quietAt = time.Time{}
		return p.plan
	}
	p.revive()
	p.retry()
	p.offer()
	p.reportUnspawned()
	p.whenQuiet()
	return p.plan
}

// firstTime reports whether this is the first time that it is called with these words.
func (p *pass) firstTime(about ...any) bool {
	key := fmt.Sprintln(about...)
	fresh := !p.sent[key]
	p.sent[key] = true
	return fresh
}

func (p *pass) send(to string, letter team.Letter) {
	p.plan.Letters = append(p.plan.Letters, Letter{to, letter})
}

func (p *pass) hasLetter(name string) bool {
	return slices.ContainsFunc(p.plan.Letters, func(l Letter) bool { return l.To == name })
}

func (p *pass) lookAgain(at time.Time) {
	if wait := at.Sub(p.now); p.plan.Again == 0 || wait < p.plan.Again {
		p.plan.Again = wait
	}
}

func (p *pass) revive() {
	for _, m := range p.Members {
		if !m.Phase.Down() || m.Kind != team.Model {
			continue
		}
		due := false
		for _, mail := range m.Mail {
			if mail.Marks.Revives && p.firstTime("revive", m.Name, mail.ID) {
				due = true // and the rest are marked as seen too
			}
		}
		if due {
			p.plan.Revive = append(p.plan.Revive, m.Name)
		}
	}
}

// overCap warns the lead at 80% of the token cap, and pauses the team at all of it.
func (p *pass) overCap() bool {
	limit, spent := p.Meta.MaxTokens, p.Tokens().Spent()
	p.plan.Pause = p.OverCap()
	if p.plan.Pause == "" && limit > 0 && spent*5 >= limit*4 && p.firstTime("cap", limit) {
		p.send(team.Lead, team.Letter{Text: fmt.Sprintf(
			"The team has used %d of its %d tokens (80%% or more). At the cap it is paused: bring the work to a point where it can stop.", spent, limit)})
	}
	return p.plan.Pause != ""
}
