package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"ciurma/internal/report"
	"ciurma/internal/team"
	"ciurma/supervisor"
)

func (a *app) run() *cobra.Command {
	var o supervisor.Options
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "run [PROMPT] [-- AGENT FLAGS]",
		Short: "Run a team to its end with nobody there, and print its answer",
		Long: `Run a team until it is quiet and nothing more can proceed. It takes start's flags, and needs no terminal
and no tmux. Progress goes to standard error, and the lead's final answer to standard output.

Nobody is there to approve, so a request that no rule allows is denied and reported. A dialog that
needs a person ends the run, and so does the token cap. However it ends, the team can be resumed.

The exit code is 0 if no task is left unfinished and the lead's last turn did not fail, 4 at
--timeout, and otherwise 1.`,
		Example: `  ciurma run --crew review --timeout 20m > review.md
  ciurma run --permission-mode acceptEdits --allow 'Bash(make test)' "Have two teammates fix the tests"
  ciurma run --crew ci/checks.md --set target=lint --json | jq .outcome`,
		Args: takesBeforeDash(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.runLead(cmd, withStartArgs(cmd, args, o), func(ctx context.Context, o supervisor.Options) (int, error) {
				return runToEnd(ctx, o, asJSON)
			})
		},
	}
	a.startFlags(cmd, &o)
	flags := jsonFlag(leadFlags(cmd, &o), &asJSON).Flags()
	flags.Lookup("detach").Hidden = true // it is refused, with advice
	flags.Lookup("max-tokens").Usage = "end the run after `N` input, output and cache-write tokens, such as 2M; 0 is no cap"
	return cmd
}

func runToEnd(ctx context.Context, o supervisor.Options, asJSON bool) (code int, err error) {
	// A reader that leaves must not end this process while the team runs. To ignore the signal would pass that on to the members.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ending := []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP}
	ctx, stop := signal.NotifyContext(ctx, ending...) // at a terminal too
	defer stop()
	result, err := supervisor.Run(ctx, o)
	signal.Reset(ending...) // nothing is left to tidy, and a reader may never take the answer
	if err != nil {
		return 0, err
	}
	verdict := team.Verdict{Outcome: team.RunOutcome(result.Outcome), Reason: result.Reason}
	r, err := report.OfRun(context.WithoutCancel(ctx), result.Team, verdict)
	switch {
	case asJSON:
		err = errors.Join(err, printJSON(r))
	case r.Answer != "":
		err = errors.Join(err, printLine("%s", r.Answer))
	}
	if verdict.Outcome == team.RunDone {
		return 0, err
	}
	printError(errors.Join(errors.New(verdict.Reason), err))
	if verdict.Outcome == team.RunTimeout {
		return exitTimedOut, nil
	}
	return exitFailed, nil
}
