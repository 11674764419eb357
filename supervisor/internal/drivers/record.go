package drivers

import (
	"context"
	"errors"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// ReadRecord returns a member's conversations as its agent has stored them, or says why it cannot.
func ReadRecord(ctx context.Context, t team.Team, name string, env []string) ([]team.Event, error) {
	m, err := t.Member(name)
	if err != nil {
		return nil, err
	}
	driver, err := Named(m.Agent)
	if err != nil {
		return nil, err
	}
	activity, err := t.Activity(m.Name)
	if err != nil {
		return nil, err
	}
	reader, keepsOne := driver.(agent.RecordReader)
	conversations := activity.Conversations()
	if !keepsOne || len(conversations) == 0 {
		return nil, errors.New("no conversation is known")
	}
	record := agent.Record{Spec: agent.Spec{Member: m, Env: env}}
	if err := reader.ReadRecord(ctx, &record, conversations); err != nil {
		return nil, err
	}
	if events := record.Events(); len(events) > 0 {
		return events, nil
	}
	return nil, errors.New("the record is gone, or has no turn yet")
}
