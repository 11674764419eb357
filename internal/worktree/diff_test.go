package worktree

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func diffOf(t *testing.T, tree Tree) Diff {
	t.Helper()
	d, err := tree.Diff(t.Context())
	require.NoError(t, err)
	return d
}

func patchOf(t *testing.T, d Diff) string {
	t.Helper()
	patch, err := d.Patch(t.Context())
	require.NoError(t, err)
	return patch
}

// filesOf returns the names of a diff's files, with spaces between them.
func filesOf(t *testing.T, d Diff) string {
	t.Helper()
	var files []string
	for line := range strings.Lines(patchOf(t, d)) {
		if strings.HasPrefix(line, "diff --git ") {
			files = append(files, strings.TrimSpace(line[strings.LastIndex(line, " b/")+len(" b/"):]))
		}
	}
	return strings.Join(files, " ")
}

func TestADiffShowsTheTeammatesWork(t *testing.T) {
	for name, c := range map[string]struct{ own, lead, want string }{
		"nothing":                {},
		"every kind":             {own: "save c c; echo x >>b; echo d >d; git add d; echo e >e; rm src/a; echo s >.env", want: "b c d e src/a"},
		"the lead went on":       {own: "save c c", lead: "save b mine", want: "c"},
		"the lead went back":     {own: "save c c", lead: "git switch -q --orphan other", want: "c"},
		"merged":                 {own: "save c c; echo d >d", lead: "git merge -q ciurma/ana", want: "d"},
		"squashed":               {own: "save c c; echo d >d", lead: "git merge -q --squash ciurma/ana; git commit -qm all", want: "d"},
		"marked as unchanged":    {own: "git update-index --assume-unchanged b; echo x >b", want: "b"},
		"sparse":                 {own: "git sparse-checkout set --sparse-index other; echo x >b", want: "b"},
		"a split index":          {own: "git update-index --split-index; echo x >b", want: "b"},
		"a folder became a link": {own: "rm -r src; ln -s / src", want: "src src/a"},
		"a file became a folder": {own: "rm b; mkdir b; echo x >b/x", want: "b b/x"},
		"in a conflict":          {own: "git switch -qc x; save b x; git switch -q -; save b y; git merge x || true", want: "b"},
		"a repository inside":    {own: "git init -q in; git -C in -c user.name=A -c user.email=a@b commit -q --allow-empty -m x", want: "in"},
		"its folder deleted":     {own: `save c c; echo d >d; git add d; rm -r "$PWD"`, want: "c d"},
		"its folder pruned":      {own: `save c c; rm -r "$PWD"`, lead: "git worktree prune", want: "c"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := newRepo(t)
			tree := newTree(t, repo, "ana")
			sh(t, tree.Path, c.own)
			sh(t, repo, c.lead)
			const indexes = "cksum .git/index .git/worktrees/*/index 2>&1 || true"
			before := sh(t, repo, indexes)

			assert.Equal(t, c.want, filesOf(t, diffOf(t, tree)))
			assert.Equal(t, before, sh(t, repo, indexes))
		})
	}
}

func TestADiffLeavesOutWhatALandingSquashed(t *testing.T) {
	for name, c := range map[string]struct{ before, after string }{
		"worked on":                    {},
		"with the lead's merged first": {before: "git merge -q --no-edit main"},
		"with the squash merged":       {after: "git merge -q --no-edit -X theirs main"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := newRepo(t)
			tree := newTree(t, repo, "ana")
			tip := sh(t, tree.Path, "save c c; git rev-parse HEAD")
			sh(t, repo, "save b mine")
			sh(t, tree.Path, c.before)
			squash := sh(t, repo, "git merge -q --squash "+tip+" >/dev/null 2>&1; git commit -qm all; git rev-parse HEAD; save c mine")
			require.NoError(t, recordSquash(tree.CommonDir, squash, tip))
			sh(t, tree.Path, "save d d; "+c.after)

			assert.Equal(t, "d", filesOf(t, diffOf(t, tree)))
		})
	}
}

func TestWhatIsMergedFromTheLeadIsNotTheTeammatesWork(t *testing.T) {
	repo := newRepo(t)
	tree := newTree(t, repo, "ana")
	sh(t, tree.Path, "save b hers; save c c")
	require.NoError(t, diffOf(t, tree).MarkReviewed(t.Context()))
	sh(t, repo, "save b mine; save d mine")

	for _, step := range []string{"git merge main || true; echo both >b", "git commit -qam merged"} {
		sh(t, tree.Path, step)
		whole := diffOf(t, tree)
		since, _, err := whole.SinceReview(t.Context())
		require.NoError(t, err)

		assert.Equal(t, "b c", filesOf(t, whole), step)
		assert.Equal(t, "b", filesOf(t, since), step)
		assert.Contains(t, patchOf(t, since), "@@\n-hers\n+both\n", step)
	}
}

