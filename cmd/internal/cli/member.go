package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ciurma/internal/team"
	"ciurma/supervisor"
)

// onMember makes a command that does one thing to one member.
func (a *app) onMember(use, short string, do func(context.Context, team.Actor, string) error) *cobra.Command {
	return timeoutFlag(&cobra.Command{
		Use:               use + " NAME",
		Short:             short,
		Example:           "  ciurma " + use + " alice",
		Args:              takes(1, 1),
		ValidArgsFunction: completeArgs(a.memberNames),
		RunE: a.withActor(func(ctx context.Context, actor team.Actor, args []string) error {
			return do(ctx, actor, actor.Team.ResolveName(args[0]))
		}),
	})
}

func (a *app) interrupt() *cobra.Command {
	return a.onMember("interrupt", "End a member's turn, or the command that it is running", supervisor.Interrupt)
}

func (a *app) focus() *cobra.Command {
	return a.onMember("focus", "Give the keyboard to a member's pane", supervisor.Focus)
}

func (a *app) merge() *cobra.Command {
	cmd := a.onMember("merge", "Merge a teammate's branch into the lead's", func(ctx context.Context, actor team.Actor, name string) error {
		outcome, err := actor.Merge(ctx, name)
		if err == nil {
			remark("%s", outcome)
		}
		return err
	})
	cmd.Long = `Merge the branch of a teammate's worktree into the lead's. A conflict, or uncommitted work in the
way, leaves both sides as they were and names the files. The teammate is sent a conflict to resolve.
It runs no check, and only warns of an open task: 'ciurma land' is the careful way.`
	return cmd
}
