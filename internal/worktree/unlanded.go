package worktree

import "context"

// Unlanded lists the commits behind commit that the lead's branch has neither merged
// nor squashed, newest first, each as its short id and its subject.
func (t Tree) Unlanded(ctx context.Context, commit string) ([]string, error) {
	lead := t.lead()
	common, err := lead.commonDir(ctx)
	if err != nil {
		return nil, err
	}
	head, err := lead.resolve(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	squashed, err := lead.squashedInto(ctx, common, head)
	if err != nil {
		return nil, err
	}
	return revList(ctx, lead, []string{commit}, append(squashed, head), "--topo-order", "--no-commit-header", "--format=%h %s")
}
