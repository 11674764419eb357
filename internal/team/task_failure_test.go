package team_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
	"ciurma/internal/testkit"
	"ciurma/internal/worktree"
	"ciurma/tasks"
)

// The shared and the private files each get a disk, so that either write of a change can be the one that fails.
func TestATaskChangeThatFindsTheDiskFullLeavesNoPartOfItself(t *testing.T) {
	t.Parallel()
	testkit.WithPrivateMounts(t, func(t *testing.T) {
		root := t.TempDir()
		shared := testkit.Mount(t, filepath.Join(root, "tasks"), 256<<10, 0)
		private := testkit.Mount(t, filepath.Join(root, "ciurma"), 256<<10, 0)
		c := teamtest.At(t, team.Team{Root: root, Name: "shop"}, t.TempDir(), "ana")
		id := c.Add("build", team.Edit{Run: new("make")})
		require.NoError(t, c.ApproveDelivery(t.Context(), team.BypassDelivery{To: "ana", Task: id}))

		for _, disk := range []*testkit.Disk{shared, private} {
			for _, e := range []team.Edit{{Subject: new("test")}, {Files: list("src"), Run: new("make test")}} {
				before := c.Files()
				disk.Fill()
				require.ErrorIs(t, c.User().EditTask(t.Context(), id, e), syscall.ENOSPC)
				disk.Free()
				assert.Equal(t, before, c.Files(), "with %s full", disk.Dir)
			}
		}

		// The id and the command have room, and the task has none.
		large := team.Edit{Subject: new("large"), Description: new(strings.Repeat("x", 200<<10)), Run: new("make")}
		ballast := filepath.Join(shared.Dir, "ballast")
		require.NoError(t, os.WriteFile(ballast, make([]byte, 128<<10), 0o600))
		_, err := c.User().AddTask(t.Context(), large)
		require.ErrorIs(t, err, syscall.ENOSPC)
		assert.NoFileExists(t, filepath.Join(private.Dir, "shop", "commands", "2"))

		patient := c.User()
		patient.OnWriteFailure = func(error) { require.NoError(t, os.Remove(ballast)) }
		added, err := patient.AddTask(t.Context(), large)
		require.NoError(t, err)
		task, err := c.Task(added.ID)
		require.NoError(t, err)
		assert.Equal(t, team.Notes{Creator: team.User, Run: true}, task.Notes)
	})
}

func TestAFailureThatIsRecordedIsNoErrorThoughTheLeadCannotBeTold(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t)
	worker, id := c.AddMember("w", team.Worker), c.Add("build", team.Edit{Run: new("make")})
	require.NoError(t, claim(t, worker, id))
	inbox := filepath.Join(c.InboxDir(), team.Lead+".json")
	require.NoError(t, os.RemoveAll(inbox))
	require.NoError(t, os.Mkdir(inbox, 0o700))
	assert.NoError(t, worker.Fail(t.Context(), id, "exit status 1", ""))
}

func TestAnUpdateThatTheWorktreeRefusesChangesNothing(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana")
	runIn(t, c.Dir, "git init -q; git config user.name n; git config user.email n@example.com; git commit -q --allow-empty -m first")
	ana, err := c.Member("ana")
	require.NoError(t, err)
	tree, err := worktree.Create(t.Context(), c.Dir, filepath.Join(t.TempDir(), "ana"), "ana")
	require.NoError(t, err)
	ana.Tree = &tree
	require.NoError(t, c.Save(ana))
	runIn(t, c.Dir, "echo theirs >file; git add file; git commit -q -m second; git tag theirs")
	runIn(t, ana.Tree.Path, "echo ours >file")
	c.Write("tasks/shop/1.json", `{"id": "1", "status": "completed", "metadata": {"ciurma": {"commit": "theirs"}}}`)
	id := c.Add("api", team.Edit{})
	require.NoError(t, c.ApproveDelivery(t.Context(), team.BypassDelivery{To: "bo", Task: id}))
	state := func() []string {
		files := c.Files()
		return []string{files[c.Root+"/tasks/shop/2.json"], files[c.Root+"/ciurma/shop/team.json"], files[c.Root+"/ciurma/shop/history.jsonl"]}
	}
	before := state()
	for _, status := range []tasks.Status{tasks.InProgress, tasks.Completed} {
		_, err := c.As("ana").UpdateTask(t.Context(), id, team.Edit{Subject: new("new"), After: list("1")}, status)
		assertRefused(t, err, "uncommitted changes")
		assert.Equal(t, before, state())
	}
}
