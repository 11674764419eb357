package lead

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"ciurma/internal/retry"
	"ciurma/internal/team"
)

// An outbox writes the supervisor's letters and its lines of the history. What
// cannot be written now is kept, and tried again until it can.
type outbox struct {
	team team.Team
	owe  func()

	mu     sync.Mutex
	queues map[string][]func() error // by recipient, so that each keeps its order and holds up no other
}

// history is the outbox's queue for the history. No member can have that name.
const history = ""

func newOutbox(ctx context.Context, t team.Team) *outbox {
	o := &outbox{team: t, queues: map[string][]func() error{}}
	o.owe = retry.InBackground(ctx, o.flush)
	return o
}

func (o *outbox) send(to string, letter team.Letter) {
	o.add(to, func() error { return o.team.TrySendFromSystem(to, letter) })
}

func (o *outbox) log(kind team.EventKind, who, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	o.add(history, func() error { return o.team.TryLog(kind, who, text) })
}

// report puts a problem in the history, and tells the lead.
func (o *outbox) report(format string, args ...any) {
	problem := fmt.Sprintf(format, args...)
	o.log(team.EventProblem, "", "%s", problem)
	o.add(team.Lead, func() error { return o.team.TryTellLead(problem) })
}

func (o *outbox) add(to string, write func() error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queues[to] = append(o.queues[to], write)
	if len(o.queues[to]) == 1 && o.flushLocked(to) != nil { // a longer queue is being retried already
		o.owe()
	}
}

// recipients returns the names that are owed a letter.
func (o *outbox) recipients() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Collect(maps.Keys(o.queues))
}

// flush tries every queue, and returns nil if nothing is left in any.
func (o *outbox) flush() (err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for to := range o.queues {
		err = errors.Join(err, o.flushLocked(to))
	}
	return err
}

// sendNow writes a letter, after those that wait for its recipient, or fails and does not keep it.
func (o *outbox) sendNow(to string, letter team.Letter) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if err := o.flushLocked(to); err != nil {
		return err
	}
	return o.team.TrySendFromSystem(to, letter)
}

func (o *outbox) flushLocked(to string) error {
	for _, write := range o.queues[to] {
		if err := write(); team.IsWriteFailure(err) {
			return err
		}
		o.queues[to] = o.queues[to][1:]
	}
	delete(o.queues, to)
	return nil
}