func TestADiffLeavesOutWhatWasSupplied(t *testing.T) {
	repo := newRepo(t)
	sh(t, repo, "save CLAUDE.md old; echo new >CLAUDE.md; mkdir .claude; echo x >.claude/a; echo x >.claude/b; echo secret >.claude/.env")
	tree := newTree(t, repo, "ana")
	require.NoError(t, tree.Prepare(t.Context(), func() error { return tree.Setup(t.Context(), "echo x >made; echo x >>b", nil) }))
	_, err := tree.Carry(t.Context(), Config{Names: []string{".claude", "CLAUDE.md"}}, repo, true)
	require.NoError(t, err)
	assert.Empty(t, filesOf(t, diffOf(t, tree)))

	sh(t, tree.Path, "echo edit | tee -a .claude/a .claude/.env CLAUDE.md")
	assert.Equal(t, ".claude/a CLAUDE.md", filesOf(t, diffOf(t, tree)))
}

func TestADiffNamesWhatItCannotHold(t *testing.T) {
	tree := newTree(t, newRepo(t), "ana")
	sh(t, tree.Path, "git init -q in; touch huge c; rm b; mkfifo b")
	require.NoError(t, os.Truncate(filepath.Join(tree.Path, "huge"), maxUncommitted+1))

	d := diffOf(t, tree)

	assert.Equal(t, "c", filesOf(t, d))
	assert.Equal(t, []string{"b (not a regular file)", "huge (over the limit of 64 MiB)", "in/ (a repository with no commit)"}, d.Omitted)
}

func TestGitAppliesADiffWhateverTheUsersSettings(t *testing.T) {
	t.Setenv("GIT_DIFF_OPTS", "-u0")
	repo := newRepo(t)
	sh(t, repo, `save long "$(seq 9)"; git config diff.noprefix true; git config color.ui always; git config diff.external false; git config diff.context 0`)
	tree := newTree(t, repo, "ana")
	sh(t, tree.Path, `printf '\0\1' >bin; printf 'x\r\n\033[2J\377' >'é "q'; git mv b moved; chmod +x src/a; seq 9 | sed s/5/x/ >long`)
	var patch strings.Builder

	require.NoError(t, diffOf(t, tree).Print(t.Context(), &patch, Format{Binary: true}))

	_, err := output(t.Context(), checkout(repo).command(t.Context(), patch.String(), "apply", "--index"))
	require.NoError(t, err)
	assert.Equal(t, sh(t, tree.Path, "git add -A; git write-tree"), sh(t, repo, "git write-tree"))
}

func TestADiffRunsNoFileOfTheTeammates(t *testing.T) {
	repo := newRepo(t)
	sh(t, repo, `printf '#!/bin/sh\ntr a-z A-Z\n' >tool; chmod +x tool; git add tool; git commit -qm tool`)
	tree := newTree(t, repo, "ana")
	ran := filepath.Join(t.TempDir(), "ran")
	sh(t, tree.Path, `printf '#!/bin/sh\necho $0 >>`+ran+`\n' >tool; mkdir hooks; cp tool hooks/post-index-change; cp tool hooks/reference-transaction
		printf 'b filter=up diff=up\nc filter=own\nd -diff\n' >.gitattributes; echo quiet >b; echo c >c; echo shown >d
		git config extensions.worktreeConfig true; git config --worktree filter.own.clean ./tool
		git config core.hooksPath hooks; for key in filter.up.clean diff.up.textconv diff.up.command core.fsmonitor; do git config $key ./tool; done`)

	d := diffOf(t, tree)
	require.NoError(t, d.MarkReviewed(t.Context()))

	assert.Contains(t, patchOf(t, d), "+QUIET\n", "the user's own filter applies")
	assert.Contains(t, patchOf(t, d), "+shown\n")
	assert.NoFileExists(t, ran)
}

func TestTheDiffOfACommitHasNothingLater(t *testing.T) {
	tree := newTree(t, newRepo(t), "ana")
	commit := sh(t, tree.Path, "save c c; git rev-parse HEAD; save d d; echo e >e")

	d, err := tree.DiffOf(t.Context(), commit)

	require.NoError(t, err)
	assert.Equal(t, "c", filesOf(t, d))
}

func TestAReviewIsRememberedForAsLongAsItsWorktree(t *testing.T) {
	repo := newRepo(t)
	tree := newTree(t, repo, "ana")
	sh(t, tree.Path, "save c c; echo first >d")
	since := func(wantReviewed bool) Diff {
		d, reviewed, err := diffOf(t, tree).SinceReview(t.Context())
		require.NoError(t, err)
		assert.Equal(t, wantReviewed, reviewed)
		return d
	}
	read := since(false)
	sh(t, tree.Path, "echo unread >e")

	require.NoError(t, read.MarkReviewed(t.Context()))
	sh(t, repo, "save b mine; git gc -q --prune=now")
	sh(t, tree.Path, "save d second; save e unread; git merge -q --no-edit main")

	assert.Equal(t, "d e", filesOf(t, since(true)))
	assert.Contains(t, patchOf(t, since(true)), "-first\n+second\n")

	sh(t, repo, "git merge -q ciurma/ana")
	kept, err := tree.Remove(t.Context())
	require.NoError(t, err)
	assert.Empty(t, kept)
	assert.Equal(t, "refs/heads/main", sh(t, repo, "git for-each-ref --format='%(refname)'"))
}
