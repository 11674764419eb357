package board

import (
	"context"
	"errors"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/supervisor"
)

const (
	// The least time between two looks, so that a burst of changes costs one.
	filesRest = 100 * time.Millisecond
	gitRest   = 5 * time.Second

	askPatience  = 3 * time.Second
	historyBytes = 512 << 10
	eventsKept   = 60
)

// A snapshot is what the team's files held at one moment.
type snapshot struct {
	team.View
	err error // why the team could not be read

	list     team.TaskList // most urgent first
	listErr  error
	messages []team.Event // oldest first, with one safe line as their text
	events   []team.Event // likewise
}

// A queue is the supervisor's answer about the requests that wait.
type queue struct {
	requests []request
	err      error
}

// trees are the states of the members' worktrees, by name.
type trees map[string]team.TreeStatus

// A feed tells the model of every change. The supervisor and git may be slow,
// so each is asked on a goroutine of its own.
type feed struct {
	actor            team.Actor
	send             func(tea.Msg)
	history          *team.History
	messages, events []team.Event
}

func newFeed(actor team.Actor, send func(tea.Msg)) *feed {
	return &feed{actor: actor, send: send, history: actor.Team.RecentHistory(historyBytes)}
}

func (f *feed) run(ctx context.Context) {
	forQueue, forTrees := make(chan team.View, 1), make(chan team.View, 1)
	go follow(ctx, forQueue, filesRest, func(v team.View) { f.send(f.readQueue(ctx, v)) })
	go follow(ctx, forTrees, gitRest, func(v team.View) { f.send(readTrees(ctx, v)) })
	follow(ctx, watch(ctx, f.actor.Team), filesRest, func(struct{}) {
		s := f.readFiles()
		f.send(s)
		replace(forQueue, s.View)
		if slices.ContainsFunc(s.Members, func(p team.Presence) bool { return p.Tree != nil }) {
			replace(forTrees, s.View)
		}
	})
}

// watch receives at once, and after each change. A lead process cannot ring to
// say that it has gone, so its lock is tried as the clock moves on.
func watch(ctx context.Context, t team.Team) <-chan struct{} {
	changes, rung := make(chan struct{}, 1), t.Watch(ctx)
	changes <- struct{}{}
	was, _ := t.Supervised() // the look that follows reports a failure
	go func() {
		for clock := time.Tick(time.Second); ; {
			select {
			case <-ctx.Done():
				return
			case <-rung:
				replace(changes, struct{}{})
			case <-clock:
			}
			if is, _ := t.Supervised(); is != was {
				was = is
				replace(changes, struct{}{})
			}
		}
	}()
	return changes
}

// follow calls look for each change, and then rests: for longer after a slow
// look, so that a large team does not keep a core busy.
func follow[T any](ctx context.Context, changes <-chan T, rest time.Duration, look func(T)) {
	for {
		select {
		case <-ctx.Done():
			return
		case change := <-changes:
			began := time.Now()
			look(change)
			select {
			case <-ctx.Done():
			case <-time.After(max(rest, min(4*time.Since(began), 10*rest))):
			}
		}
	}
}

// replace puts v in a channel of one, whose only sender is the caller.
func replace[T any](latest chan T, v T) {
	select {
	case <-latest:
	default:
	}
	latest <- v
}

func (f *feed) readFiles() snapshot {
	var s snapshot
	s.View, s.err = f.actor.Team.View()
	s.list, s.listErr = f.actor.Team.Tasks()
	sortByUrgency(s.list.Tasks)
	for _, err := range append([]error{f.history.Read(f.remember)}, s.list.Damaged...) {
		if err != nil {
			s.Problems = append(s.Problems, err.Error())
		}
	}
	s.messages, s.events = slices.Clone(f.messages), slices.Clone(f.events)
	return s
}

func (f *feed) remember(e team.Event) {
	const widest = 400
	kept := &f.events
	switch e.Kind {
	case team.EventTeam:
		return // the header says how the team is
	case team.EventMessage, team.EventUndelivered:
		kept, e.Text = &f.messages, team.Prose(e.Text)
	}
	e.Text = plain.Short(e.Text, widest)
	*kept = append((*kept)[max(len(*kept)+1-eventsKept, 0):], e)
}

func (f *feed) readQueue(ctx context.Context, v team.View) queue {
	switch v.Condition {
	case team.TeamEnded, team.TeamCrashed:
		return queue{}
	case team.TeamExternal:
		return queue{err: errors.New("the program that runs the team keeps them")}
	case team.TeamOrphaned:
		return queue{err: errors.New("there is no lead process to ask")}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer time.AfterFunc(askPatience, cancel).Stop()
	waiting, err := supervisor.Approvals(ctx, f.actor)
	if ctx.Err() != nil {
		err = errors.New("the lead process does not answer")
	}
	q := queue{err: err}
	for _, approval := range waiting {
		q.requests = append(q.requests, newRequest(approval))
	}
	return q
}

func readTrees(ctx context.Context, v team.View) trees {
	found := trees{}
	for _, p := range v.Members {
		if status := v.Team.TreeStatus(ctx, p.Member); status != nil {
			found[p.Name] = *status
		}
	}
	return found
}
