package control

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/lossless"
	"ciurma/internal/poll"
	"ciurma/internal/rundir"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/wire"
)

// restoreTimeout is how long a supervisor has to put back a socket that was removed.
const restoreTimeout = 2 * time.Second

// An Op is one thing that the supervisor can be asked, with the types of its
// argument and its result.
type Op[Arg, Result any] string

// A Request is an operation on its way to the supervisor.
type Request struct {
	Op    string          `json:"op,omitempty"`
	Actor team.Actor      `json:"actor"`
	Arg   json.RawMessage `json:"arg"`

	// Timeout is kept by the supervisor, so that it can undo its work before it replies.
	Timeout time.Duration `json:"timeout,omitempty"`
}

// A Reply is the outcome of a Request.
type Reply[Result any] struct {
	Result Result `json:"result"`
	Error  *Error `json:"error,omitempty"`
}

// Call asks the supervisor of the actor's team, and waits for its reply. It
// waits past ctx's deadline for the supervisor to undo its work, unless
// something holds that up.
func (o Op[Arg, Result]) Call(ctx context.Context, a team.Actor, arg Arg) (Result, error) {
	return o.CallDue(ctx, a, arg, time.Time{})
}

// CallDue is Call for a request that should have been answered by due. From then
// on it is waited for only while nothing holds up the team.
func (o Op[Arg, Result]) CallDue(ctx context.Context, a team.Actor, arg Arg, due time.Time) (Result, error) {
	var reply Reply[Result]
	socket, err := supervisorSocket(ctx, a.Team)
	if err != nil {
		return reply.Result, err
	}
	r := Request{Op: string(o), Actor: a}
	if r.Arg, err = lossless.Marshal(arg); err != nil {
		return reply.Result, err
	}
	waiting := ctx
	if deadline, ok := ctx.Deadline(); ok {
		r.Timeout = max(time.Until(deadline), time.Nanosecond)
		var cancel context.CancelFunc
		waiting, cancel = extend(ctx, runner.ExitTimeout)
		defer cancel()
		if due.IsZero() || deadline.Before(due) {
			due = deadline
		}
	}
	waiting, cancel := UnlessStalled(waiting, a.Team, due)
	defer cancel()
	diag.Log("asking the supervisor", slog.String("op", r.Op), slog.String("socket", socket))
	if err := wire.Call(waiting, socket, r, &reply); err != nil {
		err = fmt.Errorf("the lead process of team %s did not answer: %w", a.Team.Name, cmp.Or(context.Cause(ctx), err))
		return reply.Result, NameStalls(a.Team, err)
	}
	return reply.Result, reply.Error.Err()
}

func supervisorSocket(ctx context.Context, t team.Team) (string, error) {
	meta, err := t.OwnMeta()
	if err != nil {
		return "", err
	}
	if supervised, err := t.Supervised(); err == nil && !supervised {
		return "", fmt.Errorf("team %s has no lead process, and this needs one: 'ciurma resume --team %[1]s' starts it", t.Name)
	}
	socket := rundir.Of(meta.Supervisor).Socket()
	ctx, cancel := context.WithTimeout(ctx, restoreTimeout)
	defer cancel()
	present := func() bool { _, err := os.Lstat(socket); return err == nil }
	if poll.Until(ctx, 20*time.Millisecond, present) != nil {
		return "", NameStalls(t, fmt.Errorf("the lead process of team %s cannot be reached, since %s is gone", t.Name, socket))
	}
	return socket, nil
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

// Handlers are the supervisor's end: what it does for each operation, by name.
type Handlers map[string]func(context.Context, team.Actor, json.RawMessage) (any, error)

// Handle makes serve the operation's handler.
func (o Op[Arg, Result]) Handle(h Handlers, serve func(context.Context, team.Actor, Arg) (Result, error)) {
	h[string(o)] = func(ctx context.Context, a team.Actor, raw json.RawMessage) (any, error) {
		var arg Arg
		if err := lossless.Unmarshal(raw, &arg); err != nil {
			return nil, err
		}
		return serve(ctx, a, arg)
	}
}

// Serve carries out a request within its timeout, if its actor is still in the team.
func (h Handlers) Serve(ctx context.Context, r Request) (any, error) {
	serve, ok := h[r.Op]
	if !ok {
		return nil, fmt.Errorf("this team runs an older ciurma, which cannot %s: stop the team and resume it", r.Op)
	}
	if r.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.Timeout)
		defer cancel()
	}
	if !r.Actor.Person {
		if err := r.Actor.Check(); err != nil {
			return nil, err
		}
	}
	return serve(ctx, r.Actor, r.Arg)
}
