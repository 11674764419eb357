package worktree

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADiffstatHasTheTeammatesWorkAlone(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	tree := newTree(t, repo, "alice")
	diffstat := func() string {
		stat, err := tree.Diffstat(t.Context())
		require.NoError(t, err)
		return stat.String()
	}
	sh(t, repo, "echo later >leads; git add leads; git commit -qm leads")
	assert.Equal(t, "no changes", diffstat())

	sh(t, tree.Path, `printf '1\n2\n' >c; git add c; git commit -qm c; echo other >b; echo new >'d e'`)
	assert.Equal(t, "3 files changed +3 -1: b +1 -1, c +2 -0, d e", diffstat())

	sh(t, tree.Path, "cd ..; rm -rf alice")
	assert.Equal(t, "1 file changed +2 -0: c +2 -0", diffstat())

	commits := strings.Fields(sh(t, repo, "git merge -q --squash ciurma/alice >/dev/null 2>&1; git commit -qm all; git rev-parse HEAD ciurma/alice"))
	require.NoError(t, recordSquash(tree.CommonDir, commits[0], commits[1]))
	assert.Equal(t, "no changes", diffstat())
}

func TestADiffCountsTheLinesOfEachFile(t *testing.T) {
	t.Parallel()
	tree := newTree(t, newRepo(t), "ana")
	sh(t, tree.Path, `git mv src/a moved; printf 'one\ntwo\n' >b; printf '\0' >binary; echo x >"$(printf 'tab\tand\nline')"`)

	files, err := diffOf(t, tree).Files(t.Context(), nil)
	require.NoError(t, err)
	assert.Equal(t, Diffstat{
		{Path: "b", Added: 2, Deleted: 1},
		{Path: "binary", Binary: true},
		{Path: "moved", RenamedFrom: "src/a"},
		{Path: "tab\tand\nline", Added: 1},
	}, files)
}
