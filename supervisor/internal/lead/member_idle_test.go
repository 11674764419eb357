package lead

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/control"
)

// shutDownAsPartOfAll is what 'shutdown all' of the lead's does to one teammate.
func (r *rig) shutDownAsPartOfAll(name string) *call[[]string] {
	return later(r.t, func() ([]string, error) {
		return r.s.shutdown(r.t.Context(), r.As(team.Lead), control.ShutdownRequest{Name: name, AskOnlyIfBusy: true})
	})
}

func (r *rig) write(from, to string) error {
	_, err := r.As(from).Send(r.t.Context(), []string{to}, team.Letter{Text: "Which schema?"})
	return err
}

func TestAnIdleTeammateIsStoppedUnasked(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawnIdle("ana")
		r.spawnIdle("bo")
		r.behave("ana", behaviour{frozen: true}) // so that it takes a while
		shutdown := r.shutDownAsPartOfAll("ana")
		assert.ErrorContains(t, r.write("bo", "ana"), "ana is being shut down")
		assert.NoError(t, r.write("bo", team.All), "which leaves her out")
		assert.Empty(t, r.Unread("ana"))
		assert.Equal(t, []string{"ana has stopped (shut down by team-lead)"}, shutdown.value())
		r.wait(time.Minute)
		assert.Equal(t, []string{"bo: Which schema?"}, r.Unread(team.Lead), "and nothing about ana")

		r.behave("ana", behaviour{})
		require.NoError(t, r.write(team.Lead, "ana"))
		r.wait(time.Second)
		r.shutdown(control.ShutdownRequest{Name: "ana"})
		assert.NoError(t, r.write("bo", "ana"), "back, and only asked, she takes mail")
	})
}

func TestATeammateWithSomethingToDoIsAsked(t *testing.T) {
	t.Parallel()
	show := func(a team.Activity) func(*rig) {
		a.Since = time.Now()
		return func(r *rig) { require.NoError(r.t, r.SaveActivity("ana", a)) }
	}
	for name, occupy := range map[string]func(*rig){
		"a turn":               show(team.Activity{State: team.Working}),
		"a turn to go on with": show(team.Activity{State: team.Idle, CutOff: true}),
		"a job":                show(team.Activity{State: team.Idle, HasJobs: true}),
		"mail":                 func(r *rig) { require.NoError(r.t, r.write(team.Lead, "ana")) },
		"a task": func(r *rig) {
			_, err := r.As("ana").Claim(r.t.Context(), r.Add("schema", team.Edit{}))
			require.NoError(r.t, err)
		},
		"an older runner": func(r *rig) {
			ana := r.s.lookUp("ana")
			ana.do(func() { ana.link.current = false })
		},
	} {
		t.Run(name, func(t *testing.T) {
			withTeam(t, func(t *testing.T, r *rig) {
				r.spawnIdle("ana")
				occupy(r)
				shutdown := r.shutDownAsPartOfAll("ana")
				r.respond("ana", control.Response{Reason: "Not yet."})
				assert.EqualError(t, shutdown.error(), "ana declined to shut down: Not yet.")
			})
		})
	}
}

func TestTheLeadsUnreadMailIsInTheReportAndWakesNobody(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawnIdle("ana")
		require.NoError(t, r.write(team.Lead, "ana"))
		assert.Contains(t, strings.Join(r.shutDownAsPartOfAll("ana").value(), "\n"), "ana has stopped without reading 1 of your messages")
		r.wait(time.Minute)
		assert.Empty(t, r.Unread(team.Lead))
	})
}

func TestTheLeadHearsOfTheEndOfOneWhoHadDeclined(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawn("bo")
		shutdown := r.shutDownAsPartOfAll("bo")
		r.respond("bo", control.Response{})
		require.Error(t, shutdown.error())
		r.runner("bo").exit(paneClosed)
		r.wait(hangupDelay)
		assert.Contains(t, r.Unread(team.Lead), "system: bo has stopped (its pane was closed). Its tasks are free for others: 1.")
	})
}

func TestALeadThatStoppedWaitingHearsOfTheEnd(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*rig){
		"it agrees": func(r *rig) { r.respond("bo", control.Response{Approve: true}) },
		"it declines, and goes later": func(r *rig) {
			r.respond("bo", control.Response{})
			r.runner("bo").exit(paneClosed)
		},
	} {
		t.Run(name, func(t *testing.T) {
			withTeam(t, func(t *testing.T, r *rig) {
				r.spawn("bo")
				briefly, cancel := context.WithTimeout(t.Context(), time.Second)
				defer cancel()
				_, err := r.s.shutdown(briefly, r.As(team.Lead), control.ShutdownRequest{Name: "bo"})
				require.ErrorIs(t, err, context.DeadlineExceeded)
				end(r)
				r.wait(hangupDelay)
				assert.Regexp(t, `bo has stopped .* Its tasks are free for others: 1\.`, strings.Join(r.Unread(team.Lead), "\n"))
			})
		})
	}
}
