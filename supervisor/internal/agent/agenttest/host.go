// Package agenttest tests drivers with no runner and no agent CLI.
//
// It has a fake [Host] for a driver's own tests, and [Contract], the suite that
// every driver passes. A driver with a model brings a [StandIn] for its CLI, so
// the suite shows no more about the real program than that stand-in gets right.
package agenttest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/inbox"
	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/supervisor/internal/agent"
)

// What a Host answers.
const (
	Recap       = "the recap"
	Whereabouts = "the whereabouts"

	// OwnedFile is one that MayEdit refuses with ErrOwned.
	OwnedFile = "/project/bobs.go"
	// UncheckableFile is one for which MayEdit fails with ErrDisk.
	UncheckableFile = "/project/unlucky.go"
)

// The errors of a Host's MayEdit.
var (
	ErrOwned error = team.RefusedError("that file belongs to bob")
	ErrDisk        = errors.New("input/output error")
)

// A Host is an agent.Host that records what a session reports, and leaves its
// requests to the test. It follows turns as the runner does, and fails the test
// if one ends that has not begun, or has ended already.
type Host struct {
	// OnReport and OnType, if set before the session starts, are called from Report and Type.
	OnReport func(agent.Event)
	OnType   func(keys string)

	t       *testing.T
	asks    chan Ask
	skipped int // how many events Await and Next have passed; only the test's goroutine uses it

	mu     sync.Mutex
	grown  chan struct{} // closed and replaced at each event
	events []agent.Event
	typed  string
	busy   bool // the last state was Working or Blocked
	inTurn bool
	faults []string // breaches of the contract
}

// An Ask is a request that waits for the test's decision.
type Ask struct {
	agent.Request
	Withdrawn <-chan struct{} // closed when the session no longer waits
	Decide    chan<- agent.Decision
}

// NewHost returns a host for one session.
func NewHost(t *testing.T) *Host {
	h := &Host{t: t, asks: make(chan Ask, 100), grown: make(chan struct{})}
	t.Cleanup(func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		assert.Empty(t, h.faults, "the session broke the contract")
		if t.Failed() {
			for _, e := range h.events {
				t.Logf("reported %T%+[1]v", e)
			}
		}
	})
	return h
}

// Report implements agent.Host.
func (h *Host) Report(event agent.Event) {
	if h.OnReport != nil {
		h.OnReport(event)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.followTurn(event)
	h.events = append(h.events, event)
	close(h.grown)
	h.grown = make(chan struct{})
}

func (h *Host) followTurn(event agent.Event) {
	switch e := event.(type) {
	case agent.State:
		h.busy, h.inTurn = e.State.Busy(), h.inTurn || e.State == team.Working
	case agent.MailSeen:
		h.busy, h.inTurn = true, h.inTurn || !h.busy
	case agent.TurnEnded:
		if !h.inTurn {
			h.faults = append(h.faults, fmt.Sprintf("no turn was in progress at TurnEnded%+v", e))
		}
		h.busy, h.inTurn = false, false
	}
}

// fault fails the test when it ends. A session's goroutines may outlive it, and so cannot use t.
func (h *Host) fault(format string, args ...any) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.faults = append(h.faults, fmt.Sprintf(format, args...))
}

// Ask implements agent.Host.
func (h *Host) Ask(ctx context.Context, request agent.Request) (agent.Decision, error) {
	decided := make(chan agent.Decision, 1)
	h.asks <- Ask{Request: request, Withdrawn: ctx.Done(), Decide: decided}
	select {
	case decision := <-decided:
		return decision, nil
	case <-ctx.Done():
		return agent.Decision{}, ctx.Err()
	}
}

// Recap implements agent.Host.
func (*Host) Recap() string { return Recap }

// Whereabouts implements agent.Host.
func (*Host) Whereabouts() string { return Whereabouts }

// MayEdit implements agent.Host.
func (*Host) MayEdit(path string) error {
	return map[string]error{OwnedFile: ErrOwned, UncheckableFile: ErrDisk}[path]
}

// Type implements agent.Host.
func (h *Host) Type(keys []byte) {
	h.mu.Lock()
	h.typed += string(keys)
	h.mu.Unlock()
	if h.OnType != nil {
		h.OnType(string(keys))
	}
}

// Typed returns all that the session has written to the terminal.
func (h *Host) Typed() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.typed
}

// NextAsk waits for the session's next request.
func (h *Host) NextAsk() Ask {
	h.t.Helper()
	return Receive(h.t, h.asks, "a request")
}

// HasAsk reports whether there is a request that NextAsk has not returned.
func (h *Host) HasAsk() bool { return len(h.asks) > 0 }

// Await waits for an event, and returns those since the last Await or Next, up to and including it.
func (h *Host) Await(want agent.Event) []agent.Event {
	h.t.Helper()
	return h.skipTo(fmt.Sprintf("%T%+[1]v", want), func(e agent.Event) bool { return reflect.DeepEqual(e, want) })
}

// Next waits for the first event of a type since the last Await or Next.
func Next[E agent.Event](h *Host) E {
	h.t.Helper()
	events := h.skipTo(fmt.Sprintf("a %T", *new(E)), func(e agent.Event) bool {
		_, ok := e.(E)
		return ok
	})
	return events[len(events)-1].(E)
}

// Reported returns every event of a type so far.
func Reported[E agent.Event](h *Host) (found []E) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, event := range h.events {
		if e, ok := event.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

func (h *Host) skipTo(what string, match func(agent.Event) bool) []agent.Event {
	h.t.Helper()
	events := h.eventsUpTo(what, h.skipped, match)
	h.skipped += len(events)
	return events
}

// eventsUpTo waits for a match, and returns the events from an index up to and including it.
func (h *Host) eventsUpTo(what string, from int, match func(agent.Event) bool) []agent.Event {
	h.t.Helper()
	for {
		h.mu.Lock()
		events, grown := slices.Clone(h.events[from:]), h.grown
		h.mu.Unlock()
		if i := slices.IndexFunc(events, match); i >= 0 {
			return events[:i+1]
		}
		Receive(h.t, grown, what)
	}
}

// Receive waits for a value, and fails the test if none comes.
func Receive[T any](t *testing.T, c <-chan T, what string) (v T) {
	t.Helper()
	select {
	case v = <-c:
	case <-time.After(testkit.Timeout):
		t.Fatalf("waited %v for %s", testkit.Timeout, what)
	}
	return v
}

// Mail returns a message from bob for each id. Its text is "the text of " and the id.
func Mail(ids ...string) (mail []team.Mail) {
	for _, id := range ids {
		mail = append(mail, team.Mail{Message: inbox.Message{ID: id, From: "bob", Text: mailText(id)}})
	}
	return mail
}

func mailText(id string) string { return "the text of " + id }

// Scratch returns a folder for Spec.Scratch: its path is short enough for a socket.
func Scratch(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "agenttest")
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}
