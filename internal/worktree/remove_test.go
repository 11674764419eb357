package worktree

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// inLead defines `lead ARGS`, which runs git in the lead's checkout; `library DIR`,
// which makes a repository; and `submodule`, which adds one as lib and merges that.
const inLead = `
LEAD=$(dirname "$(git rev-parse --git-common-dir)")
lead() { git -C "$LEAD" "$@"; }
export GIT_AUTHOR_NAME=A GIT_AUTHOR_EMAIL=a@example.com GIT_COMMITTER_NAME=A GIT_COMMITTER_EMAIL=a@example.com GIT_ALLOW_PROTOCOL=file
library() { git init -q -b main --template= "$1"; (cd "$1"; save f 1); }
submodule() { library ../lib; git submodule -q add "$PWD/../lib" lib; git commit -qm lib; lead merge -q ciurma/alice; }
`

func TestNoWorkIsDeleted(t *testing.T) {
	t.Parallel()
	const unmerged, dropped = "branch ciurma/alice has 1 unmerged commit", "took none of its changes"
	for name, test := range map[string]struct{ script, want string }{
		"lead detached on it":      {"save c 1; lead checkout -q --detach ciurma/alice", unmerged},
		"lead on another's":        {"save c 1; lead checkout -qb ciurma/bob ciurma/alice", unmerged},
		"an alias of the branch":   {"save c 1; lead symbolic-ref refs/heads/alias refs/heads/ciurma/alice", unmerged},
		"lead unborn":              {"save c 1; lead checkout -q --orphan fresh", unmerged},
		"partly squashed":          {"save c 1; lead merge -q --squash ciurma/alice; lead commit -qm all; save c 2", "2 unmerged commits"},
		"squash not committed":     {"save c 1; lead merge -q --squash ciurma/alice", unmerged},
		"empty merge":              {"save c 1; lead merge -q -s ours ciurma/alice", dropped},
		"merge of other changes":   {`save c 1; lead merge -q -s ours --no-commit ciurma/alice; (cd "$LEAD"; save d 1)`, dropped},
		"empty merge, then a real": {"save c 1; lead merge -q -s ours ciurma/alice; save d 1; lead merge -q ciurma/alice", dropped},

		"assume-unchanged": {"git update-index --assume-unchanged b; echo x >b", "uncommitted changes: b"},
		"skip-worktree":    {"git update-index --skip-worktree b; echo x >b", "uncommitted changes: b"},
		"ignoreStat":       {"git config core.ignoreStat true; rm b; git checkout -q b; echo x >b", "uncommitted changes: b"},
		"outside the cone": {"git sparse-checkout set none; git config sparse.expectFilesOutsideOfPatterns true; mkdir src; echo x >src/a", "uncommitted changes: src/a"},
		"lying fsmonitor": {`printf '#!/bin/sh\nprintf "token\\0"' >../mon; chmod +x ../mon; git config core.fsmonitor "$PWD/../mon"
			touch -t 200001010000 b; git status; git status; echo edited >b`, "uncommitted changes: b"},
		"intent to add":   {"echo x >.env; git add -fN .env", "uncommitted changes: .env"},
		"staged and gone": {`echo x >c; git add c; rm -rf "$PWD"`, "staged changes: c"},

		"left on a detached HEAD": {"git checkout -q --detach; save c 1; git checkout -q ciurma/alice", "1 commit on no branch"},
		"under refs/worktree":     {"save c 1; git update-ref refs/worktree/keep HEAD; git reset -q --hard main", "1 commit on no branch"},

		"ignored repository":        {"library build/dep", "build/dep/.git has 1 unpushed commit"},
		"ignored clone, edited":     {"library ../dep; git clone -q ../dep build/dep; echo x >build/dep/f", "in build/dep has uncommitted changes: f"},
		"submodule, hidden edit":    {"submodule; cd lib; git update-index --assume-unchanged f; echo x >f", "in lib has uncommitted changes: f"},
		"submodule, stashed":        {"submodule; cd lib; echo x >f; git stash -q", "submodule lib has stashed changes"},
		"submodule, unpushed":       {"submodule; (cd lib; save f 2); git commit -qam bump; lead merge -q ciurma/alice", "submodule lib has 1 unpushed commit"},
		"submodule, put away":       {"submodule; (cd lib; git checkout -q --detach; save f 2); git submodule -q update; git submodule -q deinit lib", "submodule lib has 1 unpushed commit"},
		"submodule not checked out": {"submodule; git submodule -q deinit lib; echo x >lib/notes", "uncommitted changes: lib/"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const inventory = "git branch -v; git worktree list"
			tree := newTree(t, newRepo(t), "alice")
			sh(t, tree.Path, inLead+test.script)
			before := sh(t, tree.Repo, inventory)

			kept, err := tree.Remove(t.Context())

			require.NoError(t, err)
			assert.Contains(t, kept, test.want)
			assert.Equal(t, before, sh(t, tree.Repo, inventory))
		})
	}
}

