package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// promptWidth is how many columns of a first prompt the table of teams shows.
const promptWidth = 60

func (a *app) teams() *cobra.Command {
	var asJSON bool
	return jsonFlag(&cobra.Command{
		Use:     "teams",
		Short:   "List the teams, the latest first, Claude Code's own included",
		Long:    "List the teams, the latest first, each with its folder, branch and first prompt. Claude Code's own are included.",
		Example: "  ciurma teams",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			teams, err := listTeams()
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(teams)
			case len(teams) == 0:
				remark("no teams: start one with 'ciurma start'")
				return nil
			}
			rows := make([][]string, len(teams))
			for i, t := range teams {
				rows[i] = []string{
					t.Name, string(t.State), strconv.Itoa(t.Members), t.StartedAt.Local().Format("2006-01-02 15:04"),
					t.Dir, t.Branch, plain.Short(t.Prompt, promptWidth), t.Error,
				}
			}
			return printTable([]string{"TEAM", "STATE", "MEMBERS", "STARTED", "DIRECTORY", "BRANCH", "PROMPT", "PROBLEM"}, rows)
		},
	}, &asJSON)
}

func listTeams() ([]team.Summary, error) {
	root, err := root(team.Identify())
	if err != nil {
		return nil, err
	}
	return team.List(root)
}
