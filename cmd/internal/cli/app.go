package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"ciurma/inbox"
	"ciurma/internal/team"
)

// An app is what the commands share: the global flags, and the way from them to a team.
type app struct {
	teamName string
	as       string
}

// An access says whether a command changes anything. A readOnly one may fall
// back on a team of another directory.
type access bool

const (
	readOnly  access = true
	readWrite access = false
)

// root returns the folder of teams. An agent's is that of its own team,
// whatever its environment claims.
func root(caller team.Caller) (string, error) {
	if !caller.Person {
		return caller.Team.Root, nil
	}
	return team.Root()
}

func workingDir() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", errors.New("the current folder is gone, or cannot be read: change to another")
	}
	return dir, nil
}

func (a *app) findTeam(caller team.Caller, mode access) (team.Team, error) {
	if a.teamName == "" && caller.Team.Name != "" && (!caller.Person || os.Getenv(team.EnvTeam) == "") {
		return caller.Team, nil
	}
	root, err := root(caller)
	if err != nil {
		return team.Team{}, err
	}
	if name := cmp.Or(a.teamName, os.Getenv(team.EnvTeam)); name != "" {
		return team.Named(root, name)
	}
	dir, err := workingDir()
	if err != nil {
		return team.Team{}, err
	}
	return team.Find(root, dir, mode == readOnly)
}

// team returns the team that a read-only command means.
func (a *app) team() (team.Team, error) { return a.findTeam(team.Identify(), readOnly) }

// actor returns the caller, in the team that the command means.
func (a *app) actor(mode access) (team.Actor, error) {
	caller := team.Identify()
	t, err := a.findTeam(caller, mode)
	if err != nil {
		return team.Actor{}, err
	}
	return caller.Actor(t, t.ResolveName(a.as))
}

// A runFunc is the body of a command.
type runFunc = func(*cobra.Command, []string) error

// A teamFunc is the body of a command that only reads a team.
type teamFunc = func(ctx context.Context, t team.Team, args []string) error

// withActor makes a command's body from one that changes the team as the caller.
func (a *app) withActor(run func(ctx context.Context, actor team.Actor, args []string) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		actor, err := a.actor(readWrite)
		if err != nil {
			return err
		}
		return bounded(cmd, func(ctx context.Context) error { return run(ctx, actor, args) })
	}
}

// bounded runs the part of a command that waits, until --timeout or a signal.
func bounded(cmd *cobra.Command, run func(context.Context) error) error {
	ctx, cancel := withTimeout(cmd)
	defer cancel()
	return interruptibly(ctx, run)
}

// withTeam makes a command's body from one that only reads the team.
func (a *app) withTeam(run teamFunc) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		t, err := a.team()
		if err != nil {
			return err
		}
		ctx, cancel := withTimeout(cmd)
		defer cancel()
		return run(ctx, t, args)
	}
}

// timeoutFlag bounds the context that withActor and withTeam pass on.
func timeoutFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Var(new(duration), "timeout", "give up after this long, such as 30s or 10m, with exit code 4")
	return cmd
}

type timedOut time.Duration

func (t timedOut) Error() string { return "timed out after " + time.Duration(t).String() }
func (timedOut) Unwrap() error   { return context.DeadlineExceeded }

func withTimeout(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	if limit, _ := cmd.Flags().GetDuration("timeout"); limit > 0 {
		return context.WithTimeoutCause(cmd.Context(), limit, timedOut(limit))
	}
	return cmd.Context(), func() {}
}

// textOrStdin returns text, or for "-" standard input, of which it reads no
// more than it takes to know that a message would be too long.
func textOrStdin(ctx context.Context, text string) (string, error) {
	if text != "-" {
		return text, nil
	}
	var data []byte
	read := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(io.LimitReader(os.Stdin, inbox.MaxText+1))
		read <- err
	}()
	select {
	case err := <-read:
		return string(data), err
	case <-ctx.Done():
		return "", fmt.Errorf("read standard input: %w", context.Cause(ctx))
	}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// splitAtDash separates a command's own arguments from the agent flags after --.
func splitAtDash(cmd *cobra.Command, args []string) (own, agentFlags []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}
