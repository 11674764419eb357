// Package command hosts any program as a member. The program pulls its own
// messages and tasks, with 'ciurma inbox' and 'ciurma task claim'.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"ciurma/internal/environ"
	"ciurma/internal/poll"
	"ciurma/internal/proc"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A program has started once it has lasted a moment and waits for something,
// or has kept busy for long enough. That catches one that fails at once, as on
// a missing library or a bad flag, however slow the machine is. Where the
// kernel does not say who waits, every program counts as busy.
const (
	checkInterval = 20 * time.Millisecond
	maxChecks     = 50 // for one that keeps busy
)

// Driver is the agent "command".
type Driver struct{}

// Traits implements agent.Driver.
func (Driver) Traits() agent.Traits { return agent.Traits{Name: "command", Kind: team.Command} }

// Parse implements agent.Driver. The arguments are the command itself.
func (Driver) Parse(args []string) (team.Options, error) { return team.Options{Args: args}, nil }

// Check implements agent.Driver.
func (Driver) Check(spec agent.Spec) ([]string, error) {
	if _, err := resolve(spec); err != nil {
		return nil, err
	}
	return agent.CheckWithoutModel(spec)
}

// Start implements agent.Driver.
func (Driver) Start(ctx context.Context, spec agent.Spec, host agent.Host) (agent.Session, error) {
	command, err := resolve(spec)
	if err != nil {
		return nil, err
	}
	go func() {
		if awaitStarted(ctx) {
			host.Report(agent.State{State: team.Working})
			host.Report(agent.Ready{})
		}
	}()
	if len(spec.Member.Options.Args) == 0 {
		return session{command, host}, nil // the user's own shell, whose output is theirs
	}
	return newTalker(ctx, session{command, host}), nil
}

// awaitStarted waits until the runner's child has started, and reports false if the run ends first.
func awaitStarted(ctx context.Context) bool {
	if poll.Sleep(ctx, checkInterval) != nil {
		return false
	}
	timesAtRest, checks := 0, 0
	return poll.Until(ctx, checkInterval, func() bool {
		checks++
		timesAtRest++
		if !(proc.Family{Descendants: true}).AtRest() {
			timesAtRest = 0
		}
		return timesAtRest == 2 || checks == maxChecks
	}) == nil
}

func resolve(spec agent.Spec) (agent.Command, error) {
	command := agent.Command{Argv: spec.Member.Options.Args, Env: spec.Env, NoInput: spec.Unattended}
	source := "the command that you gave after --"
	if len(command.Argv) == 0 {
		source = "$SHELL"
		// An interactive shell ignores SIGTERM.
		command.Argv, command.Stop = []string{cmp.Or(environ.Get(spec.Env, "SHELL"), "/bin/sh")}, syscall.SIGHUP
	}
	path, err := environ.LookPath(spec.Env, spec.Member.Dir, command.Argv[0])
	if err != nil {
		return command, fmt.Errorf("%w: check %s", err, source)
	}
	command.Argv = append([]string{path}, command.Argv[1:]...)
	return command, nil
}

type session struct {
	command agent.Command
	host    agent.Host
}

func (s session) Command() agent.Command { return s.command }

func (session) Deliver(context.Context, []team.Mail) error {
	return errors.New("a command member reads its own inbox")
}

func (s session) Interrupt(context.Context) error {
	s.host.Type([]byte(agent.CtrlC))
	return nil
}
