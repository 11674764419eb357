// Package cli is ciurma's command line. It parses arguments and prints results;
// the rules are the team's and the supervisor's.
//
// Data goes to standard output and remarks to standard error. Whatever an
// agent wrote is printed as plain text.
package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"ciurma/internal/diag"
	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// The exit codes.
const (
	exitFailed   = 1
	exitUsage    = 2
	exitRefused  = 3
	exitTimedOut = 4
)

// An exitStatus ends the program with a code of another's choosing, and no message.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

func exitWith(code int, err error) error {
	if err != nil || code == 0 {
		return err
	}
	return exitStatus(code)
}

// Main runs the command line, and returns the exit code.
func Main() int {
	code := execute()
	diag.Log("exit", slog.Int("code", code))
	return code
}

func execute() int {
	root := Root()
	parsed := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmd.ValidateFlagGroups()
		parsed = err == nil
		startLog(cmd)
		return err
	}
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if !parsed {
		err = usageError(cmd, err)
	}
	printError(err)
	return exitCode(err)
}

func printError(err error) { fmt.Fprintln(os.Stderr, "ciurma:", plain.Text(plain.Error(err))) }

func exitCode(err error) int {
	_, usage := errors.AsType[team.UsageError](err)
	switch {
	case usage:
		return exitUsage
	case errors.Is(err, context.DeadlineExceeded):
		return exitTimedOut
	case team.IsRefused(err):
		return exitRefused
	}
	return exitFailed
}

// Root returns the tree of commands. It sets none of cobra's templates: one would
// make the linker keep every exported method, and the binary a fifth larger.
func Root() *cobra.Command {
	a := &app{}
	root := &cobra.Command{
		Use:   "ciurma",
		Short: "Run a team of coding agents, each in a pane of its own",
		Long: `ciurma runs a team of coding agents: a lead, and teammates that are each a process in their own
tmux or iTerm2 pane. They share a task list and write to each other by name.

A member may be written as alice, Alice or @alice, and a task as 3 or '#3'. A time with no unit is in seconds.

Exit codes: 0 done, 1 failed, 2 usage, 3 refused, 4 timed out.`,
		Example: `  ciurma start "Have three teammates review this branch"
  ciurma status`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().StringVar(&a.teamName, "team", "", "the team's `NAME`; by default $CIURMA_TEAM, or the one running here")
	root.PersistentFlags().StringVar(&a.as, "as", "", "act as the member `NAME` (only you, not an agent)")
	complete(root, "team", a.teamNames)
	complete(root, "as", a.memberNames)

	cobra.EnableCommandSorting, cobra.EnableCaseInsensitive = false, true
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"The team", []*cobra.Command{a.start(), a.run(), a.attach(), a.resume(), a.pause(), a.continueTeam(), a.stop()}},
		{"Teammates", []*cobra.Command{a.spawn(), a.shutdown(), a.restart(), a.interrupt(), a.focus(), a.diff(), a.land(), a.merge()}},
		{"Messages and tasks", []*cobra.Command{a.send(), a.inbox(), a.task(), a.wait()}},
		{"Permissions", []*cobra.Command{a.approvals(), a.approve(), a.deny(), a.allow(), a.trust()}},
		{"Looking and tidying", []*cobra.Command{a.status(), a.board(), a.log(), a.report(), a.teams(), a.roles(), a.crew(), a.doctor(), a.clean()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			completeCrewFlags(cmd)
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(a.plumbing()...)
	return root
}
