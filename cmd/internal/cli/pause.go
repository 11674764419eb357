package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"ciurma/internal/team"
)

func (a *app) pause() *cobra.Command {
	return timeoutFlag(&cobra.Command{
		Use:     "pause",
		Short:   "End the models' turns, and hold all mail, offers and spawns",
		Example: "  ciurma pause",
		Args:    takes(0, 0),
		RunE: a.withActor(func(ctx context.Context, actor team.Actor, _ []string) error {
			if err := actor.Pause(ctx, "paused by "+actor.Name); err != nil {
				return err
			}
			for _, p := range actor.Team.AwaitPaused(ctx) {
				remark("%s is %s (%s)", p.Name, p.State, cmp.Or(p.Activity.Reason, "it has not stopped yet"))
			}
			return nil
		}),
	})
}

func (a *app) continueTeam() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "continue",
		Short: "Let a paused team go on",
		Example: `  ciurma continue
  ciurma continue --max-tokens 2M`,
		Args: takes(0, 0),
	}
	cmd.RunE = a.withActor(func(ctx context.Context, actor team.Actor, _ []string) error {
		return actor.Continue(ctx, maxTokens(cmd))
	})
	return maxTokensFlag(timeoutFlag(cmd))
}
