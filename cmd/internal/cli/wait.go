package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"ciurma/cmd/internal/board"
	"ciurma/internal/team"
)

func (a *app) wait() *cobra.Command {
	return timeoutFlag(&cobra.Command{
		Use:     "wait",
		Short:   "Wait until every task is completed",
		Long:    "Wait until every task is completed (exit code 0), or until none of the rest can proceed (exit code 1).\nIt then waits up to a minute for the final answers that are to be their results.\nWhile there is no task and a model lead is in its first turn, it goes on waiting, unless the lead is the caller.",
		Example: "  ciurma wait --timeout 10m && echo all done",
		Args:    takes(0, 0),
		RunE: a.withTeam(func(ctx context.Context, t team.Team, _ []string) error {
			var waiter string
			if caller := team.Identify(); caller.Team == t {
				waiter = caller.Name
			}
			if !isTerminal(os.Stderr) {
				return t.AwaitTasks(ctx, waiter, func(team.Progress) {})
			}
			defer fmt.Fprintln(os.Stderr)
			return t.AwaitTasks(ctx, waiter, func(p team.Progress) {
				width, _, _ := term.GetSize(int(os.Stderr.Fd()))
				fmt.Fprint(os.Stderr, "\r", board.Bar(p, min(max(width, 21), 80)-1), "\x1b[K")
			})
		}),
	})
}
