package lead

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/runner"
)

func TestASpawnGivesAPaneAPromptAndATask(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		task := r.Add("schema", team.Edit{})
		spawned, err := r.trySpawn(t.Context(), control.SpawnRequest{Name: "ana", Prompt: "Begin.", Task: task})
		require.NoError(t, err)
		assert.Equal(t, control.Spawned{Name: "ana", Agent: "claude", Pane: "%1", State: "idle"}, spawned)
		assert.Equal(t, "ana", r.owner(task))
		assert.Equal(t, "team-lead: Begin.", r.Unread("ana")[0])

		r.spawn("bo")
		assert.Equal(t, []string{"blue", "green"}, []string{r.record("ana").Color, r.record("bo").Color})
	})
}

func TestWaitingForTheTerminalCountsAgainstNoDeadline(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.behave("ana", behaviour{queued: 5 * time.Minute})
		_, err := r.trySpawn(t.Context(), control.SpawnRequest{Name: "ana"})
		assert.NoError(t, err)
	})
}

func TestAFailedSpawnLeavesNothing(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		behaviour
		timeout time.Duration // the caller's
		want    string
		takes   time.Duration
	}{
		"no pane":        {behaviour{noPane: true}, time.Hour, "ana did not start (no room for a pane)", 0},
		"no runner":      {behaviour{neverCall: true}, time.Hour, "runner never called", runner.ConnectTimeout},
		"an early exit":  {behaviour{exit: &crash}, time.Hour, "ana did not start (exit status 3)", 0},
		"a clean exit":   {behaviour{exit: &runner.Exit{Cause: "exit status 0", Wanted: true}}, time.Hour, "did not start", 0},
		"an agent hangs": {behaviour{neverUp: true}, time.Hour, "it did not answer in time", time.Minute},
		"a caller quits": {behaviour{neverUp: true}, time.Second, "so its spawn was taken back", time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			withTeam(t, func(t *testing.T, r *rig) {
				r.behave("ana", test.behaviour)
				task, start := r.Add("schema", team.Edit{}), time.Now()
				ctx, cancel := context.WithTimeout(t.Context(), test.timeout)
				defer cancel()
				_, err := r.trySpawn(ctx, control.SpawnRequest{Name: "ana", Prompt: "Begin.", Task: task})
				require.ErrorContains(t, err, test.want)
				assert.Equal(t, test.takes, time.Since(start))

				_, err = r.Member("ana")
				assert.ErrorContains(t, err, "no member is named")
				assert.Empty(t, r.teammatePanes())
				assert.Empty(t, r.owner(task))

				r.behave("ana", behaviour{})
				r.spawn("ana")
				assert.Empty(t, r.Unread("ana"))
			})
		})
	}
}

func TestAScriptMayFinishBeforeItIsUp(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.behave("job", behaviour{exit: &runner.Exit{Cause: "exit status 0", Wanted: true}})
		spawned, err := r.s.spawn(t.Context(), r.User(), control.SpawnRequest{Name: "job", Agent: "command", Words: []string{"/bin/sh"}})
		require.NoError(t, err)
		assert.Equal(t, "stopped", spawned.State)
	})
}

func TestANameHasOneMemberEvenWhileItStarts(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.behave("ana", behaviour{neverUp: true})
		first := later(t, func() (control.Spawned, error) { return r.trySpawn(t.Context(), control.SpawnRequest{Name: "ana"}) })
		for _, name := range []string{"ana", "Ana"} {
			_, err := r.trySpawn(t.Context(), control.SpawnRequest{Name: name})
			assert.ErrorContains(t, err, "ana already exists")
		}
		start := time.Now()
		r.spawn("bo")
		assert.Zero(t, time.Since(start), "a slow member holds up nobody else")
		assert.Error(t, first.error())
	})
}

func TestTheLimitOnTeammatesCoversEveryWayIn(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.Write("ciurma.json", `{"maxTeammates": 1}`)
		r.start()
		r.spawn("ana")
		_, err := r.trySpawn(t.Context(), control.SpawnRequest{Name: "bo"})
		require.ErrorContains(t, err, "which is the limit")

		r.shutdown(control.ShutdownRequest{Name: "ana", Force: true}).value()
		r.spawn("bo")
		_, err = r.s.restart(t.Context(), r.User(), "ana")
		assert.ErrorContains(t, err, "which is the limit")
		r.send("ana")
		assert.Contains(t, r.status("ana"), "stopped: it cannot be brought back")
	})
}

// send has the user write to a member, and the supervisor notice.
func (r *rig) send(name string) {
	r.t.Helper()
	_, err := r.User().Send(r.t.Context(), []string{name}, team.Letter{Text: "Hello."})
	require.NoError(r.t, err)
	r.wait(restBetweenLooks)
}

