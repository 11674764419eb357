package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"ciurma/cmd/internal/preview"
	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/internal/typed"
	"ciurma/supervisor"
)

func (a *app) approvals() *cobra.Command {
	var asJSON bool
	return jsonFlag(timeoutFlag(&cobra.Command{
		Use:     "approvals",
		Short:   "Show the permissions, plans and landings that wait for you, and what each would do",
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
				if err := printRequest(actor, request); err != nil {
					return err
				}
			}
			return nil
		},
	}), &asJSON)
}

func previewOf(actor team.Actor, request supervisor.Approval) *preview.Preview {
	member, _ := actor.Team.Member(request.Member) // with no folder, paths are shown whole
	return preview.New(request, member.Dir, actor)
}

// printRequest breaks long lines itself on a terminal, where the rest of one could pass for another.
func printRequest(actor team.Actor, request supervisor.Approval) error {
	const indent, headlineWidth = "  ", 100
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	onTerminal := err == nil
	p := previewOf(actor, request)
	rows, _ := p.Rows(max(width-len(indent), 0), onTerminal && os.Getenv("NO_COLOR") == "")
	heading := request.ID + "  " + plain.Line(request.Member) + " " + p.Headline
	rows = slices.Insert(rows, 0, ansi.Truncate(heading, cmp.Or(width, headlineWidth), "…"))
	if len(request.Rules) > 0 {
		rows = append(rows, "for all like it: "+plain.Text(shellescape.QuoteCommand(append([]string{"ciurma", "allow"}, request.Rules...))))
	}
	_, err = fmt.Println(strings.Join(rows, "\n"+indent))
	return err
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
