package tasks

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/statefile"
	"ciurma/internal/statefile/crashtest"
)

// fullDiskSize has room for the journal and a small task, but not for task 1 of a chain.
const fullDiskSize = 512

// chain returns a list in which 3 waits for 2, and 2 for 1.
func chain(t *testing.T) *List {
	l := listOf(t, nil, after("1"), after("2"))
	require.NoError(t, errOf(l.Update("1", func(t *Task) error {
		t.Description = strings.Repeat("x", fullDiskSize)
		return nil
	})))
	return l
}

// spanningChanges are changes to a chain that write a task and then its peers, in order.
var spanningChanges = map[string]struct {
	task  string
	peers []string
	run   func(*List) error
}{
	"create": {"4", after("1", "2"), func(l *List) error { return errOf(l.Create(Task{Subject: "x", BlockedBy: after("1", "2")})) }},
	"update": {"3", after("1", "2"), func(l *List) error { return errOf(l.Update("3", waitFor("1"))) }},
	"delete": {"2", after("1", "3"), func(l *List) error { return errOf(l.Delete("2")) }},
}

func outcomeOf(t *testing.T, change string) *List {
	l := chain(t)
	require.NoError(t, spanningChanges[change].run(l))
	return l
}

// crashBeforePeer kills a change just before it writes its nth peer, by holding
// that peer's lock until the file before it has changed.
func crashBeforePeer(t *testing.T, l *List, name string, n int) {
	change := spanningChanges[name]
	lock := l.path(change.peers[n]) + ".lock"
	require.NoError(t, os.Mkdir(lock, 0o755))
	require.NoError(t, os.Chtimes(lock, time.Time{}, time.Now().Add(time.Hour)))
	previous := append(after(change.task), change.peers...)[n]
	old, _ := l.read(previous)

	child := crashtest.Start(t, "change", filepath.Dir(l.dir), name)
	require.Eventually(t, func() bool {
		now, _ := l.read(previous)
		return !reflect.DeepEqual(old, now)
	}, time.Minute, time.Millisecond)
	child.Kill()
	require.NoError(t, os.Remove(lock))
	require.FileExists(t, l.journal)
}

// assertWhole checks that l reads as want does, both before and after a repair.
func assertWhole(t *testing.T, want, l *List) {
	t.Helper()
	tasks := all(t, want).Tasks
	assert.Equal(t, tasks, all(t, l).Tasks, "before the repair")
	for _, task := range tasks {
		assert.Equal(t, task, get(t, l, task.ID), "before the repair")
	}
	require.NoError(t, l.Repair())
	assert.NoFileExists(t, l.journal)
	assert.Equal(t, tasks, all(t, l).Tasks, "after the repair")
}

func TestAChangeKilledAtAnyStepIsWholeOrAbsent(t *testing.T) {
	for name, change := range spanningChanges {
		t.Run(name+" before its task", func(t *testing.T) {
			l := chain(t)
			child := crashtest.Start(t, "announce", filepath.Dir(l.dir), name)
			require.Equal(t, "paused", child.Next(t))
			child.Kill()
			require.FileExists(t, l.journal)
			assertWhole(t, chain(t), l)
		})
		for n, peer := range change.peers {
			t.Run(name+" before peer "+peer, func(t *testing.T) {
				l := chain(t)
				crashBeforePeer(t, l, name, n)
				assertWhole(t, outcomeOf(t, name), l)
			})
		}
		t.Run(name+" before it clears the journal", func(t *testing.T) {
			l := outcomeOf(t, name)
			require.NoError(t, l.writeJournal(change.task, change.peers))
			assertWhole(t, outcomeOf(t, name), l)
		})
	}
}

func TestAChangeOnAFullDiskIsWholeOrAbsent(t *testing.T) {
	for name := range spanningChanges {
		t.Run(name+" with no room", func(t *testing.T) {
			l := chain(t)
			assert.Regexp(t, "^error: write .*: file too large$", crashtest.Start(t, "change-with-no-room", filepath.Dir(l.dir), name).Next(t))
			assert.Equal(t, filesOf(t, chain(t)), filesOf(t, l))
		})
		t.Run(name+" with no room for a peer", func(t *testing.T) {
			l := chain(t)
			assert.Equal(t, "done", crashtest.Start(t, "change-on-full-disk", filepath.Dir(l.dir), name).Next(t))
			assert.Contains(t, crashtest.Start(t, "change-on-full-disk", filepath.Dir(l.dir), name).Next(t), "finish the change to task")
			assertWhole(t, outcomeOf(t, name), l)
		})
	}
}

func TestTheNextChangeFinishesTheLastAndKeepsOutsideEdits(t *testing.T) {
	l := chain(t)
	crashBeforePeer(t, l, "create", 0)
	save(t, l.path("1"), `{"id":"1","owner":"claude","status":"completed","blocks":["2"]}`)
	save(t, l.path("4"), `{"id":"4","status":"pending","blockedBy":["1"]}`)

	require.NoError(t, errOf(l.Claim("2", "alice", nil)))
	first := get(t, withoutJournal(l), "1")
	assert.Equal(t, "claude", first.Owner)
	assert.Equal(t, after("2", "4"), first.Blocks)
	assert.Equal(t, after("3"), get(t, l, "2").Blocks, "the other program took this dependency back")
}

func TestRepairLeavesDamagedAndMissingPeersAlone(t *testing.T) {
	l := chain(t)
	crashBeforePeer(t, l, "create", 0)
	save(t, l.path("1"), "junk")
	require.NoError(t, os.Remove(l.path("2")))

	require.NoError(t, l.Repair())
	damaged, err := os.ReadFile(l.path("1"))
	require.NoError(t, err)
	assert.Equal(t, "junk", string(damaged))
	assert.NoFileExists(t, l.path("2"))
}

func TestRacingClaimsHaveOneWinnerAndTheLosersAreToldWho(t *testing.T) {
	l := listOf(t, nil)
	root := filepath.Dir(l.dir)
	racers := map[string]*crashtest.Child{}
	require.NoError(t, statefile.Locked(context.Background(), filepath.Join(root, "flock"), func() error {
		for n := range 16 {
			name := fmt.Sprint("racer-", n)
			racers[name] = crashtest.Start(t, "claim", root, name)
			require.Equal(t, "ready", racers[name].Next(t))
		}
		return nil
	}))

	answers := map[string]string{}
	for name, racer := range racers {
		answers[name] = racer.Next(t)
	}
	winner := get(t, l, "1").Owner
	assert.Equal(t, "done", answers[winner])
	delete(answers, winner)
	for _, answer := range answers {
		assert.Equal(t, "error: task 1 is already claimed by "+winner, answer)
	}
}

func FuzzJournal(f *testing.F) {
	for _, seed := range []string{"", "junk", `{"task":"2","peers":["1","../1","2",""]}`, `{"task":"../2","peers":["1"]}`, `{"task":"9","peers":["2"]}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, saved string) {
		l := claudesList(t)
		save(t, l.journal, saved)
		assertWhole(t, claudesList(t), l)
	})
}
