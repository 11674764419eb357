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
// a missing library or a bad flag, however slow the machine is.
const (
	moment     = 20 * time.Millisecond
	longEnough = 50 // moments
)

// Driver is the agent "command".
type Driver struct{}

// Traits implements agent.Driver.
func (Driver) Traits() agent.Traits { return agent.Traits{Name: "command", Kind: team.Command} }

// Parse implements agent.Driver. The words are the command.
func (Driver) Parse(words []string) (team.Options, error) { return team.Options{Args: words}, nil }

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
		if settles(ctx) {
			host.Report(agent.State{State: team.Working})
			host.Report(agent.Ready{})
		}
	}()
	return session{command, host}, nil
}

// settles reports whether the runner's child gets through its start.
func settles(ctx context.Context) bool {
	if poll.Sleep(ctx, moment) != nil {
		return false
	}
	rests, looks := 0, 0
	return poll.Until(ctx, moment, func() bool {
		looks++
		rests++
		if !(proc.Family{Descendants: true}).AtRest() {
			rests = 0
		}
		return rests == 2 || looks == longEnough
	}) == nil
}

func resolve(spec agent.Spec) (agent.Command, error) {
	command := agent.Command{Argv: spec.Member.Options.Args, Env: spec.Env}
	if len(command.Argv) == 0 {
		// An interactive shell ignores SIGTERM.
		command.Argv, command.Stop = []string{cmp.Or(environ.Get(spec.Env, "SHELL"), "/bin/sh")}, syscall.SIGHUP
	}
	path, err := environ.LookPath(spec.Env, spec.Member.Dir, command.Argv[0])
	if err != nil {
		return command, fmt.Errorf("%w: check the words after --", err)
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
