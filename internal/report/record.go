package report

import (
	"context"
	"slices"

	"ciurma/internal/diag"
	"ciurma/internal/team"
)

// A RecordFunc reads a member's conversations as its agent has stored them.
type RecordFunc func(ctx context.Context, t team.Team, name string) ([]team.Event, error)

// addRecord takes the lead's answer and first prompt from its agent's own record
// where they were not kept, as by the first release.
func (r *Report) addRecord(ctx context.Context, v team.View, read RecordFunc) {
	lead, activity := r.lead(), v.Member(team.Lead).Activity
	firstTurn := activity.InTurn && activity.Turn == 1
	if read == nil || lead.record.Kind != team.Model || activity.Turn == 0 || firstTurn || lead.Answer != "" && r.Prompt != "" {
		return
	}
	events, err := read(ctx, v.Team, team.Lead)
	diag.Ignore("read the lead's record", err)
	events = slices.DeleteFunc(events, func(e team.Event) bool { return e.Time.Before(r.StartedAt) }) // the lead may have continued a conversation
	if i := slices.IndexFunc(events, func(e team.Event) bool { return e.Kind == team.EventPrompt }); i >= 0 && r.Prompt == "" {
		r.Prompt = events[i].Text
	}
	for _, e := range slices.Backward(events) {
		if e.Kind == team.EventAnswer && lead.Answer == "" {
			lead.Answer = e.Text
		}
	}
}
