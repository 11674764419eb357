package worktree

import (
	"os"
	"path/filepath"
	"testing"

	"ciurma/internal/testkit"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAWorktreeStartsFromTheLeadsHead(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	sh(t, repo, "echo uncommitted >b; mkdir untracked")
	tree := newTree(t, filepath.Join(repo, "src"), "alice")

	head, err := tree.Head(t.Context())
	require.NoError(t, err)
	assert.Equal(t, sh(t, repo, "git rev-parse HEAD"), head)
	assert.Equal(t, "ciurma/alice\nb", sh(t, tree.Path, "git branch --show-current; cat b"))
	assert.Equal(t, filepath.Join(tree.Path, "src"), tree.Workdir(filepath.Join(repo, "src")))
	assert.Equal(t, tree.Path, tree.Workdir(filepath.Join(repo, "untracked")))
	assert.Equal(t, tree.Path, tree.Workdir(filepath.Dir(repo)))

	sh(t, tree.Path, "save c 1; save c 2; echo x >b; echo x >'new é'; echo x >.env")
	stat, err := tree.Stat(t.Context())
	require.NoError(t, err)
	assert.Equal(t, Stat{Ahead: 2, Changed: []string{"b", "new é"}}, stat)
}

func TestAFailedCreateLeavesNothing(t *testing.T) {
	t.Parallel()
	for want, script := range map[string]string{
		"needs a git repository": "rm -rf .git",
		"has no commit":          "git checkout -q --orphan fresh",
		"already exists":         "git branch ciurma/alice",
		"create branch":          "git branch ciurma",
		"smudge filter":          "save .gitattributes 'b filter=big'; git config filter.big.smudge false; git config filter.big.required true",
	} {
		t.Run(want, func(t *testing.T) {
			const inventory = "test ! -d .git || { git branch; git worktree list; }"
			repo, path := newRepo(t), filepath.Join(t.TempDir(), "alice")
			before := sh(t, repo, script+"\n"+inventory)

			_, err := Create(t.Context(), repo, path, "ciurma/alice")

			require.ErrorContains(t, err, want)
			assert.NoDirExists(t, path)
			assert.Equal(t, before, sh(t, repo, inventory))
		})
	}
}

func TestSetupAndDiscard(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	sh(t, repo, "echo secret >.env")
	tree := newTree(t, repo, "alice")
	env := []string{"PATH=" + os.Getenv("PATH"), "GIT_DIR=/nowhere", "NAME=copy"}

	require.NoError(t, tree.Setup(t.Context(), `git status && cp "$CIURMA_REPO/.env" $NAME`, env))
	assert.Equal(t, "secret", sh(t, tree.Path, "cat copy"))
	err := tree.Setup(t.Context(), "seq 100000; cat copy >&2; exit 3", env)
	require.ErrorContains(t, err, "100000\nsecret")
	assert.Less(t, len(err.Error()), 2*outputLimit)

	require.NoError(t, tree.Discard(t.Context()))
	assert.NoDirExists(t, tree.Path)
	assert.Equal(t, "* main", sh(t, repo, "git branch"))
}

func TestRemoveKeepsWork(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ script, want string }{
		"edited":            {"echo x >b", "uncommitted changes: b"},
		"untracked":         {"git config status.showUntrackedFiles no; echo x >new", "uncommitted changes: new"},
		"unmerged":          {"save c 1; save c 2", "branch ciurma/alice has 2 unmerged commits"},
		"left behind":       {"save c 1; git checkout -q --detach main", "branch ciurma/alice has 1 unmerged commit"},
		"another branch":    {"git checkout -qb other; save c 1", "its HEAD has 1 unmerged commit"},
		"detached and gone": {`git checkout -q --detach; save c 1; rm -rf "$PWD"`, "its HEAD has 1 unmerged commit"},
		"bisecting":         {"git bisect start", "in the middle of a bisect"},
		"locked":            {"git worktree lock .", "locked"},
		"branch in use":     {"git checkout -q --detach; git worktree add -q ../other ciurma/alice", "is checked out in"},
		"forgotten":         {`rm -rf "$(git rev-parse --git-dir)"`, "no longer knows"},
	} {
		t.Run(name, func(t *testing.T) {
			const inventory = "git branch -v; git worktree list"
			tree := newTree(t, newRepo(t), "alice")
			sh(t, tree.Path, test.script)
			before := sh(t, tree.Repo, inventory)

			kept, err := tree.Remove(t.Context())

			require.NoError(t, err)
			assert.Contains(t, kept, test.want)
			assert.Equal(t, before, sh(t, tree.Repo, inventory))
		})
	}
}

func TestRemoveDeletesWhatIsCleanAndMerged(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"with ignored files": "echo x >.env",
		"detached":           "git checkout -q --detach",
		"already deleted":    `rm -rf "$(dirname "$PWD")"`,
	} {
		t.Run(name, func(t *testing.T) {
			tree := newTree(t, newRepo(t), "alice")
			sh(t, tree.Path, "save c 1; git -C '"+tree.Repo+"' merge -q ciurma/alice; "+script)
			for range 2 {
				kept, err := tree.Remove(t.Context())
				require.NoError(t, err)
				assert.Empty(t, kept)
			}
			assert.NoDirExists(t, tree.Path)
			assert.Equal(t, "* main\n1", sh(t, tree.Repo, "git branch; git worktree list | grep -c ."))
		})
	}
}

func TestAWorktreeWithoutItsGitFileIsNotTakenForTheRepositoryAroundIt(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	tree, err := Create(t.Context(), repo, filepath.Join(repo, "build", "alice"), "ciurma/alice")
	require.NoError(t, err)
	sh(t, tree.Path, "rm .git")

	_, err = tree.Stat(t.Context())
	require.Error(t, err)
	_, err = tree.Remove(t.Context())
	require.Error(t, err)
	assert.DirExists(t, tree.Path)
}

func TestTheLogHasEachGitCallAndNothingPrivate(t *testing.T) {
	repo := newRepo(t)
	tree := newTree(t, repo, "ada")
	sh(t, tree.Path, "save canary text")
	readLog := testkit.CaptureLog(t)

	_, err := tree.Merge(t.Context())
	require.NoError(t, err)
	require.Error(t, tree.Setup(t.Context(), "echo canary; exit 3", nil))

	log := readLog()
	assert.Regexp(t, `msg=git args=".* merge --quiet .* -m \(omitted\) \w+" result=ok took=\d`, log)
	assert.Regexp(t, `msg=worktreeSetup .* result="exit status 3" took=\d`, log)
	assert.NotContains(t, log, "canary")
}
