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

	mu     sync.Mutex        // never held during a write
	queues map[string]*queue // by recipient, so that each keeps its order and holds up no other
}

type queue struct {
	writing sync.Mutex
	writes  []func() error // guarded by the outbox's mu
}

// history is the outbox's queue for the history. No member can have that name.
const history = ""

func newOutbox(ctx context.Context, t team.Team) *outbox {
	o := &outbox{team: t, queues: map[string]*queue{}}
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

// sendNow writes a letter, after those that wait for its recipient, or fails and does not keep it.
func (o *outbox) sendNow(to string, letter team.Letter) error {
	if err := o.drain(o.queue(to)); err != nil {
		return err
	}
	return o.team.TrySendFromSystem(to, letter)
}

func (o *outbox) queue(to string) *queue {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.queues[to] == nil {
		o.queues[to] = &queue{}
	}
	return o.queues[to]
}

func (o *outbox) add(to string, write func() error) {
	q := o.queue(to)
	o.mu.Lock()
	q.writes = append(q.writes, write)
	first := len(q.writes) == 1 // a longer queue is being drained or retried already
	o.mu.Unlock()
	if first && o.drain(q) != nil {
		o.owe()
	}
}

// recipients returns the names that are owed a letter.
func (o *outbox) recipients() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(o.queues)), func(to string) bool { return len(o.queues[to].writes) == 0 })
}

// flush tries every queue, and returns nil if nothing is left in any.
func (o *outbox) flush() (err error) {
	for _, to := range o.recipients() {
		err = errors.Join(err, o.drain(o.queue(to)))
	}
	return err
}

// drain makes a queue's writes in order, up to the first that must be tried again.
func (o *outbox) drain(q *queue) error {
	q.writing.Lock()
	defer q.writing.Unlock()
	o.mu.Lock()
	defer o.mu.Unlock()
	for ; len(q.writes) > 0; q.writes = q.writes[1:] {
		write := q.writes[0]
		o.mu.Unlock()
		err := write()
		o.mu.Lock()
		if team.IsWriteFailure(err) {
			return err
		}
	}
	return nil
}