func TestARestartKeepsThePaneAndTheClaim(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		task, before := r.spawn("ana"), r.record("ana")
		_, err := r.s.restart(t.Context(), r.User(), "ana")
		require.NoError(t, err)
		assert.Len(t, r.launched("ana"), 2)
		assert.Equal(t, before.PaneID, r.record("ana").PaneID)
		assert.Equal(t, before.Spawn, r.record("ana").Spawn)
		assert.Equal(t, "ana", r.owner(task))

		r.behave("ana", behaviour{exit: &crash})
		_, err = r.s.restart(t.Context(), r.User(), "ana")
		assert.ErrorContains(t, err, "ana did not come back (exit status 3")
	})
}

func TestMailFromTheUserBringsAMemberBack(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawn("ana")
		r.shutdown(control.ShutdownRequest{Name: "ana", Force: true}).value()
		r.send("ana")
		assert.Equal(t, "idle", r.status("ana"))
		assert.False(t, r.launched("ana")[1].GoOn, "the turn that was ended stays ended")
	})
}

func TestAResumeLaunchesThoseWhoWereRunning(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		task := r.spawn("ana")
		r.spawn("bo")
		r.shutdown(control.ShutdownRequest{Name: "bo", Force: true}).value()
		r.stop(false)
		r.resume()
		assert.Equal(t, "idle", r.status("ana"))
		assert.True(t, r.launched("ana")[1].GoOn)
		assert.Equal(t, "ana", r.owner(task))
		assert.Equal(t, "stopped: shut down by user", r.status("bo"))
		assert.Len(t, r.launched("bo"), 1)
		assert.Equal(t, []string{"ana"}, r.teammatePanes())
	})
}

// withOrphan resumes a team in which something still holds the lock of ana's runner.
func withOrphan(t *testing.T, test func(t *testing.T, r *rig, exit func())) {
	t.Helper()
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawn("ana")
		r.stop(false)
		alive, err := r.HoldRunnerLock("ana")
		require.NoError(t, err)
		defer alive.Release()
		r.resume()
		test(t, r, alive.Release)
	})
}

func TestAResumeAdoptsARunnerThatCalls(t *testing.T) {
	withOrphan(t, func(t *testing.T, r *rig, _ func()) {
		statuses := make(chan runner.Status, 1)
		defer close(statuses)
		statuses <- runner.Status{Up: true}
		orphan := &fakeRunner{events: make(chan func(), 16), killed: make(chan struct{})}
		go r.s.serveRunner(runner.Hello{Member: "ana", Spawn: r.record("ana").Spawn}, fakeConn{orphan, statuses})
		r.wait(2 * runner.ConnectTimeout)
		assert.Equal(t, team.PhaseRunning, r.record("ana").Phase)
		assert.Len(t, r.launched("ana"), 1)
		assert.False(t, orphan.wasKilled())
	})
}

func TestAResumeLaunchesAnAgentThatWasEndedOnlyForARestart(t *testing.T) {
	for was, want := range map[team.Phase]team.Phase{team.PhaseStarting: team.PhaseRunning, team.PhaseStopping: team.PhaseStopped} {
		t.Run(string(was), func(t *testing.T) {
			withTeam(t, func(t *testing.T, r *rig) {
				r.spawn("ana")
				r.stop(false)
				meta, err := r.Meta()
				require.NoError(t, err)
				require.NoError(t, r.Reopen(t.Context(), meta))
				ana := r.record("ana")
				ana.Phase = was
				require.NoError(t, r.Save(ana))
				alive, err := r.HoldRunnerLock("ana")
				require.NoError(t, err)
				defer alive.Release()
				r.resume()

				statuses := make(chan runner.Status, 1)
				defer close(statuses)
				statuses <- runner.Status{Exit: &runner.Exit{Wanted: true, Ordered: true}}
				orphan := &fakeRunner{machine: r.machine, statuses: statuses, events: make(chan func(), 16), killed: make(chan struct{})}
				go r.s.serveRunner(runner.Hello{Member: "ana", Spawn: ana.Spawn, Current: true}, fakeConn{orphan, statuses})
				r.wait(time.Second)
				if was == team.PhaseStarting {
					require.NotEqual(t, team.PhaseStopped, r.record("ana").Phase)
					(<-orphan.events)()
					r.wait(time.Second)
				}
				assert.Equal(t, want, r.record("ana").Phase)
			})
		})
	}
}

func TestAResumeReplacesARunnerThatWasOnItsWayOut(t *testing.T) {
	withOrphan(t, func(t *testing.T, r *rig, exit func()) {
		r.wait(time.Second)
		assert.Len(t, r.launched("ana"), 1)
		exit()
		r.wait(time.Second)
		assert.Len(t, r.launched("ana"), 2)
	})
}

func TestARunnerOfAnEarlierSpawnIsSentAway(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawn("ana")
		late := &fakeRunner{machine: r.machine, events: make(chan func(), 1)}
		r.s.serveRunner(runner.Hello{Member: "ana", Spawn: "earlier"}, fakeConn{fakeRunner: late})
		(<-late.events)()
		assert.True(t, late.done)
		assert.Equal(t, "idle", r.status("ana"))
	})
}
