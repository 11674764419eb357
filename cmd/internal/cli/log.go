package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"ciurma/internal/prose"
	"ciurma/internal/team"
)

func (a *app) log() *cobra.Command {
	var follow, asJSON bool
	cmd := &cobra.Command{
		Use:   "log [NAME]",
		Short: "Print the team's history, or one member's with its last output",
		Example: `  ciurma log --follow
  ciurma log alice`,
		Args:              takes(0, 1),
		ValidArgsFunction: completeArgs(a.memberNames),
		RunE: a.withTeam(func(ctx context.Context, t team.Team, args []string) error {
			name, history := strings.Join(args, ""), t.History()
			events, err := t.Events(history, name)
			switch {
			case err != nil:
				return err
			case asJSON && !follow:
				return printJSON(events)
			}
			for _, e := range events {
				if err := printEvent(e, asJSON); err != nil {
					return err
				}
			}
			if !follow {
				return nil
			}
			return t.Follow(ctx, history, func(e team.Event) {
				if e.Concerns(name) {
					_ = printEvent(e, asJSON) // a closed pipe ends the process
				}
			})
		}),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing events as they come; with --json, one to a line")
	return jsonFlag(timeoutFlag(cmd), &asJSON)
}

func printEvent(e team.Event, asJSON bool) error {
	if asJSON {
		return writeJSON(e, "")
	}
	_, err := fmt.Println(prose.Event(e))
	return err
}
