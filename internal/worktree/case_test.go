package worktree

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
)

func TestAWorktreeIsKnownByAnySpellingOfItsFolders(t *testing.T) {
	t.Parallel()
	dir := testkit.DirIgnoringCase(t)
	sh(t, dir, "git clone -q "+newRepo(t)+" shop")
	tree, err := Create(t.Context(), dir+"/shop", dir+"/trees/ana", BranchPrefix+"ana")
	require.NoError(t, err)

	assert.Equal(t, tree.Path+"/src", tree.Workdir(dir+"/SHOP/src"))

	tree.Path = dir + "/Trees/ana"
	why, err := tree.Remove(t.Context())
	require.NoError(t, err)
	assert.Empty(t, why)
	assert.Equal(t, "1", sh(t, dir+"/shop", "git worktree list | grep -c ."))
}
