package tasks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/statefile"
	"ciurma/internal/statefile/crashtest"
)

func TestMain(m *testing.M) {
	crashtest.Main(m, crashtest.Roles{
		"claim": func(args []string) error {
			fmt.Println("ready")
			// The flock only holds the racers back until all of them are ready.
			if err := statefile.Locked(context.Background(), filepath.Join(args[0], "flock"), func() error { return nil }); err != nil {
				return err
			}
			return errOf(listIn(args[0]).Claim("1", args[1], nil))
		},
		"change": func(args []string) error {
			return spanningChanges[args[1]].run(listIn(args[0]))
		},
		"announce": func(args []string) error {
			change := spanningChanges[args[1]]
			return errors.Join(listIn(args[0]).writeJournal(change.task, change.peers), crashtest.Pause())
		},
		"change-on-full-disk": func(args []string) error {
			return errors.Join(crashtest.FillDisk(fullDiskSize), spanningChanges[args[1]].run(listIn(args[0])))
		},
		"change-with-no-room": func(args []string) error {
			return errors.Join(crashtest.FillDisk(0), spanningChanges[args[1]].run(listIn(args[0])))
		},
	})
}

func listIn(root string) *List {
	return New(filepath.Join(root, "tasks"), filepath.Join(root, "journal"))
}

// listOf returns a list with a task for each argument, which names its blockers.
func listOf(t *testing.T, blockers ...[]string) *List {
	t.Helper()
	l := listIn(t.TempDir())
	require.NoError(t, os.Mkdir(l.dir, 0o700))
	for _, blockedBy := range blockers {
		require.NoError(t, errOf(l.Create(Task{Subject: "work", BlockedBy: blockedBy})))
	}
	return l
}

func after(ids ...string) []string { return ids }

func errOf[T any](_ T, err error) error { return err }

func waitFor(ids ...string) func(*Task) error {
	return func(t *Task) error { t.BlockedBy = ids; return nil }
}

func setStatus(s Status) func(*Task) error {
	return func(t *Task) error { t.Status = s; return nil }
}

func get(t require.TestingT, l *List, id string) Task {
	task, err := l.Get(id)
	require.NoError(t, err)
	return task
}

func all(t require.TestingT, l *List) Snapshot {
	s, err := l.All()
	require.NoError(t, err)
	return s
}

// save writes a file as another program did, some time ago.
func save(t require.TestingT, path, content string) {
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
}

// filesOf returns the content of the files in l's folder, by name.
func filesOf(t require.TestingT, l *List) map[string]string {
	entries, err := os.ReadDir(l.dir)
	require.NoError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(l.dir, entry.Name()))
		require.NoError(t, err)
		files[entry.Name()] = string(data)
	}
	return files
}

// withoutJournal is the list as other programs see it.
func withoutJournal(l *List) *List {
	return New(l.dir, l.journal+".none")
}

func assertRefused(t *testing.T, err error, text string) {
	t.Helper()
	assert.ErrorIs(t, err, ErrRefused)
	assert.EqualError(t, err, text)
}
