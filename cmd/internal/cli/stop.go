package cli

import (
	"cmp"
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
		RunE: func(cmd *cobra.Command, _ []string) error {
			caller := team.Identify()
			t, err := a.teamToStop(caller)
			if err != nil {
				return err
			}
			actor, err := caller.Actor(t, t.ResolveName(a.as))
			if err != nil {
				return err
			}
			return bounded(cmd, func(ctx context.Context) error {
				summary, err := supervisor.Stop(ctx, actor, os.Environ(), force)
				remarkEach(summary)
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "kill at once, whatever is locked, frozen or missing")
	return timeoutFlag(cmd)
}

// teamToStop is findTeam that also finds a team whose files are damaged or gone.
func (a *app) teamToStop(caller team.Caller) (team.Team, error) {
	t, notFound := a.findTeam(caller, readWrite)
	if notFound == nil || t.Name != "" && t.MetaLost() {
		return t, nil
	}
	root, err := root(caller)
	if err != nil {
		return t, err
	}
	dir, _ := os.Getwd() // without it, only a name finds the team
	if t, found := team.FindByProcesses(root, cmp.Or(a.teamName, os.Getenv(team.EnvTeam)), dir); found {
		return t, nil
	}
	return t, notFound
}
