package runner

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/retry"
	"ciurma/internal/rundir"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/wire"
)

// A link is the runner's connection to whichever supervisor the team has now.
type link struct {
	team  team.Team
	hello Hello

	// orders is closed when the supervisor hangs up, and nil while there is none.
	// It belongs to the runner's loop.
	orders chan Order

	mu          sync.Mutex
	conn        *wire.Conn
	socket      string
	status      Status
	reconnected chan struct{} // closed at the next connect
}

func newLink(t team.Team, hello Hello) *link {
	return &link{team: t, hello: hello, reconnected: make(chan struct{})}
}

// connect reaches the supervisor, if there is one, and tells it how things stand.
func (l *link) connect() bool {
	meta, err := l.team.Meta()
	if supervised, _ := l.team.Supervised(); err != nil || !supervised {
		return false
	}
	socket := rundir.Of(meta.Supervisor).Socket()
	conn, err := wire.Dial(socket, Call{Hello: &l.hello})
	if err != nil {
		diag.Ignore("call the supervisor", err)
		return false
	}
	diag.Log("connected to the supervisor", slog.Int("pid", meta.Supervisor))
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conn, l.socket, l.orders = conn, socket, make(chan Order)
	close(l.reconnected)
	l.reconnected = make(chan struct{})
	diag.Ignore("report to the supervisor", conn.Send(l.status)) // receive notices a link that is broken
	go receive(conn, l.orders)
	return true
}

func receive(conn *wire.Conn, orders chan<- Order) {
	defer close(orders)
	defer conn.Close()
	for order := range wire.Values[Order](conn) {
		orders <- order
	}
}

func (l *link) lost() {
	diag.Log("the supervisor has gone")
	l.orders = nil
}

// awaitBreak reports whether the connection is gone, or goes within limit. It
// drops orders, so it is for a runner that is leaving. One to close ends the wait.
func (l *link) awaitBreak(limit time.Duration) bool {
	for timeout := time.After(limit); l.orders != nil; {
		select {
		case order, open := <-l.orders:
			if !open || order.Close {
				return !open
			}
		case <-timeout:
			return false
		}
	}
	return true
}

func (l *link) close() {
	if l.conn != nil {
		l.conn.Close()
	}
}

// report sends the supervisor a status. Of one run only the first exit is told, unless a later
// one takes the runner with it.
func (l *link) report(status Status) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.status.Exit != nil && (status.Exit == nil || !status.Exit.Gone) || status == l.status {
		return
	}
	l.status = status
	diag.Ignore("report to the supervisor", l.conn.Send(status)) // a new supervisor gets it at connect
}

// reportInterrupt answers an order to interrupt. A new supervisor has no use for that.
func (l *link) reportInterrupt(outcome Interrupted) {
	l.mu.Lock()
	defer l.mu.Unlock()
	diag.Ignore("report to the supervisor", l.conn.Send(Status{Interrupted: &outcome}))
}

// reset forgets the status of the last run.
func (l *link) reset() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.status = Status{}
}

// ask waits for the answer to a request, through any change of supervisor.
func (l *link) ask(ctx context.Context, request agent.Request) (agent.Decision, error) {
	for {
		l.mu.Lock()
		socket, reconnected := l.socket, l.reconnected
		l.mu.Unlock()
		var decision agent.Decision
		call := func() error {
			return wire.Call(ctx, socket, Call{Ask: &Ask{Member: l.hello.Member, Request: request}}, &decision)
		}
		// A supervisor that was only too slow to take the call is still there, so no reconnection will come.
		if retry.While(ctx, os.IsTimeout, call) == nil {
			return decision, nil
		}
		select {
		case <-reconnected:
		case <-ctx.Done():
			return decision, ctx.Err()
		}
	}
}
