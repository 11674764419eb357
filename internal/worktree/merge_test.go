package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestThreeTeammatesMergeAtOnce(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	names := []string{"x", "y", "z"}
	results := make(chan error, len(names))
	var trees []Tree
	for _, name := range names {
		tree := newTree(t, repo, name)
		sh(t, tree.Path, "save "+name+" draft; save "+name+" "+name)
		trees = append(trees, tree)
	}
	for _, tree := range trees {
		go func() {
			commits, err := tree.Merge(t.Context())
			assert.Equal(t, 2, commits)
			results <- err
		}()
	}
	for range names {
		require.NoError(t, <-results)
	}
	assert.Equal(t, "x\ny\nz", sh(t, repo, "cat x y z; git status --porcelain"))

	commits, err := trees[0].Merge(t.Context())
	require.NoError(t, err)
	assert.Zero(t, commits)
}

func TestMergeLeavesUnrelatedWorkAlone(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	sh(t, repo, "save build/tracked 1")
	tree := newTree(t, repo, "alice")
	sh(t, tree.Path, "save build/tracked 2; save build/new 3")
	sh(t, repo, "save c 1; echo mine >b; echo x >notes; echo x >build/out; git config branch.main.mergeOptions --no-commit")

	_, err := tree.Merge(t.Context())

	require.NoError(t, err)
	assert.Equal(t, "2\n3\nmine\n M b\n?? notes", sh(t, repo, "cat build/tracked build/new b; git status --porcelain"))
}

func TestARefusedMergeChangesNothing(t *testing.T) {
	t.Parallel()
	dirty := func(files ...string) *ConflictError { return &ConflictError{Files: files, Dirty: true} }
	const midway = "git checkout -qb side; save b side; git checkout -q main; save b main; ! git "
	for name, test := range map[string]struct {
		teammate, lead string
		conflict       *ConflictError
		message        string
	}{
		"conflict":                   {"save b 1; save 'é f' 1", "save b 2; save 'é f' 2", &ConflictError{Files: []string{"b", "é f"}}, "conflict in b, é f"},
		"edited":                     {"save b 1", "echo x >b; git config merge.autoStash true", dirty("b"), "commit or move b"},
		"staged":                     {"save c 1", "echo x >b; git add b", dirty("b"), ""},
		"untracked":                  {"save c 1", "echo x >c", dirty("c"), ""},
		"ignored":                    {"save .env 1", "save c 1; echo x >.env", dirty(".env"), ""},
		"in ignored folder":          {"save build/out 1", "mkdir build; echo x >build/out", dirty("build/"), ""},
		"file for a folder":          {"save .env/c 1", "echo x >.env", dirty(".env"), ""},
		"folder for a file":          {"save build 1", "mkdir build; echo x >build/out", dirty("build/"), ""},
		"merge in progress":          {"save c 1", midway + "merge side", &ConflictError{Dirty: true, Unfinished: "merge"}, "finish or abort"},
		"rebase in progress":         {"save c 1", midway + "rebase side", &ConflictError{Dirty: true, Unfinished: "rebase"}, ""},
		"empty merge in progress":    {"save c 1", "git merge -q -s ours --no-commit ciurma/alice", &ConflictError{Dirty: true, Unfinished: "merge", Empty: true}, "do not commit it"},
		"merged without its changes": {"save c 1", "git merge -q -s ours ciurma/alice", nil, "git cherry-pick"},
		"hidden edit":                {"save b 1", "git update-index --assume-unchanged b; echo x >b", dirty("b"), ""},
		"locked index":               {"save c 1", "save d 1; touch .git/index.lock", nil, "index.lock exists"},
		"checkout that fails midway": {"save a 1; save b 1; save c 1", "mkdir .git/info; echo 'c filter=x' >.git/info/attributes; git config filter.x.smudge false; git config filter.x.required true", nil, "filter"},
		"detached lead":              {"save c 1", "git checkout -q --detach", nil, "on no branch"},
		"strayed teammate":           {"git checkout -qb other; save c 1", "true", nil, "has left the branch"},
		"no identity":                {"save c 1", "save d 1; git config --unset user.email", nil, "who you are"},
		"failing hook":               {"save c 1", "save d 1; hook commit-msg 'echo no ticket; exit 1'", nil, "no ticket"},
		"hook that edits and stages": {
			"save 'new/*' 1; git rm -q src/a; save .gitignore 1",
			"save d 1; echo mine >b; hook pre-merge-commit 'git add -u; echo tidy >>.gitignore; echo lint; exit 1'", nil, "lint",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tree := newTree(t, newRepo(t), "alice")
			sh(t, tree.Path, test.teammate)
			sh(t, tree.Repo, test.lead)
			before := snapshot(t, tree.Repo) + snapshot(t, tree.Path)

			_, err := tree.Merge(t.Context())

			require.ErrorContains(t, err, test.message)
			conflict, _ := errors.AsType[*ConflictError](err)
			assert.Equal(t, test.conflict, conflict)
			assert.Equal(t, before, snapshot(t, tree.Repo)+snapshot(t, tree.Path))
		})
	}
}

