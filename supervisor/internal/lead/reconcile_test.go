package lead

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/runner"
)

var quit = runner.Exit{Cause: "exit status 0", Wanted: true}

// outage keeps every write from succeeding for a minute after during, and then lets the retries come.
func (r *rig) outage(during func()) {
	r.wait(time.Second)
	mend := r.BreakWrites()
	during()
	r.wait(time.Minute)
	mend()
	time.Sleep(10 * time.Second) // with no bell, so that only a retry can help
}

func TestAMemberThatGoesWhileNothingCanBeWrittenIsReleasedLater(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		task := r.spawn("ana")
		r.outage(func() { r.runner("ana").exit(quit) })
		assert.Equal(t, "stopped: exit status 0", r.status("ana"))
		assert.Empty(t, r.owner(task))
		assert.Equal(t, []string{"system: ana has stopped (exit status 0). Its tasks are free for others: 1."}, r.Unread(team.Lead))

		r.stop(false)
		r.resume()
		assert.Len(t, r.Unread(team.Lead), 1, "the lead is told once")
	})
}

func TestNoticesThatCouldNotBeWrittenComeLaterAndInOrder(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawn("ana")
		r.outage(func() {
			r.runner("ana").exit(crash)
			r.wait(time.Second)
			r.runner("ana").exit(quit)
		})
		assert.Regexp(t, `^system: ana crashed .*\nsystem: ana has stopped`, strings.Join(r.Unread(team.Lead), "\n"))
	})
}

func TestARestartWhileNothingCanBeWrittenKeepsTheClaim(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		task := r.spawn("ana")
		r.outage(func() {
			r.runner("ana").exit(quit)
			r.wait(time.Second)
			_, err := r.s.restart(t.Context(), r.User(), "ana")
			require.NoError(t, err)
		})
		assert.Equal(t, "idle", r.status("ana"))
		assert.Equal(t, "%2", r.record("ana").PaneID)
		assert.Equal(t, "ana", r.owner(task))
	})
}

func TestAnOfferThatCouldNotBeWrittenIsStillMade(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		_, err := r.trySpawn(t.Context(), control.SpawnRequest{Name: "ana"})
		require.NoError(t, err)
		r.runner("ana").work()
		r.Add("schema", team.Edit{})
		r.outage(func() { r.runner("ana").events <- func() { r.runner("ana").show(team.Idle) } })
		assert.Len(t, r.Unread("ana"), 1)
	})
}

func TestAnOfferThatIsOwedIsMadeToNobodyElse(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		names := []string{"ana", "bo"}
		for _, name := range names {
			_, err := r.trySpawn(t.Context(), control.SpawnRequest{Name: name})
			require.NoError(t, err)
			r.runner(name).work()
		}
		r.Add("schema", team.Edit{})
		r.outage(func() {
			for _, name := range names {
				r.runner(name).events <- func() { r.runner(name).show(team.Idle) }
				r.wait(time.Second)
			}
		})
		assert.Len(t, r.Unread("ana"), 1)
		assert.Empty(t, r.Unread("bo"))
	})
}

func TestTheTokenCapPausesOnceThatCanBeWritten(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.config.Meta.MaxTokens = 10
		r.start()
		r.outage(func() {
			require.NoError(t, r.SaveActivity(team.Lead, team.Activity{State: team.Idle, Usage: map[string]team.Tokens{"a": {Output: 11}}}))
		})
		meta, err := r.Meta()
		require.NoError(t, err)
		assert.Contains(t, meta.Paused, "of its cap of 10")
	})
}

func TestAnAnswerToAShutdownThatCouldNotBeWrittenKeepsItsReason(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawn("ana")
		asked := later(t, func() ([]string, error) {
			return r.s.shutdown(t.Context(), r.User(), control.ShutdownRequest{Name: "ana"})
		})
		r.outage(func() {
			_, err := r.s.respond(t.Context(), r.As("ana"), control.Response{Reason: "I am in a migration."})
			require.NoError(t, err)
			assert.EqualError(t, asked.error(), "ana declined to shut down: I am in a migration.")
		})
		require.Len(t, r.Unread(team.Lead), 1)
		assert.Contains(t, r.Unread(team.Lead)[0], "I am in a migration.")
	})
}

func TestAFailedSpawnIsTakenBackOnceThatCanBeWritten(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.behave("ana", behaviour{neverUp: true})
		task := r.Add("schema", team.Edit{})
		spawn := later(t, func() (control.Spawned, error) {
			return r.trySpawn(t.Context(), control.SpawnRequest{Name: "ana", Task: task})
		})
		r.outage(func() { r.runner("ana").exit(crash) })
		require.Error(t, spawn.error())
		_, err := r.Member("ana")
		assert.ErrorContains(t, err, "no member is named")
		assert.Empty(t, r.owner(task))
	})
}

func TestAResumeFinishesWhatAKilledSupervisorBegan(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		task := r.spawn("ana")
		r.stop(false)
		meta, err := r.Meta()
		require.NoError(t, err)
		require.NoError(t, r.Reopen(t.Context(), meta))
		ana := r.record("ana")
		ana.Phase, ana.Reason = team.PhaseCrashed, "exit status 3"
		require.NoError(t, r.Save(ana))

		r.resume()
		assert.Empty(t, r.owner(task))
		assert.Equal(t, []string{"system: ana has crashed (exit status 3). Its tasks are free for others: 1."}, r.Unread(team.Lead))
	})
}

func TestAFailedSpawnLeavesTheStoppedMemberOfItsName(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawn("ana")
		r.spawn("bo")
		_, err := r.As("bo").Send(t.Context(), []string{"ana"}, team.Letter{Text: "Which schema?"})
		require.NoError(t, err)
		r.shutdown(control.ShutdownRequest{Name: "ana", Force: true}).value()
		require.NoError(t, r.SaveActivity("ana", team.Activity{Conversation: team.Conversation{ID: "c1"}, Usage: map[string]team.Tokens{"c1": {Output: 7}}}))
		before, err := r.View()
		require.NoError(t, err)

		again := control.SpawnRequest{Name: "ana", Prompt: "Begin."}
		for _, b := range []behaviour{{noPane: true}, {exit: &crash}} {
			r.behave("ana", b)
			_, err = r.trySpawn(t.Context(), again)
			require.ErrorContains(t, err, "did not start")
		}
		r.outage(func() {
			_, err = r.trySpawn(t.Context(), again)
			require.Error(t, err)
		})
		after, err := r.View()
		require.NoError(t, err)
		assert.Equal(t, before.Member("ana"), after.Member("ana"))

		r.behave("ana", behaviour{neverUp: true})
		restart := later(t, func() (control.None, error) { return r.s.restart(t.Context(), r.User(), "ana") })
		assert.Equal(t, before.Member("ana").Spawn, r.record("ana").Spawn)
		r.shutdown(control.ShutdownRequest{Name: "ana", Force: true}).value()
		require.Error(t, restart.error())

		r.behave("ana", behaviour{})
		_, err = r.trySpawn(t.Context(), again)
		require.NoError(t, err)
		assert.Equal(t, []string{"team-lead: Begin."}, r.Unread("ana"), "one that succeeds inherits nothing")
		after, err = r.View()
		require.NoError(t, err)
		assert.Equal(t, team.Tokens{Output: 7}, after.Tokens())
	})
}
