package cli

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"ciurma/internal/team"
)

func (a *app) send() *cobra.Command {
	var (
		letter       team.Letter
		wait, asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "send NAME[,NAME...]|all TEXT|-",
		Short: "Send a message, and print its id",
		Long: `Send a message to members by name, or to all who are running. Once the id is printed the message
is on disk, and stays there until the recipient has taken it. With --interrupt a model's turn
ends by its next tool boundary, and the message begins the next.`,
		Example: `  ciurma send alice "Use the v2 schema"
  ciurma send alice "Stop: that table is in use" --interrupt
  git diff | ciurma send alice,bob - --wait`,
		Args:              takes(2, math.MaxInt),
		ValidArgsFunction: completeArgs(a.recipients),
		RunE: a.withActor(func(ctx context.Context, actor team.Actor, args []string) (err error) {
			to, text := recipientsAndText(args)
			if letter.Text, err = textOrStdin(ctx, text); err != nil {
				return err
			}
			since := *actor.Team.RecentHistory(0)
			receipts, failed := actor.Send(ctx, to, letter)
			if err := printReceipts(receipts, asJSON); err != nil || failed != nil || !wait {
				return cmp.Or(failed, err)
			}
			for _, receipt := range receipts {
				if err := actor.Team.AwaitDelivery(ctx, since, receipt); err != nil {
					return err
				}
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&wait, "wait", false, "return only once it is delivered")
	cmd.Flags().BoolVar(&letter.Marks.Interrupts, "interrupt", false, "end the recipient's turn first (only you and the lead)")
	cmd.Flags().StringVar(&letter.Summary, "summary", "", "a few words of `TEXT` for lists")
	return jsonFlag(timeoutFlag(cmd), &asJSON)
}

func printReceipts(receipts []team.Receipt, asJSON bool) error {
	if asJSON && receipts != nil {
		return printJSON(receipts)
	}
	sent := slices.DeleteFunc(slices.Clone(receipts), func(r team.Receipt) bool { return r.Error != "" })
	for _, receipt := range sent {
		remark("%s", receipt)
	}
	if len(sent) == 0 {
		return nil
	}
	return printLine("%s", sent[0].ID)
}
