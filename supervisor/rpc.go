package supervisor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"ciurma/internal/rundir"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/wire"
)

// An op is one thing that the supervisor can be asked, with the types of its
// argument and its result.
type op[Arg, Result any] string

type none struct{}

const (
	opSpawn     op[SpawnRequest, Spawned]     = "spawn"
	opShutdown  op[ShutdownRequest, []string] = "shutdown"
	opRespond   op[Response, none]            = "respond"
	opRestart   op[string, none]              = "restart"
	opInterrupt op[string, none]              = "interrupt"
	opFocus     op[string, none]              = "focus"
	opApprovals op[none, []Approval]          = "approvals"
	opDecide    op[Verdict, none]             = "decide"
	opReview    op[Review, none]              = "review"
	opReopen    op[none, none]                = "reopen"
	opStop      op[bool, []string]            = "stop"
)

type handler func(context.Context, team.Actor, json.RawMessage) (any, error)

func (s *supervisor) handlers() map[string]handler {
	h := map[string]handler{}
	opSpawn.bind(h, s.spawn)
	opShutdown.bind(h, s.shutdown)
	opRespond.bind(h, s.respond)
	opRestart.bind(h, s.restart)
	opInterrupt.bind(h, s.interrupt)
	opFocus.bind(h, s.focus)
	opApprovals.bind(h, s.listApprovals)
	opDecide.bind(h, s.decide)
	opReview.bind(h, s.review)
	opReopen.bind(h, s.reopen)
	opStop.bind(h, s.stop)
	return h
}

func (o op[Arg, Result]) bind(handlers map[string]handler, serve func(context.Context, team.Actor, Arg) (Result, error)) {
	handlers[string(o)] = func(ctx context.Context, a team.Actor, raw json.RawMessage) (any, error) {
		var arg Arg
		if err := json.Unmarshal(raw, &arg); err != nil {
			return nil, err
		}
		return serve(ctx, a, arg)
	}
}

// A request opens a connection to the supervisor: a runner's call, or an op.
type request[Arg any] struct {
	runner.Call
	Op    string     `json:"op,omitempty"`
	Actor team.Actor `json:"actor"`
	Arg   Arg        `json:"arg"`

	// Timeout is the supervisor's to keep, so that it can undo before it replies.
	Timeout time.Duration `json:"timeout,omitempty"`
}

type reply[Result any] struct {
	Result Result   `json:"result"`
	Error  *failure `json:"error,omitempty"`
}

func (s *supervisor) serve(r request[json.RawMessage], conn *wire.Conn) {
	switch {
	case r.Hello != nil:
		s.serveRunner(*r.Hello, conn)
	case r.Ask != nil:
		s.serveAsk(*r.Ask, conn)
	default:
		s.replying.RLock()
		defer s.replying.RUnlock()
		result, err := s.serveOp(conn.UntilHangup(s.ctx), r)
		_ = conn.Send(reply[any]{Result: result, Error: failureOf(err)}) // the caller may have left
	}
}

func (s *supervisor) serveOp(ctx context.Context, r request[json.RawMessage]) (any, error) {
	serve, ok := s.handlers()[r.Op]
	if !ok {
		return nil, fmt.Errorf("this team runs an older ciurma, which cannot %s: stop the team and resume it", r.Op)
	}
	if r.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.Timeout)
		defer cancel()
	}
	if r.Actor.Env = s.agentEnv; !r.Actor.Person {
		if err := r.Actor.Check(); err != nil {
			return nil, err
		}
	}
	result, err := serve(ctx, r.Actor, r.Arg)
	if errors.Is(err, context.Canceled) && s.ctx.Err() != nil {
		err = errEnding
	}
	return result, err
}

func (o op[Arg, Result]) call(ctx context.Context, a team.Actor, arg Arg) (Result, error) {
	var answer reply[Result]
	meta, err := a.Team.OwnMeta()
	if err != nil {
		return answer.Result, err
	}
	if supervised, err := a.Team.Supervised(); err == nil && !supervised {
		return answer.Result, fmt.Errorf("team %s has no lead process, and this needs one: 'ciurma resume --team %[1]s' starts it", a.Team.Name)
	}
	r := request[Arg]{Op: string(o), Actor: a, Arg: arg}
	if deadline, ok := ctx.Deadline(); ok {
		r.Timeout = max(time.Until(deadline), time.Nanosecond)
		var cancel context.CancelFunc
		ctx, cancel = extend(ctx, exitTimeout)
		defer cancel()
	}
	if err := wire.Call(ctx, rundir.Of(meta.Supervisor).Socket(), r, &answer); err != nil {
		return answer.Result, fmt.Errorf("the lead process of team %s did not answer: %w", a.Team.Name, err)
	}
	return answer.Result, answer.Error.err()
}

// extend returns a context that is cancelled with ctx, but outlasts its deadline by extra.
func extend(ctx context.Context, extra time.Duration) (context.Context, context.CancelFunc) {
	deadline, _ := ctx.Deadline()
	longer, cancel := context.WithDeadline(context.WithoutCancel(ctx), deadline.Add(extra))
	context.AfterFunc(ctx, func() {
		if !errors.Is(ctx.Err(), context.DeadlineExceeded) {
			cancel()
		}
	})
	return longer, cancel
}

// A failure is an error on its way to another process, with what decides the exit code.
type failure struct {
	Text     string `json:"text"`
	Refused  bool   `json:"refused,omitempty"`
	Mistake  bool   `json:"mistake,omitempty"`
	TimedOut bool   `json:"timedOut,omitempty"`
}

func failureOf(err error) *failure {
	if err == nil {
		return nil
	}
	_, mistake := errors.AsType[team.UsageError](err)
	return &failure{Text: err.Error(), Refused: team.IsRefused(err), Mistake: mistake, TimedOut: errors.Is(err, context.DeadlineExceeded)}
}

func (f *failure) err() error {
	switch {
	case f == nil:
		return nil
	case f.Refused:
		return team.RefusedError(f.Text)
	case f.Mistake:
		return team.UsageError(f.Text)
	}
	return f
}

func (f *failure) Error() string { return f.Text }

func (f *failure) Is(target error) bool { return f.TimedOut && target == context.DeadlineExceeded }
