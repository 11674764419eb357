package cli

import (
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
--live, also open one real pane, pass one message and check the clean-up.
The exit code is 1 if a check fails.`,
		Example: `  ciurma doctor
  ciurma doctor --live --agent claude`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if o, err = withProcessInfo(o); err != nil {
				return err
			}
			ctx, cancel := withTimeout(cmd)
			defer cancel()
			findings := supervisor.Examine(ctx, o)
			if live {
				findings = append(findings, supervisor.Rehearse(ctx, o))
			}
			if err := printFindings(findings, asJSON); err != nil {
				return err
			}
			if slices.ContainsFunc(findings, func(f supervisor.Finding) bool { return f.Level == supervisor.Fail }) {
				return exitStatus(exitFailed)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&live, "live", false, "try a real team of two")
	choiceFlag(cmd, &o.Agent, "agent", supervisor.Agents, "the `AGENT` of the teammate for --live; a CLI runs on your own login, for one turn")
	return jsonFlag(timeoutFlag(cmd), &asJSON)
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
