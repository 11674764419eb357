package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"ciurma/internal/team"
	"ciurma/supervisor"
)

func (a *app) stop() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:     "stop",
		Short:   "End the whole team",
		Long:    "End every member at once, and return when no process or pane is left. The tasks and the history stay.",
		Example: "  ciurma stop",
		Args:    takes(0, 0),
		RunE: a.withActor(func(ctx context.Context, actor team.Actor, _ []string) error {
			summary, err := supervisor.Stop(ctx, actor, os.Environ(), force)
			remarkEach(summary)
			return err
		}),
	}
	cmd.Flags().BoolVar(&force, "force", false, "kill at once, also a lead process that does not answer")
	return timeoutFlag(cmd)
}
