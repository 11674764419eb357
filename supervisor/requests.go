package supervisor

import (
	"context"
	"fmt"

	"ciurma/supervisor/internal/control"
)

// These are types of their own, and not aliases, since a released type keeps
// its package: that is what reflection and apidiff go by.
type (
	// A SpawnRequest describes a new teammate. Only Name is required.
	SpawnRequest control.SpawnRequest

	// Spawned describes a teammate that is up.
	Spawned control.Spawned

	// A ShutdownRequest asks one teammate to leave.
	ShutdownRequest control.ShutdownRequest

	// A Response is a teammate's answer to a ShutdownRequest.
	Response control.Response

	// An Approval is a request that waits for the user.
	Approval control.Approval

	// A Verdict answers an Approval.
	Verdict control.Verdict

	// A Review answers a teammate's plan.
	Review control.Review
)

// ShutdownPatience is how long a teammate has to answer a shutdown request,
// unless the request says otherwise.
const ShutdownPatience = control.ShutdownTimeout

// String says in one line how the teammate stands.
func (s Spawned) String() string {
	text := fmt.Sprintf("%s is %s in pane %s", s.Name, s.State, s.Pane)
	if s.Branch != "" {
		text += ", on branch " + s.Branch
	}
	if s.Reason != "" {
		text += ": " + s.Reason
	}
	return text
}

// Spawn adds a teammate. It returns once the teammate is up or visibly
// blocked; if it fails, no pane or roster entry is left.
func Spawn(ctx context.Context, a Actor, r SpawnRequest) (Spawned, error) {
	spawned, err := control.Spawn.Call(ctx, a, control.SpawnRequest(r))
	return Spawned(spawned), err
}

// Shutdown ends a teammate, and reports in a few lines what it left. It is
// refused if the teammate declines.
func Shutdown(ctx context.Context, a Actor, r ShutdownRequest) ([]string, error) {
	return control.Shutdown.Call(ctx, a, control.ShutdownRequest(r))
}

// Respond answers the shutdown request that the actor was sent.
func Respond(ctx context.Context, a Actor, r Response) error {
	_, err := control.Respond.Call(ctx, a, control.Response(r))
	return err
}

// Restart ends a teammate if it is running, and launches it again with its
// conversation, task and mail.
func Restart(ctx context.Context, a Actor, name string) error {
	_, err := control.Restart.Call(ctx, a, name)
	return err
}

// Interrupt ends a member's turn, or the command that it is running.
func Interrupt(ctx context.Context, a Actor, name string) error {
	_, err := control.Interrupt.Call(ctx, a, name)
	return err
}

// Focus gives the keyboard to a member's pane.
func Focus(ctx context.Context, a Actor, name string) error {
	_, err := control.Focus.Call(ctx, a, name)
	return err
}

// Approvals lists the requests that wait for the user, oldest first.
func Approvals(ctx context.Context, a Actor) ([]Approval, error) {
	waiting, err := control.Approvals.Call(ctx, a, control.None{})
	return convert(waiting, func(a control.Approval) Approval { return Approval(a) }), err
}

// Decide answers one of those requests.
func Decide(ctx context.Context, a Actor, v Verdict) error {
	_, err := control.Decide.Call(ctx, a, control.Verdict(v))
	return err
}

// ReviewPlan approves or rejects the plan that a teammate is waiting with.
func ReviewPlan(ctx context.Context, a Actor, r Review) error {
	_, err := control.ReviewPlan.Call(ctx, a, control.Review(r))
	return err
}
