package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"ciurma/internal/prose"
	"ciurma/internal/team"
	"ciurma/supervisor"
)

func (a *app) attach() *cobra.Command {
	return &cobra.Command{
		Use:     "attach",
		Short:   "Show a team's tmux panes in this terminal",
		Long:    "Show a team's tmux panes in this terminal. If the team ends meanwhile, print the summary that start does.",
		Example: "  ciurma attach --team build",
		Args:    takes(0, 0),
		RunE: a.withTeam(func(ctx context.Context, t team.Team, _ []string) error {
			if err := supervisor.Attach(ctx, t, os.Environ()); err != nil {
				return err
			}
			for _, line := range prose.Parting(t) {
				remark("ciurma: %s", line) // as start does, after another program has had the terminal
			}
			return nil
		}),
	}
}
