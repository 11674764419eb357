package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/internal/typed"
	"ciurma/supervisor"
)

func (a *app) approvals() *cobra.Command {
	var asJSON bool
	return jsonFlag(timeoutFlag(&cobra.Command{
		Use:     "approvals",
		Short:   "List the permissions and plans that wait for you, in full",
		Example: "  ciurma approvals",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			actor, err := a.actor(readOnly)
			if err != nil {
				return err
			}
			ctx, cancel := withTimeout(cmd)
			defer cancel()
			waiting, err := supervisor.Approvals(ctx, actor)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(waiting)
			case len(waiting) == 0:
				remark("nothing waits for approval")
			}
			for _, request := range waiting {
				var input bytes.Buffer
				_ = json.Indent(&input, request.Input, "  ", "  ") // it came as JSON
				if err := printLine("%s  %s asks (%s): %s\n  %s", request.ID, request.Member, request.Kind, plain.Line(request.Tool), &input); err != nil {
					return err
				}
			}
			return nil
		},
	}), &asJSON)
}

func (a *app) approve() *cobra.Command {
	verdict := supervisor.Verdict{Allow: true}
	cmd := &cobra.Command{
		Use:   "approve ID",
		Short: "Allow a waiting request (only you, not an agent)",
		Example: `  ciurma approve 4f2a91
  ciurma approve 4f2a91 --for-team`,
		Args:              takes(1, 1),
		ValidArgsFunction: completeArgs(a.approvalIDs),
		RunE: a.withActor(func(ctx context.Context, actor team.Actor, args []string) error {
			verdict.ID = typed.RequestID(args[0])
			return supervisor.Decide(ctx, actor, verdict)
		}),
	}
	cmd.Flags().BoolVar(&verdict.ForTeam, "for-team", false, "allow that same action for every teammate, or all mail between that pair, until the team ends")
	return timeoutFlag(cmd)
}

func (a *app) deny() *cobra.Command {
	return timeoutFlag(&cobra.Command{
		Use:               "deny ID [REASON]",
		Short:             "Deny a waiting request (only you, not an agent)",
		Example:           `  ciurma deny 4f2a91 "Use the staging database"`,
		Args:              takes(1, math.MaxInt),
		ValidArgsFunction: completeArgs(a.approvalIDs),
		RunE: a.withActor(func(ctx context.Context, actor team.Actor, args []string) error {
			return supervisor.Decide(ctx, actor, supervisor.Verdict{ID: typed.RequestID(args[0]), Reason: strings.Join(args[1:], " ")})
		}),
	})
}
