package worktree

// Git does not know that a squash stands for other commits. So the repository's
// git folder has a list that does, with a line for each: the squash, and the tip
// that it was made of. A line counts only on a branch that has that squash.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	squashesFile = "ciurma-squashes"
	maxSquashes  = 1000 // the latest, which are all that count
)

func recordSquash(commonDir, squash, tip string) error {
	file, err := os.OpenFile(filepath.Join(commonDir, squashesFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "\n%s %s", squash, tip) // a line that a crash tore spoils no other
	return errors.Join(err, file.Sync(), file.Close())
}

// squashedInto lists the commits that a landing has squashed into one of heads.
// commonDir is the repository's git folder, if the caller knows it.
func (c checkout) squashedInto(ctx context.Context, commonDir string, heads ...string) (tips []string, err error) {
	if commonDir == "" {
		if commonDir, err = c.commonDir(ctx); err != nil {
			return nil, err
		}
	}
	list, err := os.ReadFile(filepath.Join(commonDir, squashesFile))
	if os.IsNotExist(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	lines := strings.Split(string(list), "\n")
	lines = lines[max(0, len(lines)-maxSquashes):]
	known, knownErr := revList(ctx, c, strings.Fields(strings.Join(lines, " ")), nil, "--no-walk") // git prunes what no branch has
	elsewhere, err := revList(ctx, c, known, heads)
	for _, line := range lines {
		squash, tip, _ := strings.Cut(line, " ")
		if slices.Contains(known, squash) && slices.Contains(known, tip) && !slices.Contains(elsewhere, squash) {
			tips = append(tips, tip)
		}
	}
	if err := errors.Join(knownErr, err); err != nil {
		return nil, err
	}
	return tips, nil
}

// withSquashes returns a commit with the files of head, whose history also has the tips that
// were squashed into head. Merged with that, a branch does not conflict with its own squash.
func (c checkout) withSquashes(ctx context.Context, head string, tips []string) (string, error) {
	if len(tips) == 0 {
		return head, nil
	}
	return c.privateCommit(ctx, "squashes", head, append([]string{head}, tips...)...)
}

// unlanded lists the commits behind commit that head has neither merged nor squashed. The flags are rev-list's.
func (c checkout) unlanded(ctx context.Context, commonDir, head, commit string, flags ...string) ([]string, error) {
	squashed, err := c.squashedInto(ctx, commonDir, head)
	if err != nil {
		return nil, err
	}
	return revList(ctx, c, []string{commit}, append(squashed, head), flags...)
}

// Unlanded lists the commits behind commit that the lead's branch has neither merged
// nor squashed, newest first, each as its short id and its subject.
func (t Tree) Unlanded(ctx context.Context, commit string) ([]string, error) {
	return t.lead().unlanded(ctx, t.CommonDir, "HEAD", commit, "--topo-order", "--no-commit-header", "--format=%h %s")
}

// countUnlanded counts the commits behind commit that the lead's HEAD has neither merged nor squashed.
func (t Tree) countUnlanded(ctx context.Context, commit string) (int, error) {
	squashed, err := t.lead().squashedInto(ctx, t.CommonDir, "HEAD")
	if err != nil {
		return 0, err
	}
	return t.lead().countMissing(ctx, commit, squashed...)
}
