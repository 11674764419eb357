package cli

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"ciurma/internal/typed"
	"ciurma/supervisor"
)

func (a *app) shutdown() *cobra.Command {
	r := supervisor.ShutdownRequest{Patience: supervisor.ShutdownPatience}
	cmd := &cobra.Command{
		Use:   "shutdown NAME...|all",
		Short: "Ask teammates to leave",
		Long: `Ask teammates to leave, all at once, and return when they have gone. Each may decline with a reason
(exit code 3). With no answer in time it gets TERM and then KILL. A worker finishes its command
first, and a command member gets TERM at once. Its unfinished tasks are released. With all, one that
is idle with no open task, mail or background job is stopped without being asked.`,
		Example: `  ciurma shutdown alice
  ciurma shutdown alice bob --force
  ciurma shutdown all`,
		Args:              takes(1, math.MaxInt),
		ValidArgsFunction: nameSource(a.recipients).complete,
		RunE: func(cmd *cobra.Command, args []string) error {
			actor, err := a.actor(readWrite)
			if err != nil {
				return err
			}
			return interruptibly(cmd.Context(), func(ctx context.Context) error {
				report, err := supervisor.ShutdownEach(ctx, actor, typed.List(args...), r)
				remarkEach(report)
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&r.Force, "force", false, "do not ask")
	cmd.Flags().StringVar(&r.Reason, "reason", "", "`TEXT` to tell them")
	cmd.Flags().Var((*duration)(&r.Patience), "timeout", "how long each has to answer")
	return cmd
}
