package board

import (
	"context"
	"errors"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"ciurma/internal/prose"
	"ciurma/internal/team"
	"ciurma/supervisor"
)

const (
	// The least time between two reads, so that a burst of changes costs one.
	filesInterval = 100 * time.Millisecond
	gitInterval   = 5 * time.Second

	approvalsTimeout = 3 * time.Second
	historyBytes     = 512 << 10
	eventsKept       = 60
)

// A snapshot is what the team's files held at one moment.
type snapshot struct {
	team.View
	err error // why the team could not be read

	list     team.TaskList // most urgent first
	listErr  error
	messages []team.Event // the latest messages, oldest first, in words
	events   []team.Event // the latest other events, in the same form
}

// A queue is the supervisor's answer about the requests that wait.
type queue struct {
	requests []request
	err      error
}

// worktrees are the states of the members' worktrees, by name.
type worktrees map[string]team.TreeStatus

// A feed tells the model of every change. The supervisor and git may be slow,
// so each is asked on a goroutine of its own.
type feed struct {
	actor            team.Actor
	send             func(tea.Msg)
	history          *team.History
	messages, events []team.Event
	queue            queue // as readQueue last found it
}

func newFeed(actor team.Actor, send func(tea.Msg)) *feed {
	return &feed{actor: actor, send: send, history: actor.Team.RecentHistory(historyBytes)}
}

func (f *feed) run(ctx context.Context) {
	forQueue, forWorktrees := make(chan team.View, 1), make(chan team.View, 1)
	go throttle(ctx, forQueue, filesInterval, func(v team.View) { f.send(f.readQueue(ctx, v)) })
	go throttle(ctx, forWorktrees, gitInterval, func(v team.View) { f.send(readWorktrees(ctx, v)) })
	throttle(ctx, watch(ctx, f.actor.Team), filesInterval, func(struct{}) {
		s := f.readFiles()
		f.send(s)
		sendLatest(forQueue, s.View)
		if slices.ContainsFunc(s.Members, func(p team.Presence) bool { return p.Tree != nil }) {
			sendLatest(forWorktrees, s.View)
		}
	})
}

// watch receives at once, and after each change. A lead process cannot ring to
// say that it has gone, so its lock is tried as the clock moves on.
func watch(ctx context.Context, t team.Team) <-chan struct{} {
	changes, rung := make(chan struct{}, 1), t.Watch(ctx)
	changes <- struct{}{}
	was, _ := t.Supervised() // the read that follows reports a failure
	go func() {
		for clock := time.Tick(time.Second); ; {
			select {
			case <-ctx.Done():
				return
			case <-rung:
				sendLatest(changes, struct{}{})
			case <-clock:
			}
			if is, _ := t.Supervised(); is != was {
				was = is
				sendLatest(changes, struct{}{})
			}
		}
	}()
	return changes
}

// throttle calls read for each change, and then pauses: for longer after a slow
// read, so that a large team does not keep a core busy.
func throttle[T any](ctx context.Context, changes <-chan T, interval time.Duration, read func(T)) {
	for {
		select {
		case <-ctx.Done():
			return
		case change := <-changes:
			began := time.Now()
			read(change)
			select {
			case <-ctx.Done():
			case <-time.After(max(interval, min(4*time.Since(began), 10*interval))):
			}
		}
	}
}

// sendLatest puts v in a channel with room for one, in place of any value that
// is still unread. The caller must be its only sender.
func sendLatest[T any](latest chan T, v T) {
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
	kept := &f.events
	switch e.Kind {
	case team.EventTeam:
		return // the header says how the team is
	case team.EventMessage, team.EventUndelivered:
		kept = &f.messages
	}
	e.Text = prose.Logged(e)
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
	defer time.AfterFunc(approvalsTimeout, cancel).Stop()
	waiting, err := supervisor.Approvals(ctx, f.actor)
	if ctx.Err() != nil {
		err = errors.New("the lead process does not answer")
	}
	f.queue = f.queue.renew(waiting, v, f.actor)
	return queue{f.queue.requests, err}
}

func readWorktrees(ctx context.Context, v team.View) worktrees {
	found := worktrees{}
	for _, p := range v.Members {
		if status := v.Team.TreeStatus(ctx, p.Member); status != nil {
			found[p.Name] = *status
		}
	}
	return found
}
