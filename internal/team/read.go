package team

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// ReadOptions say how Read goes about it.
type ReadOptions struct {
	Wait bool // until there is a message
	Peek bool // leave the messages where they are
}

// Read shows the actor its undelivered messages, and then acknowledges them.
// Only a command member reads its own inbox; for any other, Read only peeks,
// and reports so.
func (a Actor) Read(ctx context.Context, opts ReadOptions, show func([]Mail) error) (peeked bool, err error) {
	if !a.isMember() {
		return false, UsageError("you have no inbox of your own: read a member's with --as NAME")
	}
	m, err := a.Team.Member(a.Name)
	if err != nil {
		return false, err
	}
	peeked = opts.Peek || m.Kind != Command || m.Phase.Down()
	var rung <-chan struct{}
	for {
		mail, err := a.readable(ctx, peeked)
		switch {
		case err != nil:
			return peeked, err
		case len(mail) > 0 || !opts.Wait:
			if err := show(mail); err != nil || peeked || len(mail) == 0 {
				return peeked, err
			}
			return false, a.Delivered(ctx, IDs(mail))
		case rung == nil && peeked:
			rung = a.Team.Watch(ctx)
		case rung == nil:
			rung = a.Team.watchMember(ctx, a.Name)
		default:
			if err := await(ctx, rung); err != nil {
				return peeked, err
			}
		}
	}
}

func (a Actor) readable(ctx context.Context, peek bool) ([]Mail, error) {
	if peek {
		if _, err := a.Team.liveMeta(); err != nil {
			return nil, err
		}
		return a.Team.Mail(a.Name)
	}
	s, err := a.load()
	if err != nil || s.Paused != "" {
		return nil, err
	}
	return a.Collect(ctx)
}

// AwaitDelivery returns once the recipient has taken the message, and fails if
// it no longer can. The history must have been opened before the send.
func (t Team) AwaitDelivery(ctx context.Context, since History, r Receipt) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rung := t.Watch(ctx)
	for {
		// The history is read last: a message enters it before it leaves the inbox.
		meta, gone := t.liveMeta()
		m, unknown := t.member(meta, r.To)
		mail, err := t.Mail(r.To)
		i := slices.IndexFunc(mail, func(m Mail) bool { return m.ID == r.ID })
		activity, _ := t.Activity(r.To) // if it is damaged, the history has to tell
		var fate Event
		err = errors.Join(err, since.Read(func(e Event) {
			if e.ID == r.ID && e.To == r.To {
				fate = e
			}
		}))
		switch {
		case fate.Kind == EventMessage || err == nil && unknown == nil && m.Kind == Guest && i < 0:
			return nil
		case i >= 0 && slices.Contains(activity.Unsaved, r.ID):
			return nil // the model has it, and its agent may never store it
		case fate.Kind == EventUndelivered:
			return fmt.Errorf("the message never reached %s: %s", r.To, fate.Reason)
		case gone != nil:
			return fmt.Errorf("the team ended before %s took the message, which is kept for 'ciurma resume'", r.To)
		case err != nil || unknown != nil:
			return errors.Join(err, unknown)
		case m.Phase.Down() && i >= 0 && !mail[i].mayYetRevive(m):
			return fmt.Errorf("%s has %s (%s) without taking the message, which stays in its inbox", r.To, m.Phase, m.Reason)
		}
		if err := await(ctx, rung); err != nil {
			return fmt.Errorf("the message is sent, but %s has not taken it yet: %w", r.To, err)
		}
	}
}

// mayYetRevive reports whether the message has not had its try at bringing the member back.
func (mail Mail) mayYetRevive(m Member) bool {
	sent, err := time.Parse(time.RFC3339, mail.Timestamp)
	return mail.Marks.Revives && err == nil && !m.Since.Truncate(time.Millisecond).After(sent)
}

func await[T any](ctx context.Context, rung <-chan T) error {
	select {
	case <-rung:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
