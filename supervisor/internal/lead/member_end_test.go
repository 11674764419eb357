package lead

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/lifecycle"
	"ciurma/supervisor/internal/runner"
)

var paneClosed = runner.Exit{Cause: "its pane was closed", Wanted: true, Gone: true}

func (r *rig) shutdown(request control.ShutdownRequest) *call[[]string] {
	return later(r.t, func() ([]string, error) { return r.s.shutdown(r.t.Context(), r.User(), request) })
}

func (r *rig) respond(name string, response control.Response) {
	r.t.Helper()
	_, err := r.s.respond(r.t.Context(), r.As(name), response)
	require.NoError(r.t, err)
}

func TestHowAShutdownEnds(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		force  bool
		then   func(*rig)
		reason string
		takes  time.Duration
	}{
		"it agrees":    {then: func(r *rig) { r.respond("ana", control.Response{Approve: true}) }, reason: "it agreed to shut down"},
		"it exits":     {then: func(r *rig) { r.runner("ana").exit(crash) }, reason: "shut down"},
		"it is silent": {then: func(*rig) {}, reason: "it did not answer the shutdown request within 30s", takes: control.ShutdownTimeout},
		"it is forced": {force: true, then: func(*rig) {}, reason: "shut down by user"},
	} {
		t.Run(name, func(t *testing.T) {
			withTeam(t, func(t *testing.T, r *rig) {
				task, start := r.spawn("ana"), time.Now()
				shutdown := r.shutdown(control.ShutdownRequest{Name: "ana", Force: test.force})
				test.then(r)
				assert.Equal(t, []string{"ana has stopped (" + test.reason + ")", "its tasks are free for others: " + task}, shutdown.value())
				assert.Equal(t, test.takes, time.Since(start))
				assert.Empty(t, r.owner(task))
				assert.Empty(t, r.teammatePanes())
				assert.Empty(t, r.Unread("ana"), "the request would stop it again when it comes back")
			})
		})
	}
}

func TestATeammateMayDecline(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		task := r.spawn("ana")
		shutdown := r.shutdown(control.ShutdownRequest{Name: "ana", Reason: "Done."})
		assert.Equal(t, "stopping: asked by user to shut down", r.status("ana"))
		assert.Contains(t, r.Unread("ana")[0], "You are asked to shut down. Reason: Done.")
		r.respond("ana", control.Response{Reason: "The tests are running."})
		assert.EqualError(t, shutdown.error(), "ana declined to shut down: The tests are running.")

		r.wait(2 * control.ShutdownTimeout)
		assert.Equal(t, "idle", r.status("ana"))
		assert.Equal(t, "ana", r.owner(task))
		_, err := r.s.respond(t.Context(), r.As("ana"), control.Response{Approve: true})
		assert.ErrorContains(t, err, "nobody has asked you")
	})
}

func TestARunnerThatDoesNotObeyIsKilled(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawn("ana")
		r.behave("ana", behaviour{frozen: true})
		start := time.Now()
		r.shutdown(control.ShutdownRequest{Name: "ana", Force: true}).value()
		assert.Equal(t, lifecycle.Life{Phase: lifecycle.Stopping}.Deadline(), time.Since(start))
		assert.True(t, r.runner("ana").wasKilled())
		assert.Empty(t, r.teammatePanes())
	})
}

func TestACrashedMemberComesBackThreeTimes(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		task := r.spawn("ana")
		for _, delay := range []time.Duration{500 * time.Millisecond, 2 * time.Second, 8 * time.Second} {
			r.runner("ana").exit(crash)
			assert.Equal(t, "crashed: exit status 3; restarting in "+delay.String(), r.status("ana"))
			assert.Equal(t, "ana", r.owner(task))
			r.wait(delay)
			assert.Equal(t, "idle", r.status("ana"))
		}
		r.runner("ana").exit(crash)
		assert.Equal(t, "crashed: exit status 3", r.status("ana"))
		assert.Empty(t, r.owner(task))
		assert.Contains(t, r.Unread(team.Lead), "system: ana has crashed (exit status 3). It was restarted 3 times and will not be again; "+
			"a message from you would bring it back. Its tasks are free for others: 1.")
	})
}

func TestAKilledRunnerComesBackInANewPane(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		task, before := r.spawn("ana"), r.record("ana")
		r.runner("ana").Kill()
		assert.Contains(t, r.status("ana"), "crashed: its runner was killed")
		r.wait(time.Second)
		assert.Equal(t, "idle", r.status("ana"))
		assert.NotEqual(t, before.PaneID, r.record("ana").PaneID)
		assert.Equal(t, "ana", r.owner(task))
	})
}

func TestSendersLearnOfMailThatWillNotBeRead(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawn("ana")
		r.spawn("bo")
		_, err := r.As("bo").Send(t.Context(), []string{"ana"}, team.Letter{Text: "Which schema?"})
		require.NoError(t, err)
		r.runner("ana").exit(paneClosed)
		r.wait(hangupDelay)
		assert.Equal(t, "stopped: its pane was closed", r.status("ana"))
		require.Len(t, r.Unread("bo"), 1)
		assert.Contains(t, r.Unread("bo")[0], "ana has stopped without reading 1 of your messages")
		assert.Equal(t, []string{"bo: Which schema?"}, r.Unread("ana"))
	})
}

func TestMailThatWasReadAndNotSavedIsNotCalledUnread(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawn("ana")
		r.spawn("bo")
		sent, err := r.As("bo").Send(t.Context(), []string{"ana"}, team.Letter{Text: "Which schema?"})
		require.NoError(t, err)
		r.runner("ana").exit(paneClosed)
		require.NoError(t, r.SaveActivity("ana", team.Activity{State: team.Stopped, Unsaved: []string{sent[0].ID}}))
		r.wait(hangupDelay)
		assert.Equal(t, "stopped: its pane was closed", r.status("ana"))
		assert.Empty(t, r.Unread("bo"))
	})
}

func TestAPaneThatGoesWithTheTerminalKeepsItsClaim(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		task := r.spawn("ana")
		r.runner("ana").exit(paneClosed)
		r.wait(hangupDelay / 2)
		r.set(func() { r.hungUp = true })
		r.ending()
		assert.Equal(t, "ana", r.owner(task))
		assert.Equal(t, team.PhaseRunning, r.record("ana").Phase, "so that a resume brings it back")
	})
}
