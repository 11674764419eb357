package cli

import (
	"cmp"
	"context"
	"math"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"ciurma/internal/team"
	"ciurma/internal/typed"
)

func (a *app) land() *cobra.Command {
	req := team.LandRequest{Output: os.Stderr}
	var check string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "land NAME...|all",
		Short: "Merge teammates' branches, and move yours only to a commit that passed the check",
		Long: `Merge each branch onto the result so far in a scratch worktree, blockers first, and run checkCommand
there. Your branch moves to exactly the commit that passed. A conflict or a failed check is sent to the
teammate, and a branch with an open task or uncommitted work is passed over. If any branch did not
land, the exit code is 3. The check runs your teammates' code as you.`,
		Example: `  ciurma land all
  ciurma land alice bob --squash --check 'make test'`,
		Args:              takes(1, math.MaxInt),
		ValidArgsFunction: nameSource(a.recipients).complete,
	}
	cmd.RunE = a.withActor(func(ctx context.Context, actor team.Actor, names []string) error {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a reader that leaves must not end this process during a check
		req.Names = typed.List(names...)
		if cmd.Flags().Changed("check") {
			req.Check = &check
		}
		landings, err := actor.Land(ctx, req)
		if landings == nil && err != nil {
			return err
		}
		return cmp.Or(err, printLandings(landings, asJSON), landings.Err())
	})
	cmd.Flags().BoolVar(&req.Squash, "squash", false, "make one commit for each branch, with a message from its tasks")
	cmd.Flags().BoolVar(&req.DryRun, "dry-run", false, "merge and check, but move nothing and tell nobody")
	cmd.Flags().StringVar(&check, "check", "", "run `CMD` in place of checkCommand")
	return timeoutFlag(jsonFlag(cmd, &asJSON))
}

func printLandings(landings team.Landings, asJSON bool) error {
	switch {
	case asJSON:
		return printJSON(append(team.Landings{}, landings...))
	case len(landings) == 0:
		remark("no teammate has a worktree, so there is nothing to land")
		return nil
	}
	return printTable(landings.Table())
}
