package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"ciurma/cmd/internal/mcp"
	"ciurma/internal/popup"
	"ciurma/internal/team"
	"ciurma/supervisor"
)

// plumbing returns the commands that ciurma and the agents run, and users do not.
func (a *app) plumbing() []*cobra.Command {
	fromFile := func(run func(context.Context, string) error) runFunc {
		return func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args[0]) }
	}
	helper := func(cmd *cobra.Command, _ []string) error {
		return exitWith(supervisor.Helper(cmd.Context(), cmd.Name(), os.Stdin, os.Stdout, os.Stderr))
	}
	serveTools := a.withActor(func(ctx context.Context, actor team.Actor, _ []string) error {
		return mcp.Serve(ctx, actor, version())
	})
	launched := map[string]string{logsByLaunch: "true"}
	commands := []*cobra.Command{
		{Use: "lead FILE", Short: "The lead process of a detached team", Annotations: launched, Args: takes(1, 1), RunE: fromFile(supervisor.Lead)},
		{Use: "runner FILE", Short: "A member's pane", Annotations: launched, Args: takes(1, 1), RunE: fromFile(supervisor.Runner)},
		{Use: "popup FILE", Short: "The board in a popup", Annotations: launched, Args: takes(1, 1), RunE: fromFile(becomeBoard)},
		{Use: "mcp", Short: "Serve the team tools over standard input and output", Args: takes(0, 0), RunE: serveTools},
	}
	for _, name := range supervisor.Helpers() {
		commands = append(commands, &cobra.Command{Use: name, Short: "A helper of a member's driver", Args: takes(0, 0), RunE: helper})
	}
	for _, cmd := range commands {
		cmd.Hidden = true
	}
	return commands
}

// becomeBoard refuses an agent, which would choose the environment of all that the board runs.
func becomeBoard(_ context.Context, path string) error {
	if err := team.Identify().OnlyUser("open the board in a popup"); err != nil {
		return err
	}
	return popup.Become(path)
}
