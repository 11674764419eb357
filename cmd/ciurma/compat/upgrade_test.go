//go:build compat

package compat_test

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/rundir"
	"ciurma/internal/testkit"
)

func TestAStoppedTeamIsResumed(t *testing.T) {
	t.Parallel()
	team := newReleasedTeam(t)
	team.Must("stop")

	team.InstallCiurma()
	assert.Equal(t, "ended", team.status().State)
	team.resume()

	team.assertNothingLost()
	team.finishWork()
	team.changeMembersAndStop()
}

func TestAKilledTeamIsResumed(t *testing.T) {
	t.Parallel()
	team := newReleasedTeam(t)
	team.CutPower()
	team.awaitTeam("crashed")

	team.InstallCiurma()
	assert.Equal(t, "crashed", team.status().State)
	team.resume()

	team.assertNothingLost()
	team.finishWork()
	team.changeMembersAndStop()
}

func TestARunningTeamObeysTheNewCommands(t *testing.T) {
	t.Parallel()
	team := newReleasedTeam(t)

	team.InstallCiurma()

	team.assertNothingLost()
	assert.Contains(t, team.Run("spawn", "far", "--agent", "worker", "--dir", team.Home).Stderr, "an older ciurma, which cannot spawn in another folder")
	team.finishWork()
	team.changeMembersAndStop()
}

func TestRunningTeammatesAreAdoptedByANewSupervisor(t *testing.T) {
	t.Parallel()
	team := newReleasedTeam(t)
	ana, wes := team.member("ana"), team.member("wes")
	team.killSupervisor()
	team.awaitTeam("orphaned")

	team.InstallCiurma()
	assert.Equal(t, "orphaned", team.status().State)
	team.resume()

	team.assertNothingLost()
	assert.Equal(t, ana, team.member("ana"), "ana keeps her process and pane")
	assert.Equal(t, wes, team.member("wes"), "wes keeps his process and pane")
	team.finishWork()
	team.Must("restart", "wes")
	assert.NotEqual(t, wes.Pane, team.member("wes").Pane, "a restart gets a runner that knows all of today's guards")
	team.changeMembersAndStop()
}

func TestARunningTeamObeysTheNewCommandsAfterTheNightlyCleaner(t *testing.T) {
	t.Parallel()
	testkit.WithPrivateMounts(t, func(t *testing.T) {
		// The run folders get a disk of their own, or the release would prune this one from another test.
		testkit.Mount(t, filepath.Dir(string(rundir.Of(0))), 16<<20, 0)
		w := newWorld(t, released(t, "ciurma"))
		w.startTeam()
		// The release does not make its lock again, and a new folder is never pruned.
		dir, old := rundir.Of(w.supervisor()), time.Now().Add(-time.Hour)
		require.NoError(t, os.Remove(dir.LockFile()))
		require.NoError(t, os.Chtimes(string(dir), old, old))

		w.InstallCiurma()
		w.startTeam("--team", "other")

		require.FileExists(t, dir.Socket())
		w.Must("spawn", "wes", "--agent", "worker")
		assert.Equal(t, refused, w.Run("resume", "--detach").Code, "it is known to be running")
		w.Must("stop", "--team", "other")
		w.Must("stop")
		w.AwaitNoLeftovers()
	})
}

func (w *world) killSupervisor() {
	w.t.Helper()
	require.NoError(w.t, syscall.Kill(w.supervisor(), syscall.SIGKILL))
}

func (w *world) supervisor() int {
	w.t.Helper()
	processes := w.Leftovers()
	i := slices.IndexFunc(processes, func(p testkit.Process) bool { return len(p.Args) > 1 && p.Args[1] == "lead" })
	require.NotEqual(w.t, -1, i, "no supervisor among %q", processes)
	return processes[i].PID
}
