package team_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/inbox"
	"ciurma/internal/statefile/crashtest"
	"ciurma/internal/team"
	"ciurma/internal/team/teamtest"
	"ciurma/tasks"
)

// outsideWriters opens ana's inbox and the task list as another program would.
func outsideWriters(t *testing.T, c *teamtest.Fixture) (*inbox.Box, *tasks.List) {
	own := t.TempDir()
	return inbox.New(filepath.Join(c.InboxDir(), "ana.json"), own),
		tasks.New(filepath.Join(c.Root, "tasks", c.Name), filepath.Join(own, "journal"))
}

func TestAnOutsideProgramAndTheTeamLoseNoneOfEachOthersWrites(t *testing.T) {
	t.Parallel()
	const each = 25
	c := teamtest.New(t, "ana", "bo")
	box, list := outsideWriters(t, c)
	bo := c.As("bo")

	var writers sync.WaitGroup
	for _, write := range []func() error{
		func() error { _, err := send(t, bo, "ana", "hello"); return err },
		func() error { _, err := box.Send(inbox.NewMessage("script", "hello")); return err },
		func() error { _, err := c.User().AddTask(t.Context(), team.Edit{Subject: new("ours")}); return err },
		func() error { _, err := list.Create(tasks.Task{Subject: "theirs"}); return err },
	} {
		writers.Go(func() {
			for range each {
				assert.NoError(t, write())
			}
		})
	}
	writers.Wait()

	assert.Equal(t, 2*each, len(c.Unread("ana")))
	all, err := list.All()
	require.NoError(t, err)
	assert.Equal(t, 2*each, len(all.Tasks))
}

func TestAnOutsideProgramMayHoldTheTeamsLock(t *testing.T) {
	t.Parallel()
	c := teamtest.New(t, "ana")
	box, list := outsideWriters(t, c)
	crashtest.Flock(t, filepath.Join(c.Root, "ciurma", c.Name, "lock"))

	_, err := box.Send(inbox.NewMessage("script", "hello"))
	require.NoError(t, err)
	_, err = list.Create(tasks.Task{Subject: "theirs"})
	assert.NoError(t, err)
}

func TestTheTeamDoesNotWaitForTheLocksOfKilledWriters(t *testing.T) {
	for _, mode := range []fs.FileMode{0o400, 0o500, 0o500 | fs.ModeSticky} {
		synctest.Test(t, func(t *testing.T) {
			c := teamtest.New(t, "ana", "bo")
			id := c.Add("work", team.Edit{})
			require.NoError(t, os.Mkdir(filepath.Join(c.InboxDir(), "ana.json.lock"), mode))
			require.NoError(t, os.Mkdir(filepath.Join(c.Root, "tasks", c.Name, id+".json.lock"), mode))

			start := time.Now()
			mustSend(t, c.As("bo"), "ana", "hello")
			_, err := c.As("bo").Claim(t.Context(), id)
			require.NoError(t, err)
			assert.Zero(t, time.Since(start), "on the test's clock, for mode %v", mode)
		})
	}
}
