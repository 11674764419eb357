package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"ciurma/supervisor"
)

func (a *app) doctor() *cobra.Command {
	var (
		o            = supervisor.Options{Agent: "worker"}
		live, asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check this machine, and give the fix for each finding",
		Long: `Check tmux, it2, git, the agent CLIs, the root folder, the settings, stuck locks and leftovers. With
--live, also run a small team in this terminal, for up to a minute, and check its pane marks, labels,
focus, a hidden pane, orphans, a message, and the cost of a call and a flush. That output is fit to
paste into a report. The exit code is 1 if a check fails.`,
		Example: `  ciurma doctor
  ciurma doctor --live --json >report.json
  ciurma doctor --live --agent claude`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if o, err = withProcessInfo(o); err != nil {
				return err
			}
			var findings []supervisor.Finding
			err = bounded(cmd, func(ctx context.Context) error {
				findings = examine(ctx, o, live)
				return printFindings(findings, asJSON)
			})
			if err == nil && slices.ContainsFunc(findings, func(f supervisor.Finding) bool { return f.Level == supervisor.Fail }) {
				return exitStatus(exitFailed)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&live, "live", false, "try a real team, and what ciurma assumes of this terminal and system")
	choiceFlag(cmd, &o.Agent, "agent", supervisor.Agents, "the `AGENT` of the teammate for --live; a CLI runs on your own login, for one turn")
	return jsonFlag(timeoutFlag(cmd), &asJSON)
}

func examine(ctx context.Context, o supervisor.Options, live bool) []supervisor.Finding {
	if !live {
		return supervisor.Examine(ctx, o)
	}
	own := supervisor.Finding{Level: supervisor.OK, Subject: "ciurma", Detail: version()}
	return append([]supervisor.Finding{own}, supervisor.ExamineLive(ctx, o)...)
}

func printFindings(findings []supervisor.Finding, asJSON bool) error {
	if asJSON {
		return printJSON(findings)
	}
	for _, f := range findings {
		if err := printLine("%-5s %-9s %s", f.Level, f.Subject, indent(f.Detail)); err != nil {
			return err
		}
	}
	return nil
}
