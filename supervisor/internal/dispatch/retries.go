package dispatch

import (
	"slices"
	"time"

	"ciurma/internal/team"
)

// The wait before a retry doubles from firstRetry up to slowestRetry.
const (
	firstRetry   = 15 * time.Second
	slowestRetry = 15 * time.Minute
)

// An outage is a time during which some members' turns fail. One member at a
// time tries again, so that a usage limit is not met with a storm.
type outage struct {
	tries  int
	due    time.Time
	prober string // the member that tried last
}

func (p *pass) retry() {
	ailing := slices.DeleteFunc(slices.Clone(p.Members), func(m team.Presence) bool { return !m.State.Alive() || m.Activity.Failures == 0 })
	failed := slices.DeleteFunc(slices.Clone(ailing), func(m team.Presence) bool { return m.State != team.Failed || retrying(m) })
	prober := p.Member(p.outage.prober)
	switch {
	case len(ailing) == 0:
		p.outage = outage{}
		return
	case prober.State.Alive() && (prober.Activity.Failures == 0 || prober.Activity.Answering):
		// It got through, so the rest may. If they fail still, the waits go on growing.
		p.outage.prober = ""
		for _, m := range failed {
			p.tryAgain(m.Name)
		}
		p.outage.due = p.now.Add(p.outage.wait())
	case p.outage.due.IsZero():
		p.outage.due = p.now.Add(p.outage.wait())
	case len(failed) == 0:
		return
	case !p.now.Before(p.outage.due):
		p.outage.prober = failed[p.outage.tries%len(failed)].Name // in turn, lest one that can never succeed hold up the rest
		p.tryAgain(p.outage.prober)
		p.outage.tries++
		p.outage.due = p.now.Add(p.outage.wait())
	}
	p.lookAgain(p.outage.due)
}

func (o outage) wait() time.Duration { return min(firstRetry<<min(o.tries, 10), slowestRetry) }

func retrying(m team.Presence) bool {
	return slices.ContainsFunc(m.Mail, func(mail team.Mail) bool { return mail.Marks.Retries })
}

func (p *pass) tryAgain(name string) {
	p.send(name, team.Letter{
		Text:  "Your last turn ended in an API error. Try again from where you were.",
		Marks: team.Marks{Retries: true, Topic: team.TopicGoOn},
	})
}
