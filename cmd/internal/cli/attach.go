package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"ciurma/internal/team"
	"ciurma/supervisor"
)

func (a *app) attach() *cobra.Command {
	return &cobra.Command{
		Use:     "attach",
		Short:   "Show a team's tmux panes in this terminal",
		Example: "  ciurma attach --team build",
		Args:    takes(0, 0),
		RunE: a.withTeam(func(ctx context.Context, t team.Team, _ []string) error {
			return supervisor.Attach(ctx, t, os.Environ())
		}),
	}
}