func TestWhatIsSafeElsewhereIsRemoved(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"merged into another branch": "save c 1; lead branch release ciurma/alice",
		"merged, and lead unborn":    "save c 1; lead merge -q ciurma/alice; lead checkout -q --orphan fresh",
		"squashed":                   "save c 1; save c 2; lead merge -q --squash ciurma/alice; lead commit -qm all",
		"amended and merged":         "save c 1; git commit -q --amend -m better; lead merge -q --no-ff ciurma/alice",
		"empty merge made good":      "save c 1; lead merge -q -s ours ciurma/alice; lead cherry-pick ciurma/alice",
		"unused, lead detached":      "lead checkout -q --detach; lead branch -D main",
		"stashed":                    "echo x >b; git stash -q",
		"marked but not edited":      "git update-index --assume-unchanged b; git sparse-checkout set none",
		"clean submodule":            "submodule",
		"submodule's commit fetched": `submodule; lead submodule -q update --init; (cd lib; save f 2); git -C "$LEAD/lib" fetch -q "$PWD/lib" HEAD:refs/heads/alice; git submodule -q update`,
		"clean clone":                "library ../dep; git clone -q ../dep build/dep; touch build/.git",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tree := newTree(t, newRepo(t), "alice")
			sh(t, tree.Path, inLead+script)
			stashes := sh(t, tree.Repo, "git stash list")

			kept, err := tree.Remove(t.Context())

			require.NoError(t, err)
			assert.Empty(t, kept)
			assert.NoDirExists(t, tree.Path)
			assert.Equal(t, stashes, sh(t, tree.Repo, "git branch --list 'ciurma/*'; git stash list"))
		})
	}
}

func TestAWorktreeOutlivesTheCheckoutThatItWasMadeFrom(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	outer := newTree(t, repo, "outer")
	inner := newTree(t, outer.Path, "inner")
	sh(t, inner.Path, "save c 1")
	sh(t, repo, "git worktree remove '"+outer.Path+"'")

	kept, err := inner.Remove(t.Context())
	require.NoError(t, err)
	assert.Contains(t, kept, "1 unmerged commit")

	sh(t, repo, "git merge -q ciurma/inner")
	kept, err = inner.Remove(t.Context())
	require.NoError(t, err)
	assert.Empty(t, kept)
}

func TestWorkThatArrivesAfterTheCheckIsKept(t *testing.T) {
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	for name, test := range map[string]struct{ late, check string }{
		"commit": {"git commit -q --allow-empty -m late", "git log -1 --format=%s ciurma/alice"},
		"file":   {"echo late >new", `cat "$TREE/new"`},
	} {
		t.Run(name, func(t *testing.T) {
			tree, bin := newTree(t, newRepo(t), "alice"), t.TempDir()
			sh(t, tree.Repo, "git config status.showUntrackedFiles no")
			shim := "#!/bin/sh\ncase $* in *'worktree remove'*) (cd \"$TREE\"; " + test.late + "); esac\nexec " + git + ` "$@"`
			require.NoError(t, os.WriteFile(filepath.Join(bin, "git"), []byte(shim), 0o700))
			t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
			t.Setenv("TREE", tree.Path)

			_, err := tree.Remove(t.Context())

			require.Error(t, err)
			assert.Equal(t, "late", sh(t, tree.Repo, test.check))
		})
	}
}
