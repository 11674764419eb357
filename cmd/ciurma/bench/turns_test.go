//go:build bench && linux

package bench_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit/model"
)

var trio = []string{"alice", "bob", "carol"}

const (
	commission = "Have three teammates do the job."
	summary    = "The job is done."
)

func brief(name string) string   { return "Your part, " + name + ", is to look at the folder." }
func finding(name string) string { return "The part of " + name + " has no fault." }

func reviewCost(t *testing.T) []row {
	const job = "a review by three"
	ours, theirs, asTold := newHosted(t).review(noDuties), newBuiltIn(t).review(noDuties), newBuiltIn(t).review(builtInDuties)
	rows := costRows(job, "built-in", ours, theirs, atMost(13), atMost(1), atMostTimes(0.4))
	return append(rows, costRows(job, "built-in, as its prompts ask", ours, asTold, atMost(13), atMost(1), atMostTimes(0.4))...)
}

func chainCost(t *testing.T) []row {
	ours, theirs := newHosted(t).chain(), newBuiltIn(t, "CLAUDE_CODE_ENABLE_TODO_TOOLS").chain()
	return costRows("a chain of three tasks", "built-in", ours, theirs, atMostTimes(1), atMostTimes(1), atMostTimes(1))
}

func costRows(job, reference string, ours, theirs cost, requests, wakeUps, bytes target) []row {
	return []row{
		{job + ": model requests", "", series{ours.requests}, reference, series{theirs.requests}, requests},
		{job + ": wake-ups of the lead", "", series{ours.wakeUps}, reference, series{theirs.wakeUps}, wakeUps},
		{job + ": sent to the model", "KiB", series{ours.bytes / 1024}, reference, series{theirs.bytes / 1024}, bytes},
	}
}

func noDuties(string) []model.Step { return nil }

// builtInDuties are the calls that Claude Code's prompts ask of a member, though its team would work without them.
func builtInDuties(member string) []model.Step {
	load := model.Tool("ToolSearch", model.Args{"query": "select:SendMessage"})
	if member == team.Lead {
		return []model.Step{load}
	}
	return []model.Step{load, model.Tool("SendMessage", model.Args{"to": team.Lead, "message": finding(member), "summary": "my findings"})}
}

// review has each teammate make one tool call, do its duties, and answer.
func (s side) review(duties func(member string) []model.Step) cost {
	p := newPlay()
	for _, name := range trio {
		p.add(team.Lead, beat{step: s.spawn(name, brief(name))})
		p.add(name, p.work(name))
		p.add(name, calls(duties(name)...)...)
		p.add(name, beat{step: model.Say(finding(name)), ends: true})
	}
	p.add(team.Lead, calls(duties(team.Lead)...)...)
	return s.perform(p)
}

// chain gives each teammate a task that comes after the one before.
func (s side) chain() cost {
	p := newPlay()
	p.add(team.Lead, calls(s.planChain()...)...)
	for i, name := range trio {
		task := fmt.Sprint(i + 1)
		p.add(team.Lead, beat{step: s.spawnFor(task, name, brief(name))})
		claim := beat{step: s.claim(task)}
		if i > 0 {
			claim.after = []string{s.goAhead(task, finding(trio[i-1]))}
		}
		p.add(name, claim, p.work(name))
		p.add(name, calls(s.complete(task, finding(name), trio[i+1:])...)...)
		p.add(name, beat{step: model.Say(finding(name)), ends: true})
	}
	return s.perform(p)
}

// perform has the lead wait for every answer, shut the team down and sum up, and returns what all of it cost.
func (s side) perform(p *play) cost {
	ending := append(calls(s.shutDownAll()...), beat{step: model.Say(summary), ends: true})
	for _, name := range trio {
		ending[0].after = append(ending[0].after, finding(name))
	}
	p.add(team.Lead, ending...)
	p.agree = s.agree
	s.model.Improvise(p.reply)
	s.prompt(commission)
	for _, name := range trio {
		s.Await(name+" to be at work", func() bool { return p.hasReached(name) })
		s.awaitLull(p)
		p.gates[name].Open()
	}
	s.Await("the job to be done", func() bool { return p.isOver() && len(s.Panes()) == 1 })
	s.awaitLull(p)
	require.Empty(s.t, p.strays, "requests of nobody's")
	return p.spent()
}

// awaitLull returns once the lead has taken what it is going to, no request has come of that, and all is quiet.
func (s side) awaitLull(p *play) {
	for before := (cost{}); before != p.spent(); s.settle() {
		before = p.spent()
		s.settle()
		s.Await("the lead to take its mail", func() bool { return !s.leadIsDue() })
	}
}

type cost struct{ requests, wakeUps, bytes float64 }

// A beat is one reply, which the model gives once its conversation has the texts that it comes after.
type beat struct {
	after []string
	gate  *model.Gate
	step  model.Step
	ends  bool // it ends the turn
}

func calls(steps ...model.Step) (beats []beat) {
	for _, step := range steps {
		beats = append(beats, beat{step: step})
	}
	return beats
}

// A play is one model for both kinds of team. It knows each member by its prompt, gives it its
// next beat or else ends its turn, and agrees to shut down. So it makes no mistake and never polls.
type play struct {
	gates map[string]*model.Gate // hold the teammates at their work, so that they finish in turn
	agree func(news string) model.Step

	mu       sync.Mutex
	parts    map[string][]beat // what is left of each member's
	leadIdle bool
	cost     cost
	strays   []string
}

func newPlay() *play { return &play{gates: map[string]*model.Gate{}, parts: map[string][]beat{}} }

func (p *play) add(member string, beats ...beat) { p.parts[member] = append(p.parts[member], beats...) }

func (p *play) work(name string) beat {
	p.gates[name] = model.NewGate()
	return beat{gate: p.gates[name], step: model.Shell("sleep 0")}
}

func (p *play) reply(r model.Request) []model.Step {
	p.mu.Lock()
	defer p.mu.Unlock()
	member := p.memberOf(r)
	next := p.next(member, r)
	p.cost.requests++
	p.cost.bytes += float64(len(r.Body))
	if member == team.Lead {
		if p.leadIdle {
			p.cost.wakeUps++
		}
		p.leadIdle = next.ends
	}
	if next.gate != nil {
		return []model.Step{next.gate, next.step}
	}
	return []model.Step{next.step}
}

func (p *play) memberOf(r model.Request) string {
	if strings.Contains(r.All, commission) {
		return team.Lead
	}
	if i := slices.IndexFunc(trio, func(name string) bool { return strings.Contains(r.All, brief(name)) }); i >= 0 {
		return trio[i]
	}
	p.strays = append(p.strays, r.New)
	return ""
}

func (p *play) next(member string, r model.Request) beat {
	if step := p.agree(r.New); step != nil && member != team.Lead {
		return beat{step: step}
	}
	left := p.parts[member]
	if len(left) == 0 || slices.ContainsFunc(left[0].after, func(text string) bool { return !strings.Contains(r.All, text) }) {
		return beat{step: model.Say("Waiting."), ends: true}
	}
	p.parts[member] = left[1:]
	return left[0]
}

// hasReached reports whether a teammate has come to its work.
func (p *play) hasReached(name string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !slices.ContainsFunc(p.parts[name], func(b beat) bool { return b.gate != nil })
}

func (p *play) isOver() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.parts[team.Lead]) == 0
}

func (p *play) spent() cost {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.cost
}
