//go:build compat

package compat_test

import (
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
	team.changeMembersAndStop()
}

func (w *world) killSupervisor() {
	w.t.Helper()
	processes := w.Leftovers()
	i := slices.IndexFunc(processes, func(p testkit.Process) bool { return len(p.Args) > 1 && p.Args[1] == "lead" })
	require.NotEqual(w.t, -1, i, "no supervisor among %q", processes)
	require.NoError(w.t, syscall.Kill(processes[i].PID, syscall.SIGKILL))
}
