package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ciurma/supervisor"
)

func (a *app) shutdown() *cobra.Command {
	r := supervisor.ShutdownRequest{Patience: supervisor.ShutdownPatience}
	cmd := &cobra.Command{
		Use:   "shutdown NAME",
		Short: "Ask a teammate to leave",
		Long: `Ask a teammate to leave, and return when it has gone. It may decline with a reason (exit code 3).
With no answer in time it gets TERM and then KILL. A worker finishes its command first, and a
command member gets TERM at once. Its unfinished tasks are released.`,
		Example: `  ciurma shutdown alice
  ciurma shutdown alice --force`,
		Args:              takes(1, 1),
		ValidArgsFunction: completeArgs(a.memberNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			actor, err := a.actor(readWrite)
			if err != nil {
				return err
			}
			r.Name = actor.Team.ResolveName(args[0])
			return interruptibly(cmd.Context(), func(ctx context.Context) error {
				report, err := supervisor.Shutdown(ctx, actor, r)
				remarkEach(report)
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&r.Force, "force", false, "do not ask")
	cmd.Flags().StringVar(&r.Reason, "reason", "", "`TEXT` to tell the teammate")
	cmd.Flags().Var((*duration)(&r.Patience), "timeout", "how long it has to answer")
	return cmd
}
