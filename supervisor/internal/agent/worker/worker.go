// Package worker is the built-in member that needs no model. It runs the
// commands of ready tasks one at a time, with their output live in its pane.
package worker

import (
	"context"
	"sync/atomic"

	"ciurma/internal/diag"
	"ciurma/internal/environ"
	"ciurma/internal/prose"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/wire"
)

// Driver is the agent "worker". Its program is the helper 'ciurma worker'.
type Driver struct{}

// Traits implements agent.Driver.
func (Driver) Traits() agent.Traits { return agent.Traits{Name: "worker", Kind: team.Worker} }

// Parse implements agent.Driver.
func (Driver) Parse(args []string) (team.Options, error) {
	if len(args) > 0 {
		return team.Options{}, team.UsageError("a worker takes no agent flags: give it commands with 'ciurma task add --run', or use --agent command")
	}
	return team.Options{}, nil
}

// Check implements agent.Driver.
func (Driver) Check(spec agent.Spec) ([]string, error) { return agent.CheckWithoutModel(spec) }

// Start implements agent.Driver.
func (Driver) Start(ctx context.Context, spec agent.Spec, host agent.Host) (agent.Session, error) {
	return &session{spec: spec, host: host, orders: make(chan order), done: ctx.Done()}, nil
}

// An order goes from the runner to the worker.
type order struct {
	Show   []shownMail `json:"show,omitempty"`
	Finish bool        `json:"finish,omitempty"`
}

type shownMail struct {
	ID   string `json:"id"`
	From string `json:"from"`
	Text string `json:"text"`
}

// A report goes from the worker to the runner.
type report struct {
	Shown   []string `json:"shown,omitempty"`
	Working bool     `json:"working,omitempty"`
	Reason  string   `json:"reason,omitempty"` // with Working: what it waits for
	Done    string   `json:"done,omitempty"`   // what a run of tasks came to

	// These come with Working, or a runner of the first release would take them for Done.
	Began *agent.ToolCalled `json:"began,omitempty"`
	Ended *agent.ToolEnded  `json:"ended,omitempty"`
}

type session struct {
	spec    agent.Spec
	host    agent.Host
	orders  chan order
	done    <-chan struct{}
	served  atomic.Bool // true once the worker's process has connected
	working atomic.Bool // true while it runs tasks
}

func (s *session) Command() agent.Command {
	env := s.spec.Env
	if s.spec.Unattended {
		env = environ.With(env, envUnattended+"=1")
	}
	return agent.Command{Argv: []string{s.spec.Ciurma, "worker"}, Env: env}
}

func (s *session) Deliver(_ context.Context, mail []team.Mail) error {
	var o order
	for _, m := range mail {
		o.Show = append(o.Show, shownMail{ID: m.ID, From: m.Sender(), Text: prose.Message(m.Text)})
	}
	s.send(o)
	return nil
}

func (s *session) Finish() { s.send(order{Finish: true}) }

func (s *session) send(o order) {
	select {
	case s.orders <- o:
	case <-s.done:
	}
}

func (s *session) Interrupt(context.Context) error {
	if s.working.Load() {
		s.host.Type([]byte(agent.CtrlC))
	}
	return nil
}

func (s *session) Serve(ctx context.Context, helper string, conn *wire.Conn) {
	if helper != "worker" || s.served.Swap(true) {
		return
	}
	go func() {
		for {
			select {
			case o := <-s.orders:
				diag.Ignore("send an order to the worker", conn.Send(o)) // a worker that is gone ends the run
			case <-ctx.Done():
				return
			}
		}
	}()
	s.host.Report(agent.State{State: team.Idle})
	s.host.Report(agent.Ready{})
	for {
		var r report
		if conn.Receive(&r) != nil {
			return
		}
		switch {
		case r.Shown != nil:
			s.host.Report(agent.MailPersisted{IDs: r.Shown})
		case r.Began != nil:
			s.host.Report(*r.Began)
		case r.Ended != nil:
			s.host.Report(*r.Ended)
		case r.Working:
			s.working.Store(true)
			s.host.Report(agent.State{State: team.Working, Reason: r.Reason})
		default:
			s.working.Store(false)
			s.host.Report(agent.TurnEnded{Answer: r.Done})
		}
	}
}
