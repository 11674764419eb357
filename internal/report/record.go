package report

import (
	"context"

	"ciurma/internal/diag"
	"ciurma/internal/team"
)

// A RecordFunc reads a member's conversations as its agent has stored them.
type RecordFunc func(ctx context.Context, t team.Team, name string) ([]team.Event, error)

// addRecord takes the lead's answer and first prompt from its agent's own record
// where they were not kept, as by the first release.
func (r *Report) addRecord(ctx context.Context, v team.View, read RecordFunc) {
	lead, a := r.lead(), v.Member(team.Lead).Activity
	lacksAnswer := lead.Answer == "" && !a.InTurn && !a.Interrupted && a.Failures == 0 // or else its last words are no answer
	if read == nil || lead.record.Kind != team.Model || a.Turn == 0 || !lacksAnswer && r.Prompt != "" {
		return
	}
	events, err := read(ctx, v.Team, team.Lead)
	diag.Ignore("read the lead's record", err)
	for _, e := range events {
		switch {
		case e.Time.Before(r.StartedAt): // of a conversation that the lead continued
		case e.Kind == team.EventPrompt && r.Prompt == "":
			r.Prompt = e.Text
		case e.Kind == team.EventAnswer && lacksAnswer:
			lead.Answer = e.Text
		}
	}
}
