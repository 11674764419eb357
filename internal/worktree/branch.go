package worktree

import (
	"context"
	"strings"
	"time"
)

// CurrentBranch names the branch that is checked out in dir. It returns "" if
// none is, if dir is in no repository, or if git is missing or slow.
func CurrentBranch(ctx context.Context, dir string) string {
	const timeout = 2 * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	ref, err := output(ctx, gitCommand(ctx, dir, "symbolic-ref", "--quiet", "HEAD"))
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(ref, "refs/heads/")
}