func TestAnInterruptedMergeChangesNothing(t *testing.T) {
	t.Parallel()
	tree := newTree(t, newRepo(t), "alice")
	sh(t, tree.Path, "save c 1")
	sh(t, tree.Repo, "save d 1; mkfifo .git/reached; hook pre-merge-commit 'echo >.git/reached; sleep 600'")
	before := snapshot(t, tree.Repo)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		_, _ = os.ReadFile(filepath.Join(tree.Repo, ".git", "reached"))
	}()

	_, err := tree.Merge(ctx)

	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, before, snapshot(t, tree.Repo))
}

func TestAMergeThatCannotBeUndoneLeavesNoMergeHead(t *testing.T) {
	t.Parallel()
	tree := newTree(t, newRepo(t), "alice")
	sh(t, tree.Path, "save c 1")
	sh(t, tree.Repo, "save d 1; hook pre-merge-commit 'touch .git/index.lock; exit 1'")

	_, err := tree.Merge(t.Context())

	require.ErrorContains(t, err, "undoing the merge failed")
	assert.NoFileExists(t, filepath.Join(tree.Repo, ".git", "MERGE_HEAD"))
}

func TestAbsorbTakesAConflictAsOneOfItsCommitsResolvedIt(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	commits := strings.Fields(sh(t, repo, `for change in 'schema 1' 'schema 2'; do
		git checkout -q --detach main; save $change; git rev-parse HEAD; first=${first:-$(git rev-parse HEAD)}; done
		git merge -q -X ours $first >/dev/null; git rev-parse HEAD; git checkout -q main`))
	tree := newTree(t, repo, "alice")

	require.NoError(t, tree.Absorb(t.Context(), commits))
	assert.Equal(t, "2", sh(t, tree.Path, "cat schema"))
}

func TestAbsorbIsAllOrNothing(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	commits := strings.Fields(sh(t, repo, `for change in 'schema 1' 'api 1' 'schema 2'; do
		git checkout -q --detach main; save $change; git rev-parse HEAD; done; git checkout -q main`))
	schema, api, rival := commits[0], commits[1], commits[2]
	tree := newTree(t, repo, "alice")
	sh(t, tree.Path, "echo draft >b")
	before := snapshot(t, tree.Path)

	assert.Equal(t, &ConflictError{Files: []string{"schema"}}, tree.Absorb(t.Context(), []string{schema, api, rival}))
	require.ErrorContains(t, tree.Absorb(t.Context(), []string{schema, "--abort"}), `no commit "--abort"`)
	assert.Equal(t, before, snapshot(t, tree.Path))

	require.NoError(t, tree.Absorb(t.Context(), []string{schema, api}))
	assert.Equal(t, "1\n1\ndraft", sh(t, tree.Path, "cat schema api b; git add b"))

	merged := snapshot(t, tree.Path)
	require.NoError(t, tree.Absorb(t.Context(), []string{api, schema}), "staged work is not in the way of nothing")
	assert.Equal(t, merged, snapshot(t, tree.Path))
}
