package cli

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"ciurma/internal/effect"
	"ciurma/internal/team"
	"ciurma/internal/typed"
	"ciurma/supervisor"
)

func (a *app) approve() *cobra.Command {
	var all, forTeam bool
	cmd := &cobra.Command{
		Use:   "approve ID... | NAME... | --all",
		Short: "Allow waiting requests (only you, not an agent)",
		Long: `Allow the requests with these ids, those of these members, or all of them, and print each.
A name and --all mean the requests that wait now, plans included, and none that comes later.
A request to land is approved only by its id, and never for the team.
If an id or a name has no request waiting, nothing is approved.`,
		Example: `  ciurma approve 4f2a91 07c3be
  ciurma approve alice
  ciurma approve --all
  ciurma approve 4f2a91 --for-team`,
		Args: func(cmd *cobra.Command, args []string) error {
			if !all {
				return takes(1, math.MaxInt)(cmd, typed.List(args...))
			}
			if len(args) > 0 {
				return errors.New("give either --all or ids and names")
			}
			return nil
		},
		ValidArgsFunction: nameSource(a.approvalIDs).complete,
		RunE: a.withActor(func(ctx context.Context, actor team.Actor, args []string) error {
			if !actor.Person { // the supervisor refuses, and says whom to ask
				return supervisor.Decide(ctx, actor, supervisor.Verdict{})
			}
			waiting, err := supervisor.Approvals(ctx, actor)
			if err == nil && !all {
				waiting, err = chooseRequests(actor.Team, waiting, args)
			}
			if err != nil {
				return err
			}
			if len(waiting) == 0 {
				remark("nothing waits for approval")
			}
			return approveEach(ctx, actor, waiting, args, forTeam)
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "allow every request that waits now")
	cmd.Flags().BoolVar(&forTeam, "for-team", false, "allow that same action for every teammate, or all mail between that pair, until the team ends")
	return timeoutFlag(cmd)
}

// chooseRequests returns those that the arguments mean, oldest first. An id goes before a name that is spelt the same.
func chooseRequests(t team.Team, waiting []supervisor.Approval, args []string) ([]supervisor.Approval, error) {
	chosen := map[string]bool{}
	for _, arg := range typed.List(args...) {
		id, name := typed.RequestID(arg), t.ResolveName(arg)
		meant := filterRequests(waiting, func(r supervisor.Approval) bool { return r.ID == id })
		if len(meant) == 0 {
			meant = filterRequests(waiting, func(r supervisor.Approval) bool { return r.Member == name })
		}
		answerable := filterRequests(meant, func(r supervisor.Approval) bool { return whyLeft(r, args) == "" })
		switch _, err := t.Member(name); {
		case len(meant) == 0 && err == nil:
			return nil, team.Refusef("%s has no request waiting, so nothing was approved; 'ciurma approvals' lists those that do", name)
		case len(meant) == 0:
			return nil, team.Refusef("no request %.20q is waiting, and no member has that name, so nothing was approved; 'ciurma approvals' lists the rest", id)
		case len(answerable) == 0:
			return nil, team.Refusef("%s", whyLeft(meant[0], args))
		}
		for _, r := range meant {
			chosen[r.ID] = true
		}
	}
	return filterRequests(waiting, func(r supervisor.Approval) bool { return chosen[r.ID] }), nil
}

func filterRequests(requests []supervisor.Approval, keep func(supervisor.Approval) bool) []supervisor.Approval {
	return slices.DeleteFunc(slices.Clone(requests), func(r supervisor.Approval) bool { return !keep(r) })
}

// whyLeft explains a request that the arguments take in and cannot approve. It is "" for any other.
func whyLeft(r supervisor.Approval, args []string) string {
	isID := func(arg string) bool { return typed.RequestID(arg) == r.ID }
	switch kind := effect.Kind(r.Kind); {
	case kind == effect.Question:
		return r.ID + " is a question, to be answered in its pane: 'ciurma focus " + r.Member + "'"
	case kind == effect.Landing && !slices.ContainsFunc(typed.List(args...), isID):
		return r.ID + " is a request to land, which is approved only by its id: 'ciurma approve " + r.ID + "'"
	}
	return ""
}

// approveEach goes on past a request that has left the queue, and fails for that only if all have.
func approveEach(ctx context.Context, actor team.Actor, requests []supervisor.Approval, args []string, forTeam bool) error {
	headlines := make([]string, len(requests))
	for i, r := range requests {
		headlines[i] = previewOf(actor, r).Headline // before any edit is made
	}
	var approved int
	var gone error
	for i, r := range requests {
		if why := whyLeft(r, args); why != "" {
			remark("%s", why)
			continue
		}
		switch err := supervisor.Decide(ctx, actor, supervisor.Verdict{ID: r.ID, Allow: true, ForTeam: forTeam}); {
		case team.IsRefused(err) && effect.Kind(r.Kind) == effect.Landing: // it may be for another reason
			gone = err
			if len(requests) > 1 {
				remark("%v", err)
			}
		case team.IsRefused(err):
			gone = err
			remark("%s was answered meanwhile, or withdrawn: %s %s", r.ID, r.Member, headlines[i])
		case err != nil:
			return err
		default:
			approved++
			if err := printLine("approved %s  %s %s", r.ID, r.Member, headlines[i]); err != nil {
				return err
			}
			if effect.Kind(r.Kind) == effect.Landing {
				remark("the landing has begun: 'ciurma log --follow' will show how it ends")
			}
		}
	}
	if approved == 0 {
		return gone
	}
	return nil
}
