// Package report tells what a team was asked and what came of it, from its
// files, whether it is running or has ended.
package report

import (
	"cmp"
	"context"
	"slices"
	"time"

	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// A Report is a team's work as data. None of its lists is nil, unless JSON leaves it out.
type Report struct {
	Team    string          `json:"team"`
	Outcome team.RunOutcome `json:"outcome"`          // of a team that is still running, as it stands
	Reason  string          `json:"reason,omitempty"` // for any outcome but done
	State   team.Condition  `json:"state"`

	Prompt       string   `json:"prompt"`
	LaterPrompts []string `json:"laterPrompts,omitempty"` // those that resumes added
	Answer       string   `json:"answer"`                 // the lead's

	Members []Member           `json:"members"` // as they joined, and so the lead first
	Tasks   []team.Task        `json:"tasks"`
	Results []team.ShownResult `json:"results"`
	Denied  []team.Denial      `json:"denied"`

	Branch    string      `json:"branch,omitempty"` // that the team's folder was on
	Tokens    team.Tokens `json:"tokens"`
	StartedAt time.Time   `json:"startedAt"`
	EndedAt   time.Time   `json:"endedAt,omitzero"`
	Seconds   float64     `json:"seconds"` // see team.View.RunTime

	Problems []string `json:"problems,omitempty"` // what could not be read

	excerpt string // of Prompt, or of the user's part in it
}

// For returns the report of the reader's team, with only those words of others that may reach the reader.
// If record is not nil, it makes up for what the first release did not keep.
func For(ctx context.Context, reader team.Actor, record RecordFunc) (Report, error) {
	t := reader.Team
	v, err := t.View()
	if err != nil {
		return Report{}, err
	}
	list, err := t.Tasks()
	if err != nil {
		return Report{}, err
	}
	verdict, lead := v.Verdict(list), v.Member(team.Lead)
	r := Report{
		Team: t.Name, Outcome: verdict.Outcome, Reason: verdict.Reason, State: v.Condition,
		Tasks: list.Tasks, Results: []team.ShownResult{}, Denied: v.Denials(), Branch: v.Meta.Branch, Tokens: v.Tokens(),
		StartedAt: cmp.Or(lead.JoinedAt, v.Meta.StartedAt), EndedAt: v.Meta.EndedAt, Seconds: v.RunTime().Round(time.Millisecond).Seconds(),
		Problems: v.Problems, excerpt: v.Meta.Prompt,
	}
	if prompts := t.Prompts(); len(prompts) > 0 && !v.Meta.External {
		r.Prompt, r.LaterPrompts = prompts[0], prompts[1:]
	}
	r.Members, err = members(ctx, v)
	r.addRecord(ctx, v, record)
	r.noteProblems(append(list.Damaged, err)...)
	for _, task := range list.Tasks {
		if result := reader.ResultOf(ctx, task); result != (team.ShownResult{}) {
			r.Results = append(r.Results, result)
		}
	}
	if !reader.Person {
		r.withhold(ctx, reader)
	}
	r.Answer = r.lead().Answer
	return r, context.Cause(ctx)
}

func (r *Report) noteProblems(errs ...error) {
	for _, err := range errs {
		if err != nil {
			r.Problems = append(r.Problems, err.Error())
		}
	}
}

// lead returns the lead's part, or an empty one if its record is lost.
func (r *Report) lead() *Member {
	if i := slices.IndexFunc(r.Members, func(m Member) bool { return m.Name == team.Lead }); i >= 0 {
		return &r.Members[i]
	}
	return &Member{}
}

// withhold takes out the words of each member that could not reach the reader as a message.
func (r *Report) withhold(ctx context.Context, reader team.Actor) {
	for i := range r.Members {
		m := &r.Members[i]
		words := append([]string{m.Answer}, m.Told...)
		for _, d := range r.Denied {
			if d.Member == m.Name {
				words = append(words, d.Request)
			}
		}
		if err := reader.MayOverhear(ctx, m.record, plain.Lines(words...)); err != nil {
			m.Answer, m.Told, m.Withheld = "", nil, err.Error()
			r.Denied = slices.DeleteFunc(r.Denied, func(d team.Denial) bool { return d.Member == m.Name })
		}
	}
}
