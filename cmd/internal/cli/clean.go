package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"ciurma/internal/team"
	"ciurma/supervisor"
)

func (a *app) clean() *cobra.Command {
	var (
		options supervisor.CleanOptions
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "clean",
		Short: "List and remove what dead teams left",
		Long: `End the teams that crashed, with any process or pane of theirs; they can still be resumed. Remove the
tasks and history of teams that ended more than cleanupPeriodDays ago. A live team, another
program's team, and a worktree with work in it are never touched.`,
		Example: `  ciurma clean --dry-run
  ciurma clean --team build`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if options.Root, err = root(team.Identify()); err != nil {
				return err
			}
			options.Env = os.Environ()
			if a.teamName != "" {
				t, err := team.Named(options.Root, a.teamName)
				if err != nil {
					return err
				}
				options.Team = t.Name
			}
			var found []supervisor.Leftover
			err = bounded(cmd, func(ctx context.Context) (err error) {
				found, err = supervisor.Clean(ctx, options)
				return err
			})
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(found)
			case len(found) == 0:
				remark("nothing to clean")
				return nil
			}
			rows := make([][]string, len(found))
			for i, l := range found {
				rows[i] = []string{l.Team, l.Action, l.What}
				if options.DryRun {
					rows[i][1] = "would be " + l.Action
				}
			}
			return printTable([]string{"TEAM", "ACTION", "WHAT"}, rows)
		},
	}
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "only list")
	return jsonFlag(timeoutFlag(cmd), &asJSON)
}
