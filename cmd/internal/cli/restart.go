package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ciurma/internal/team"
	"ciurma/supervisor"
)

func (a *app) restart() *cobra.Command {
	var (
		r     supervisor.HandoverRequest
		fresh bool
	)
	cmd := a.onMember("restart", "Launch a teammate again, with its conversation, task and mail", func(ctx context.Context, actor team.Actor, name string) (err error) {
		switch {
		case !fresh && r != supervisor.HandoverRequest{}:
			return team.UsageError("--agent, --model and --note are for a new conversation: add --fresh")
		case !fresh:
			return supervisor.Restart(ctx, actor, name)
		}
		r.Name = name
		if r.Note, err = textOrStdin(ctx, r.Note); err != nil {
			return err
		}
		report, err := supervisor.HandOver(ctx, actor, r)
		remarkEach(report)
		return err
	})
	cmd.Long = `Launch a teammate again, with its conversation, task and mail.
With --fresh it is handed over to a new conversation, which keeps its name, pane, task, worktree and mail.
ciurma writes the first message from the record, so this works with a full context or at a usage limit.
If it fails, the old conversation stays. Only you may hand over team-lead; the teammates work on meanwhile.`
	cmd.Example += `
  ciurma restart alice --fresh --note "The parser is done; only its tests are left"
  ciurma restart team-lead --fresh --agent codex`
	flags := cmd.Flags()
	flags.BoolVar(&fresh, "fresh", false, "hand its work over to a new conversation")
	choiceFlag(cmd, &r.Agent, "agent", supervisor.Agents, "with --fresh, the `AGENT` that takes over; by default the same")
	flags.StringVar(&r.Model, "model", "", "with --fresh, its `MODEL`")
	flags.StringVar(&r.Note, "note", "", "with --fresh, `TEXT` for the first message, or - for standard input")
	return cmd
}
