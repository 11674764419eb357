package worktree

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRestoreBringsBackAllThatIsLeft(t *testing.T) {
	t.Parallel()
	const gone = `cd ..; rm -rf alice; `
	for name, test := range map[string]struct{ script, want string }{
		"folder deleted":    {"echo x >d; git add d; " + gone, "c\n## ciurma/alice\nA  d"},
		"folder emptied":    {gone + "mkdir alice", "c\n## ciurma/alice"},
		"detached and gone": {"git checkout -q --detach; save d 1; " + gone, "d\n## HEAD (no branch)"},
		"pruned":            {gone + "lead worktree prune", "c\n## ciurma/alice"},
		"forgotten":         {`echo x >b; rm -rf "$LEAD/.git/worktrees"`, "c\n## ciurma/alice\n M b"},
		"link deleted":      {"echo x >b; rm .git", "c\n## ciurma/alice\n M b"},
		"branch deleted":    {"git update-ref -d refs/heads/ciurma/alice", "c\n## ciurma/alice"},
		"all deleted":       {gone + "lead worktree prune; lead branch -D ciurma/alice", "start\n## ciurma/alice"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tree := newTree(t, newRepo(t), "alice")
			sh(t, tree.Path, inLead+"save c 1; "+test.script)

			tree, err := tree.Restore(t.Context())

			require.NoError(t, err)
			assert.Equal(t, test.want, sh(t, tree.Path, "git log -1 --format=%s; git status --porcelain --branch"))
			e, err := tree.entry(t.Context())
			require.NoError(t, err)
			assert.Empty(t, tree.obstacle(e))
		})
	}
}
