// Package approvals is the team's one queue of requests that wait for the user.
//
// The first answer stands, and a request leaves the queue when its asker stops
// waiting. Who may answer is for the caller to check.
package approvals

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/google/uuid"

	"ciurma/internal/effect"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// An Entry is a request in the queue.
type Entry struct {
	ID     string
	Member string
	agent.Request

	queued bool
	answer chan agent.Decision
}

// A Queue is safe for concurrent use. Set its fields before that.
type Queue struct {
	Added   func(Entry) // called when a request starts to wait
	Removed func()      // called when one has left

	// Allows says what allows a request without asking, or "". It must not call the queue.
	Allows func(Entry) (grounds string)
	// Granted is called for each request that is allowed without being asked.
	Granted func(e Entry, grounds string)
	// Waits, if set, says whether anyone could answer a request. Deny answers the others.
	Waits func(Entry) bool
	Deny  func(Entry) agent.Decision

	mu      sync.Mutex
	waiting []Entry
	granted map[string]bool // actions allowed for every teammate
}

// Wait queues a request and returns its answer.
func (q *Queue) Wait(ctx context.Context, member string, request agent.Request) (agent.Decision, error) {
	return q.Await(ctx, q.Add(member, request))
}

// Add queues a request, or answers it at once. The caller must go on to Await it.
func (q *Queue) Add(member string, request agent.Request) Entry {
	e := Entry{ID: uuid.NewString()[:6], Member: member, Request: request, answer: make(chan agent.Decision, 1)}
	q.mu.Lock()
	if grounds := q.groundsFor(e); grounds != "" {
		q.mu.Unlock()
		q.Granted(e, grounds)
		e.answer <- agent.Decision{Allow: true}
		return e
	}
	if q.Waits != nil && !q.Waits(e) {
		q.mu.Unlock()
		e.answer <- q.Deny(e)
		return e
	}
	e.queued = true
	q.waiting = append(q.waiting, e)
	q.mu.Unlock()
	q.Added(e)
	return e
}

// Await returns the answer to a request, or withdraws it when ctx ends.
func (q *Queue) Await(ctx context.Context, e Entry) (agent.Decision, error) {
	if !e.queued {
		return <-e.answer, nil
	}
	defer q.Removed()
	select {
	case decision := <-e.answer:
		return decision, nil
	case <-ctx.Done():
		q.Withdraw(e.ID)
		return agent.Decision{}, context.Cause(ctx)
	}
}

// Withdraw takes a request out of the queue unanswered, and reports whether it still waited.
func (q *Queue) Withdraw(id string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	before := len(q.waiting)
	q.waiting = slices.DeleteFunc(q.waiting, func(e Entry) bool { return e.ID == id })
	return len(q.waiting) < before
}

// groundsFor is called with the lock held, so that no request slips in between a new rule and Reconsider.
func (q *Queue) groundsFor(e Entry) string {
	switch {
	case e.Kind != agent.Permission:
		return ""
	case q.granted[action(e.Request)]:
		return "an earlier --for-team"
	}
	return q.Allows(e)
}

// Reconsider allows the waiting requests that would now not be asked, and returns them.
func (q *Queue) Reconsider() (allowed []Entry) {
	var grounds []string
	q.mu.Lock()
	q.waiting = slices.DeleteFunc(q.waiting, func(e Entry) bool {
		why := q.groundsFor(e)
		if why != "" {
			allowed, grounds = append(allowed, e), append(grounds, why)
		}
		return why != ""
	})
	q.mu.Unlock()
	for i, e := range allowed {
		q.Granted(e, grounds[i])
		e.answer <- agent.Decision{Allow: true}
	}
	return allowed
}

// List returns the waiting requests, oldest first.
func (q *Queue) List() []Entry {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clone(q.waiting)
}

// Answer decides a request, and returns it. A permission allowed for the team
// also answers the others like it, now and later.
func (q *Queue) Answer(id string, decision agent.Decision) (Entry, error) {
	e, err := q.answer(id, decision)
	if err == nil && decision.ForTeam {
		q.Reconsider()
	}
	return e, err
}

func (q *Queue) answer(id string, decision agent.Decision) (Entry, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.IndexFunc(q.waiting, func(e Entry) bool { return e.ID == id })
	if i < 0 {
		return Entry{}, team.Refusef("no request %.20q is waiting: it may have been answered already; 'ciurma approvals' lists the rest", id)
	}
	e := q.waiting[i]
	if e.Kind == agent.Question {
		return e, team.Refusef("that is a question, to be answered in its pane: 'ciurma focus %s'", e.Member)
	}
	if e.Kind == effect.Landing && decision.Allow && decision.ForTeam {
		return e, team.Refusef("a landing is approved once, for the commits shown, and not for the team: 'ciurma approve %s'", e.ID)
	}
	if decision.Allow && decision.ForTeam && e.Kind == agent.Permission {
		if q.granted == nil {
			q.granted = map[string]bool{}
		}
		q.granted[action(e.Request)] = true
	}
	q.waiting = slices.Delete(q.waiting, i, i+1)
	e.answer <- decision
	return e, nil
}

// action names what a request would do: its tool and input, whatever the order
// of the keys. What changes nothing is not part of it, such as a timeout, the label
// that a model gives a command, or a switch that is off.
func action(r agent.Request) string {
	input := r.Input
	var fields map[string]json.RawMessage
	if json.Unmarshal(input, &fields) == nil {
		maps.DeleteFunc(fields, func(name string, value json.RawMessage) bool {
			if r.Effect == nil { // an older runner does not say
				return fields["command"] != nil && (name == "description" || name == "timeout")
			}
			isNamed := func(f effect.Field) bool { return f.Name == name }
			return slices.ContainsFunc(r.Effect.Notes, isNamed) || string(value) == "false" && !slices.ContainsFunc(r.Effect.Extra, isNamed)
		})
		input, _ = json.Marshal(fields) // what was decoded encodes
	}
	return string(r.Kind) + " " + r.Tool + " " + string(bytes.TrimSpace(input))
}
