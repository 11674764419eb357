package team_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
	"ciurma/internal/testkit"
)

// runIn runs a shell script in dir, where git knows who commits, and returns its output.
func runIn(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "/bin/sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_AUTHOR_NAME=A", "GIT_COMMITTER_NAME=A", "EMAIL=a@example.com"}
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, string(out))
	return string(out)
}

func TestAWorktreeThatCannotBeRecordedIsNotLeft(t *testing.T) {
	testkit.WithPrivateMounts(t, func(t *testing.T) {
		t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
		c := teamtest.New(t)
		runIn(t, c.Dir, "git init -q -b main; git commit -q --allow-empty -m start")
		// The worktree's .git file takes the one page that there is.
		disk := testkit.Mount(t, filepath.Join(c.Root, "ciurma", c.Name, "worktrees"), os.Getpagesize(), 0)

		_, err := c.PrepareWorktree(t.Context(), &team.Member{Name: "ana"}, team.WorktreePlan{Dir: c.Dir})

		require.ErrorContains(t, err, "record the worktree of ana")
		assert.Equal(t, "* main\n1\n", runIn(t, c.Dir, "git branch; git worktree list | grep -c ."))
		left, _ := os.ReadDir(disk.Dir)
		assert.Empty(t, left)
	})
}
