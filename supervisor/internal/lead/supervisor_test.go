package lead

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/lifecycle"
)

func TestTheTeamEndsWithItsLead(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		task := r.spawn("ana")
		r.runner(team.Lead).exit(crash)
		end := r.ending()
		assert.Equal(t, 3, end.Code)
		assert.Contains(t, end.Summary, "team shop has ended, with 0/1 tasks done; 'ciurma resume --team shop' brings it back")
		assert.Equal(t, "stopped: the team ended", r.status("ana"))
		assert.Equal(t, "ana", r.owner(task))
		assert.Empty(t, r.teammatePanes())
	})
}

func TestAWorkerThatHasDoneTheLastTaskDoesNotHoldUpTheEnd(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawnAsUser(control.SpawnRequest{Name: "w", Agent: "worker"})
		task := r.Add("toil", team.Edit{Run: new("true")})
		_, err := r.As("w").Claim(t.Context(), task)
		require.NoError(t, err)
		require.NoError(t, r.SaveActivity("w", team.Activity{State: team.Working}))
		assert.Equal(t, []string{"w"}, r.s.workingTeammates())

		_, err = r.As("w").Complete(t.Context(), task)
		require.NoError(t, err)
		assert.Empty(t, r.s.workingTeammates())
	})
}

func TestALeadThatNeverCameUpLeavesNoTeam(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.behave(team.Lead, behaviour{exit: &crash})
		r.start()
		assert.Equal(t, Ending{Code: 3}, r.ending())
		_, err := r.Meta()
		assert.ErrorIs(t, err, team.ErrNoTeam)
	})
}

func TestAStopEndsAllMembersAtOnce(t *testing.T) {
	t.Parallel()
	for force, takes := range map[bool]time.Duration{false: lifecycle.Life{Phase: lifecycle.Parking}.Deadline(), true: 0} {
		t.Run(takes.String(), func(t *testing.T) {
			withTeam(t, func(t *testing.T, r *rig) {
				for _, name := range []string{"ana", "bo", "cy"} {
					r.spawn(name)
					r.behave(name, behaviour{frozen: true})
				}
				start := time.Now()
				r.stop(force)
				assert.Equal(t, takes, time.Since(start))
				assert.True(t, r.runner("cy").wasKilled())
				assert.Empty(t, r.teammatePanes())
			})
		})
	}
}

func TestRequestsAreCheckedAndAnsweredAsTheyTravel(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawn("ana")
		ask := func(a team.Actor, op, arg string, timeout time.Duration) error {
			return newServer(r.s).reply(r.s.ctx, control.Request{Op: op, Actor: a, Arg: json.RawMessage(arg), Timeout: timeout}).Error.Err()
		}
		ana, earlier := r.As("ana"), r.As(team.Lead)
		earlier.Spawn = "earlier"
		for op, arg := range map[string]string{"spawn": `{"name":"bo"}`, "shutdown": `{"name":"ana"}`, "restart": `"ana"`, "interrupt": `"ana"`, "review": `{}`, "stop": "false"} {
			assert.ErrorContains(t, ask(ana, op, arg, 0), "only the lead or the user may", op)
			assert.ErrorContains(t, ask(earlier, op, arg, 0), "an earlier member", op)
		}
		assert.True(t, team.IsRefused(ask(r.As(team.Lead), "focus", `"ana"`, 0)))
		assert.ErrorAs(t, ask(r.User(), "spawn", `{"name":"a b"}`, 0), new(team.UsageError))
		assert.ErrorContains(t, ask(r.User(), "dance", `{}`, 0), "an older ciurma")
		assert.ErrorContains(t, ask(r.User(), "reopen", `{}`, 0), "is already running")

		r.behave("bo", behaviour{neverUp: true})
		assert.ErrorIs(t, ask(r.User(), "spawn", `{"name":"bo"}`, time.Second), context.DeadlineExceeded)
		time.AfterFunc(time.Second, r.s.quit)
		assert.Equal(t, control.ErrEnding, ask(r.User(), "spawn", `{"name":"bo"}`, 0))
	})
}

func TestInterruptAndFocusNeedARunningMember(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawn("ana")
		r.runner("ana").work()
		require.Equal(t, "working", r.status("ana"))
		_, err := r.s.interrupt(t.Context(), r.User(), "ana")
		require.NoError(t, err)
		assert.Equal(t, "idle", r.status("ana"))
		_, err = r.s.focus(t.Context(), r.User(), "ana")
		require.NoError(t, err)
		assert.Equal(t, "ana", r.focus)

		r.shutdown(control.ShutdownRequest{Name: "ana", Force: true}).value()
		_, err = r.s.interrupt(t.Context(), r.User(), "ana")
		assert.ErrorContains(t, err, "ana is not running")
		_, err = r.s.focus(t.Context(), r.User(), "ana")
		assert.ErrorContains(t, err, "ana has no pane now")
	})
}

func (r *rig) ask(name string, kind agent.RequestKind, input string) *call[agent.Decision] {
	return r.put(r.t.Context(), name, agent.Request{Kind: kind, Tool: "Bash", Input: json.RawMessage(input)})
}

func TestOnlyTheUserGrantsAPermission(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawn("ana")
		asked := r.ask("ana", agent.Permission, `{"command":"make"}`)
		r.wait(time.Second)
		assert.Equal(t, "shop: 1 approval waiting · 0/1 tasks · Ctrl+] board", locked(r.machine, func() string { return r.title }))
		waiting, err := r.s.listApprovals(t.Context(), r.User(), control.None{})
		require.NoError(t, err)
		require.Len(t, waiting, 1)

		verdict := control.Verdict{ID: waiting[0].ID, Allow: true}
		_, err = r.s.decide(t.Context(), r.As(team.Lead), verdict)
		assert.ErrorContains(t, err, "only the user may answer")
		_, err = r.s.decide(t.Context(), r.User(), verdict)
		require.NoError(t, err)
		assert.True(t, asked.value().Allow)
	})
}

func TestTheLeadReviewsAPlan(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawn("ana")
		asked := r.ask("ana", agent.Plan, `{"plan":"Two tables."}`)
		assert.Equal(t, []string{"ana: My plan waits for review_plan:\nTwo tables."}, r.Unread(team.Lead))
		_, err := r.s.review(t.Context(), r.As(team.Lead), control.Review{Name: "ana", Feedback: "Three."})
		require.NoError(t, err)
		assert.Equal(t, agent.Decision{Reason: "Three.", Mode: team.ModeManual}, asked.value())
		assert.Empty(t, r.Unread(team.Lead))
	})
}

func TestAnIdleTeammateIsOfferedATaskAndItsLabelSaysSo(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		_, err := r.trySpawn(t.Context(), control.SpawnRequest{Name: "ana"})
		require.NoError(t, err)
		r.Add("schema", team.Edit{})
		r.wait(time.Second)
		require.Len(t, r.Unread("ana"), 1)
		assert.Contains(t, r.Unread("ana")[0], "Task 1 is ready and has no owner: schema")
		r.wait(time.Second)
		assert.Equal(t, "idle · 1 unread", r.label("ana"))
	})
}

func TestFilesThatVanishAreWrittenAgain(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawn("ana")
		before := r.record("ana")
		require.NoError(t, os.Remove(filepath.Join(r.Root, "ciurma", r.Name, "members", "ana", "member.json")))
		require.NoError(t, os.RemoveAll(r.BinDir()))
		r.wait(time.Second)
		assert.Equal(t, before, r.record("ana"))
		assert.FileExists(t, r.s.executable())
		assert.Contains(t, r.Unread(team.Lead)[0], "were written again")
	})
}
