package lead

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"ciurma/internal/bell"
	"ciurma/internal/diag"
	"ciurma/internal/poll"
	"ciurma/internal/rundir"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/wire"
)

// A server takes the connections to the supervisor's socket.
type server struct {
	*supervisor
	handlers control.Handlers
	replying sync.RWMutex // held for reading by each request until its reply is sent
}

func newServer(s *supervisor) *server {
	h := control.Handlers{}
	control.Spawn.Handle(h, s.spawn)
	control.SpawnIn.Handle(h, s.spawn)
	control.Shutdown.Handle(h, s.shutdown)
	control.Respond.Handle(h, s.respond)
	control.Restart.Handle(h, s.restart)
	control.HandOver.Handle(h, s.handOver)
	control.Interrupt.Handle(h, s.interrupt)
	control.Focus.Handle(h, s.focus)
	control.Approvals.Handle(h, s.listApprovals)
	control.Decide.Handle(h, s.decide)
	control.Rules.Handle(h, s.listRules)
	control.Allow.Handle(h, s.allow)
	control.Disallow.Handle(h, s.disallow)
	control.ReviewPlan.Handle(h, s.review)
	control.AskToLand.Handle(h, s.askToLand)
	control.ReopenLead.Handle(h, s.reopenLead)
	control.ReopenWithPrompt.Handle(h, s.reopenWithPrompt)
	control.Stop.Handle(h, s.stop)
	return &server{supervisor: s, handlers: h}
}

// listen takes connections at the socket in dir, and makes dir anew whenever it
// is removed, until stop is called.
func (s *server) listen(dir *rundir.Claim) (stop func()) {
	serve := func(listener net.Listener) { wire.Serve(listener, s.serve) }
	go serve(dir.Listener)
	ctx, cancel := context.WithCancel(context.WithoutCancel(s.ctx))
	var keeping sync.WaitGroup
	keeping.Go(func() {
		for awaitLoss(ctx, dir) {
			if err := dir.Restore(serve); err != nil {
				diag.Ignore("restore the run folder", err)
				_ = poll.Sleep(ctx, time.Second) // awaitLoss sees a context that has ended
				continue
			}
			s.Team.WakeAll() // for a runner that called meanwhile
		}
	})
	return func() {
		cancel()
		keeping.Wait()
	}
}

// awaitLoss returns true once dir is no longer intact, or false when ctx ends.
// Meanwhile it keeps the files in use.
func awaitLoss(ctx context.Context, dir *rundir.Claim) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed := bell.WatchIdly(ctx, dir.Watched()...)
	for ctx.Err() == nil && dir.Intact() {
		dir.Refresh()
		select {
		case <-ctx.Done():
		case <-changed:
		}
	}
	return ctx.Err() == nil
}

// An opening is the first value on a connection: a runner's call, or a request.
type opening struct {
	runner.Call
	control.Request
}

func (s *server) serve(o opening, conn *wire.Conn) {
	switch {
	case o.Hello != nil:
		s.serveRunner(*o.Hello, process{conn: conn, pid: o.Hello.PID})
	case o.Ask != nil:
		if decision, err := s.ask(conn.UntilHangup(s.ctx), *o.Ask); err == nil {
			diag.Ignore("send a decision", conn.Send(decision)) // it may have just been answered in the pane
		}
	case o.Board != "":
		err := s.boardKeyInPane(o.Board)
		diag.Ignore("open the board", err)
		diag.Ignore("say whether the board opens", conn.Send(err == nil))
	default:
		s.replying.RLock()
		defer s.replying.RUnlock()
		diag.Ignore("send a reply", conn.Send(s.reply(conn.UntilHangup(s.ctx), o.Request))) // the caller may have left
	}
}

func (s *server) reply(ctx context.Context, r control.Request) control.Reply[any] {
	start := time.Now()
	r.Actor.Env = s.agentEnv
	result, err := s.handlers.Serve(ctx, r)
	if errors.Is(err, context.Canceled) && s.ctx.Err() != nil {
		err = control.ErrEnding
	}
	diag.Log("request", slog.String("op", r.Op), slog.String("from", r.Actor.Name), slog.Bool("failed", err != nil),
		slog.Bool("refused", team.IsRefused(err)), slog.Duration("took", time.Since(start)))
	return control.Reply[any]{Result: result, Error: control.ErrorOf(err)}
}

// awaitReplies lets the replies under way go out before the process exits, and takes no more requests.
func (s *server) awaitReplies() { s.replying.Lock() }
