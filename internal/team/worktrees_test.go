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

func TestAWorktreeThatCannotBeRecordedIsNotLeft(t *testing.T) {
	testkit.WithPrivateMounts(t, func(t *testing.T) {
		t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
		c := teamtest.New(t)
		inRepo := func(script string) string {
			cmd := exec.CommandContext(t.Context(), "/bin/sh", "-ec", script)
			cmd.Dir, cmd.Env = c.Dir, []string{"PATH=" + os.Getenv("PATH")}
			out, err := cmd.CombinedOutput()
			require.NoError(t, err, string(out))
			return string(out)
		}
		inRepo("git init -q -b main; git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m start")
		// The worktree's .git file takes the one page that there is.
		disk := testkit.Mount(t, filepath.Join(c.Root, "ciurma", c.Name, "worktrees"), os.Getpagesize(), 0)

		_, err := c.PrepareWorktree(t.Context(), &team.Member{Name: "ana"}, team.WorktreePlan{Dir: c.Dir})

		require.ErrorContains(t, err, "record the worktree of ana")
		assert.Equal(t, "* main\n1\n", inRepo("git branch; git worktree list | grep -c ."))
		left, _ := os.ReadDir(disk.Dir)
		assert.Empty(t, left)
	})
}
