package cli

import (
	"context"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"ciurma/internal/report"
	"ciurma/internal/team"
	"ciurma/supervisor"
)

// maxPullRequest is how many characters GitHub takes in a description or a comment.
const maxPullRequest = 65536

func (a *app) report() *cobra.Command {
	var asJSON bool
	return jsonFlag(timeoutFlag(&cobra.Command{
		Use:   "report",
		Short: "Print what a team was asked and what came of it, as Markdown",
		Long: `Print a team's prompt, its lead's answer, each teammate's findings, the tasks and their results,
branches, tokens and time, as Markdown for a pull request. The team may be running or have ended.
By default it is this folder's latest. The exit code does not depend on the team's outcome.`,
		Example: `  ciurma report | gh pr create --title "Add search" --body-file -
  ciurma report --team build --json | jq -r .answer`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			reader, err := a.reportReader(asJSON)
			if err != nil {
				return err
			}
			return bounded(cmd, func(ctx context.Context) error {
				r, err := report.For(ctx, reader, supervisor.Record)
				switch {
				case err != nil:
					return err
				case asJSON:
					return printJSON(r)
				}
				return printMarkdown(r.Markdown())
			})
		},
	}), &asJSON)
}

// reportReader returns the caller, in the team that is named, or the caller's own, or else this folder's latest.
func (a *app) reportReader(exactName bool) (reader team.Actor, err error) {
	caller := team.Identify()
	var t team.Team
	switch {
	case a.teamName == "" && caller.Team.Name == "" && os.Getenv(team.EnvTeam) == "":
		t, err = latestTeam(caller)
	case exactName:
		t, err = a.findTeam(caller, readOnly)
	default:
		t, _, err = a.teamToBrowse(caller) // the report names its team
	}
	if err != nil {
		return reader, err
	}
	return caller.Actor(t, t.ResolveName(a.as))
}

// latestTeam returns the team that ciurma last ran here, or failing that the one that another program runs here.
func latestTeam(caller team.Caller) (team.Team, error) {
	root, err := root(caller)
	if err != nil {
		return team.Team{}, err
	}
	dir, err := workingDir()
	if err != nil {
		return team.Team{}, err
	}
	t, err := team.Latest(root, dir)
	if err != nil {
		if other, none := team.Find(root, dir, false); none == nil {
			return other, nil
		}
	}
	return t, err
}

func printMarkdown(text string) error {
	if n := utf8.RuneCountInString(text); n > maxPullRequest {
		remark("the report has %d characters, and GitHub takes %d in a description: attach it as a file", n, maxPullRequest)
	}
	return printLine("%s", strings.TrimSuffix(text, "\n"))
}
