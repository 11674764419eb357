package runner

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"ciurma/internal/bell"
	"ciurma/internal/diag"
	"ciurma/internal/platform"
	"ciurma/internal/poll"
	"ciurma/internal/proc"
	"ciurma/internal/rundir"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

const (
	// lookGap is the least time between the looks that events ask for, and outputGap between those for output.
	lookGap   = 100 * time.Millisecond
	outputGap = time.Second

	// A tool's shell has a session of its own, and may last only a few milliseconds. So
	// for toolStartTime after a call, looks follow each other at a growing distance.
	toolStartTime = 2 * time.Second
	firstToolGap  = 2 * time.Millisecond
	toolGapShare  = 30 // of the time since the call
)

// A family is all that the runner's member has started. On Linux orphans stay the
// runner's descendants, and the census matters only if the runner is killed. On
// macOS an orphan is known only if it, or the leader of its session, was seen in time.
//
// Only activity leads to a look, and the agent never waits for one.
type family struct {
	mark       string
	shells     string // the folder of agent.EnvShells, or ""
	active     chan struct{}
	toolCalls  chan struct{}
	lastOutput atomic.Pointer[time.Time] // that led to a look

	mu     sync.Mutex
	stored rundir.Family
	saved  time.Time
}

func newFamily(ctx context.Context, c team.Caller, dir rundir.Dir) (*family, error) {
	stored, err := c.NewFamily()
	if err != nil {
		return nil, err
	}
	f := &family{mark: team.SpawnMark(c.Spawn), stored: stored, active: make(chan struct{}, 1), toolCalls: make(chan struct{}, 1)}
	if platform.Mac {
		f.shells = dir.File("shells")
		go f.lookAfterToolCalls(ctx)
	}
	go f.lookAfterActivity(ctx)
	return f, nil
}

// env returns the variables that the member needs for its shells to be known.
func (f *family) env() []string {
	if f.shells == "" {
		return nil
	}
	return []string{agent.EnvShells + "=" + f.shells}
}

// takeShells returns the sessions of the shells that have made themselves known since the last call.
func (f *family) takeShells() (sessions []proc.Census) {
	entries, _ := os.ReadDir(f.shells) // there is none before the first tool call
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		if info, err := entry.Info(); err == nil && pid > 1 {
			sessions = append(sessions, proc.OfSession(pid, info.ModTime()))
		}
		_ = os.Remove(filepath.Join(f.shells, entry.Name())) // one that stays is read again
	}
	return sessions
}

// noteActivity asks for a look soon.
func (f *family) noteActivity() { bell.Nudge(f.active) }

// noteEvent is told of each event of a session, and of the state that it found.
func (f *family) noteEvent(event agent.Event, was team.State) {
	switch e := event.(type) {
	case agent.Ready, agent.TurnEnded:
		f.noteActivity()
	case agent.ToolCalled:
		f.noteToolCall()
	case agent.State:
		if was == team.Blocked && e.State == team.Working { // the tool was waiting for permission
			f.noteToolCall()
		}
	}
}

func (f *family) noteToolCall() {
	if f.shells != "" {
		_ = os.Mkdir(f.shells, 0o700) // it is there, unless this is the first call or /tmp was tidied
	}
	f.noteActivity()
	bell.Nudge(f.toolCalls)
}

// noteOutput stands in for the events of a program that reports none, and of a long tool call.
func (f *family) noteOutput() {
	if last := f.lastOutput.Load(); platform.Mac && (last == nil || time.Since(*last) > outputGap) {
		f.lastOutput.Store(new(time.Now()))
		f.noteActivity()
	}
}

func (f *family) lookAfterActivity(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-f.active:
			f.look()
			_ = poll.Sleep(ctx, lookGap) // the select sees ctx end
		}
	}
}

func (f *family) lookAfterToolCalls(ctx context.Context) {
	var called time.Time
	var next <-chan time.Time // nil between calls
	for {
		select {
		case <-ctx.Done():
			return
		case <-f.toolCalls:
			called = time.Now()
		case <-next:
			f.look()
		}
		next = nil
		if since := time.Since(called); since < toolStartTime {
			next = time.After(max(firstToolGap, since/toolGapShare))
		}
	}
}

// lookAtExit is for when a parent dies, and its children would be lost from sight.
func (f *family) lookAtExit(also ...proc.Census) {
	if platform.Mac {
		f.look(also...)
	}
}

// look takes a new census, which builds on the last and on any that are given.
func (f *family) look(also ...proc.Census) {
	f.mu.Lock()
	defer f.mu.Unlock()
	last := f.stored.Census
	f.stored.Census = proc.Family{Descendants: true, Known: slices.Concat(also, f.takeShells(), []proc.Census{last})}.Census()
	switch now := f.stored.Census; {
	case len(now.Started)+len(now.Sessions) == 0:
		f.stored.Remove()
	case !maps.Equal(last.Started, now.Started) || time.Since(f.saved) > outputGap:
		f.saved = time.Now()
		diag.Ignore("store the census of the member's processes", f.stored.Save())
	}
}

// end ends them all, and with them what an earlier runner of the member left.
func (f *family) end() {
	f.mu.Lock()
	defer f.mu.Unlock()
	all := rundir.Marked(f.mark)
	all.Descendants, all.Known = true, append(all.Known, f.stored.Census)
	if alive := all.End(SweepGrace); len(alive) == 0 {
		f.stored.Census = proc.Census{}
		f.stored.Remove()
	}
}
