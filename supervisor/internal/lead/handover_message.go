package lead

import (
	"cmp"
	"context"
	"slices"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/prose"
	"ciurma/internal/team"
	"ciurma/internal/worktree"
	"ciurma/supervisor/internal/drivers"
	"ciurma/tasks"
)

// firstMessage writes the first message of a hand-over from the member's records, and so
// needs nothing of the old agent's model. What cannot be read of them is left out.
func (s *supervisor) firstMessage(ctx context.Context, a team.Actor, m team.Member, note string) (team.Letter, error) {
	list, err := s.Team.Tasks()
	if err != nil {
		return team.Letter{}, err
	}
	h := prose.Handover{Note: note, Events: s.pastOf(ctx, m), Shared: m.Tree == nil}
	var done []team.Task
	for _, t := range list.Tasks {
		switch own := t.Owner == m.Name; {
		case !own && m.Name != team.Lead:
		case t.Status == tasks.Completed:
			done = append(done, t)
		case !own:
			h.Others = append(h.Others, t)
		case t.Status == tasks.InProgress:
			h.Own = slices.Insert(h.Own, 0, t)
		default:
			h.Own = append(h.Own, t)
		}
	}
	h.Others = append(h.Others, done...)
	if len(h.Own) > 0 {
		h.Results = a.ResultsFor(ctx, m.Name, h.Own[0])
	}
	if h.Shared {
		h.Files, err = worktree.Uncommitted(ctx, m.Dir)
	} else {
		h.Files, err = m.Tree.Touched(ctx)
	}
	diag.Ignore("list the changed files", err) // the folder need not be in a repository
	if ctx.Err() != nil {
		return team.Letter{}, context.Cause(ctx)
	}
	return a.HandoverLetter(ctx, m, h.String(), slices.Concat(h.Own, h.Others))
}

// pastOf returns what a member was told, said and called, in order. Its mail comes from
// the history, which has only what was let through to it.
func (s *supervisor) pastOf(ctx context.Context, m team.Member) []team.Event {
	events, err := drivers.ReadRecord(ctx, s.Team, m.Name, s.folderOf(m).agentEnv)
	if err != nil {
		diag.Fallback("what the runner saw of "+m.Name, "its agent's record cannot be read")
		events = s.seenByRunner(m)
	}
	events = slices.DeleteFunc(events, func(e team.Event) bool { return e.Kind == team.EventMessage })
	diag.Ignore("read the history", s.Team.Events(s.Team.History(), "", func(e team.Event) {
		if e.Kind == team.EventMessage && e.To == m.Name && e.From != team.System && !e.Time.Before(m.JoinedAt) {
			events = append(events, e)
		}
	}))
	slices.SortStableFunc(events, func(a, b team.Event) int { return a.Time.Compare(b.Time) })
	return events
}

// seenByRunner stands in for the record of a member's agent.
func (s *supervisor) seenByRunner(m team.Member) []team.Event {
	activity, _ := s.Team.Activity(m.Name) // if it is damaged, the mail and the tasks remain
	prompt := team.Event{Kind: team.EventPrompt, From: team.User, Time: time.Now(), Text: activity.FirstPrompt}
	if m.Name == team.Lead {
		prompt.Time, prompt.Text = m.JoinedAt, cmp.Or(s.Prompt, s.Meta.Prompt, prompt.Text)
	}
	events := []team.Event{prompt, {Kind: team.EventAnswer, Text: activity.Recent.Answer}}
	for _, call := range activity.Recent.Calls {
		events = append(events, team.Event{Kind: team.EventCall, Text: call.String(), Reason: string(call.Outcome)})
	}
	return events
}
