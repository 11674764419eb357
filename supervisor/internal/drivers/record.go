package drivers

import (
	"cmp"
	"context"
	"errors"
	"time"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// ReadRecord returns a member's conversations as its agent has stored them, or says why it cannot.
func ReadRecord(ctx context.Context, t team.Team, name string, env []string) ([]team.Event, error) {
	m, err := t.Member(name)
	if err != nil {
		return nil, err
	}
	activity, err := t.Activity(m.Name)
	if err != nil {
		return nil, err
	}
	conversations := activity.Following(m).Conversations()
	if len(conversations) == 0 {
		return nil, errors.New("no conversation is known")
	}
	record := agent.Record{Spec: agent.Spec{Member: m, Env: env}}
	var unread error
	for len(conversations) > 0 {
		n := 1
		for n < len(conversations) && conversations[n].Agent == conversations[0].Agent {
			n++
		}
		unread = errors.Join(unread, readInto(ctx, &record, cmp.Or(conversations[0].Agent, m.Agent), conversations[:n]))
		conversations = conversations[n:]
	}
	if len(record.Events()) == 0 || ctx.Err() != nil {
		return nil, cmp.Or(context.Cause(ctx), unread, errors.New("the record is gone, or has no turn yet"))
	}
	if unread != nil {
		record.Failure(time.Time{}, "a part of the record cannot be read: "+unread.Error())
	}
	return record.Events(), nil
}

// readInto adds conversations that were all with one agent. A member that was handed over may have had several.
func readInto(ctx context.Context, record *agent.Record, name string, conversations []team.Conversation) error {
	driver, err := Named(name)
	if reader, keepsOne := driver.(agent.RecordReader); keepsOne {
		return reader.ReadRecord(ctx, record, conversations)
	}
	return err
}
