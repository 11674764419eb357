package lead

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/environ"
	"ciurma/internal/hooks"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/runner"
)

// withVendors is withTeam with Codex installed too, under a lead that has the flags.
func withVendors(t *testing.T, leadFlags []string, test func(*testing.T, *rig)) {
	t.Helper()
	withRig(t, func(t *testing.T, r *rig) {
		require.NoError(t, os.Symlink("/bin/sh", filepath.Join(environ.Get(r.config.Env, "PATH"), "codex")))
		r.config.Lead.Options.Args = leadFlags
		r.start()
		test(t, r)
	})
}

func (r *rig) tryHandOver(a team.Actor, request control.HandoverRequest) (string, error) {
	report, err := r.s.handOver(r.t.Context(), a, request)
	synctest.Wait()
	return strings.Join(report, "\n"), err
}

// handOver hands a member over as the user, and returns what its runner was then given.
func (r *rig) handOver(name, agent string) team.Member {
	r.t.Helper()
	_, err := r.tryHandOver(r.User(), control.HandoverRequest{Name: name, Agent: agent})
	require.NoError(r.t, err)
	return r.running(name)
}

func (r *rig) running(name string) team.Member {
	launches := r.launched(name)
	return launches[len(launches)-1].Member
}

// readAll has a member take its mail.
func (r *rig) readAll(name string) {
	r.t.Helper()
	mail, err := r.Mail(name)
	require.NoError(r.t, err)
	require.NoError(r.t, r.As(name).Delivered(r.t.Context(), team.IDs(mail)))
}

func (r *rig) setHook(event hooks.Event, command string) {
	require.NoError(r.t, r.UpdateMeta(r.t.Context(), func(m *team.Meta) error {
		m.Hooks = hooks.Set{event: {{Command: command}}}
		return nil
	}))
}

func TestAHandOverKeepsThePaneClaimAndMailAndOutlastsACrashAndAResume(t *testing.T) {
	withVendors(t, nil, func(t *testing.T, r *rig) {
		r.spawnAsUser(control.SpawnRequest{Name: "ana", Prompt: "Build the API.", Model: "opus"})
		r.readAll("ana")
		schema := r.Add("schema", team.Edit{})
		task := r.Add("api", team.Edit{After: &[]string{schema}})
		_, err := r.User().Complete(t.Context(), schema)
		require.NoError(t, err)
		require.NoError(t, r.User().EditTask(t.Context(), schema, team.Edit{Result: "Two tables."}))
		_, err = r.As("ana").Claim(t.Context(), task)
		require.NoError(t, err)
		require.NoError(t, r.User().SendNotice(t.Context(), "ana", team.Letter{Text: "still unread"}))
		before := r.record("ana")

		report, err := r.tryHandOver(r.As(team.Lead), control.HandoverRequest{Name: "ana", Agent: "codex", Note: "Mind the dates."})
		require.NoError(t, err)
		assert.Equal(t, "ana goes on in a new conversation with codex", report)
		after := r.record("ana")
		assert.Equal(t, []string{before.Spawn, before.PaneID, "ana", ""}, []string{after.Spawn, after.PaneID, r.owner(task), after.Options.Model})
		mail, err := r.Mail("ana")
		require.NoError(t, err)
		mail = after.HandoverFirst(mail)
		require.Len(t, mail, 2)
		assert.Equal(t, team.Lead, mail[0].From)
		assert.Regexp(t, `(?s)Note: Mind the dates\..*prompt:\n> user: Build the API\..*> task 2: api.*Two tables\.`, mail[0].Text)
		assert.Equal(t, "still unread", mail[1].Text)

		r.runner("ana").exit(crash)
		r.wait(time.Second)
		assert.Len(t, r.launched("ana"), 3)
		assert.Equal(t, after.Setup(), r.running("ana").Setup())
		r.stop(false)
		r.resume()
		assert.Len(t, r.launched("ana"), 4)
		assert.Equal(t, after.Setup(), r.running("ana").Setup())
	})
}

func TestAHandOverThatFailsLeavesTheOldConversation(t *testing.T) {
	for name, failing := range map[string]behaviour{
		"the new agent crashes": {exit: &crash},
		"it exits in order":     {exit: &runner.Exit{Cause: "exit status 0", Wanted: true}},
		"it hangs":              {neverUp: true},
	} {
		for _, who := range []string{"ana", team.Lead} {
			t.Run(name+", for "+who, func(t *testing.T) {
				withVendors(t, nil, func(t *testing.T, r *rig) {
					task := r.spawn("ana")
					before := r.record(who).Setup()
					failing := failing
					failing.agent = "codex"
					r.behave(who, failing)
					_, err := r.tryHandOver(r.User(), control.HandoverRequest{Name: who, Agent: "codex"})
					require.ErrorContains(t, err, who+" keeps its old conversation, since the new one with codex did not start")
					assert.Equal(t, "idle", r.status(who))
					assert.Equal(t, before, r.record(who).Setup())
					assert.Equal(t, before, r.running(who).Setup())
					assert.Empty(t, r.Unread(who))
					assert.Equal(t, "ana", r.owner(task))
					assert.NoError(t, r.s.ctx.Err(), "the team goes on")
				})
			})
		}
	}
}

func TestAStoppedTeammateStaysStoppedIfItsHandOverFails(t *testing.T) {
	withVendors(t, nil, func(t *testing.T, r *rig) {
		r.spawn("ana")
		r.runner("ana").exit(runner.Exit{Wanted: true})
		r.behave("ana", behaviour{agent: "codex", exit: &crash})
		r.wait(time.Second)
		_, err := r.tryHandOver(r.User(), control.HandoverRequest{Name: "ana", Agent: "codex"})
		require.Error(t, err)
		assert.Equal(t, "stopped: its hand-over failed", r.status("ana"))
		assert.Equal(t, "claude", r.record("ana").Agent)
		assert.NotEmpty(t, r.handOver("ana", "").Handover)
	})
}

func TestAHandOverIsNotFinalWhileItsAgentIsBlockedAtItsStart(t *testing.T) {
	for name, end := range map[string]func(*rig){
		"it exits": func(r *rig) { r.runner("ana").exit(runner.Exit{Wanted: true}) },
		"the team ends": func(r *rig) {
			r.stop(false)
			r.resume()
		},
	} {
		t.Run(name, func(t *testing.T) {
			withVendors(t, nil, func(t *testing.T, r *rig) {
				task := r.spawn("ana")
				r.behave("ana", behaviour{agent: "codex", shows: team.Blocked, untried: true})
				report, err := r.tryHandOver(r.User(), control.HandoverRequest{Name: "ana", Agent: "codex"})
				require.NoError(t, err)
				assert.Contains(t, report, "waits for the user in its pane")
				end(r)
				assert.Equal(t, "idle", r.status("ana"))
				assert.Equal(t, "claude", r.running("ana").Agent)
				assert.Equal(t, "ana", r.owner(task))
			})
		})
	}
}

func TestAHandOverIsNotFinalUntilItsModelAnswers(t *testing.T) {
	refused := runner.Exit{Cause: "no such model"}
	for name, test := range map[string]func(*testing.T, *rig, func() (string, error)){
		"whoever asked hears of a quick failure": func(t *testing.T, r *rig, outcome func() (string, error)) {
			r.runner("ana").exit(refused)
			_, err := outcome()
			require.ErrorContains(t, err, "ana keeps its old conversation, since the new one with codex did not start (no such model)")
			assert.Equal(t, "claude", r.running("ana").Agent)
			assert.Empty(t, r.Unread(team.Lead))
		},
		"and the lead of a late one": func(t *testing.T, r *rig, outcome func() (string, error)) {
			r.wait(firstAnswerWait)
			report, err := outcome()
			require.NoError(t, err)
			assert.Contains(t, report, "the old one comes back")
			r.runner("ana").exit(refused)
			r.wait(time.Second)
			assert.Equal(t, "claude", r.running("ana").Agent)
			assert.Contains(t, strings.Join(r.Unread(team.Lead), ""), "ana keeps its old conversation")
		},
		"an answer ends the wait": func(t *testing.T, r *rig, outcome func() (string, error)) {
			r.runner("ana").report(runner.Status{Up: true})
			report, err := outcome()
			require.NoError(t, err)
			assert.Equal(t, "ana goes on in a new conversation with codex", report)
		},
	} {
		t.Run(name, func(t *testing.T) {
			withVendors(t, nil, func(t *testing.T, r *rig) {
				r.spawn("ana")
				r.behave("ana", behaviour{agent: "codex", untried: true})
				asked := later(t, func() ([]string, error) {
					return r.s.handOver(t.Context(), r.User(), control.HandoverRequest{Name: "ana", Agent: "codex"})
				})
				test(t, r, func() (string, error) {
					if err := asked.error(); err != nil {
						return "", err
					}
					return asked.value()[0], nil
				})
			})
		})
	}
}

func TestAHandOverThatItsSupervisorDidNotSeeThroughCanStillFailBack(t *testing.T) {
	withVendors(t, nil, func(t *testing.T, r *rig) {
		r.stop(false)
		midway := r.record(team.Lead).HandedOver(team.Setup{Handover: "h", Agent: "codex"})
		r.behave(team.Lead, behaviour{agent: "codex", exit: &crash})
		r.config.Resume, r.config.Lead = true, midway
		r.start()
		assert.Equal(t, "idle", r.status(team.Lead))
		assert.Equal(t, "claude", r.record(team.Lead).Agent)
		assert.NoError(t, r.s.ctx.Err())
	})
}

func TestAFailedHandOverShowsTheNewAgentsOutputAlone(t *testing.T) {
	withVendors(t, nil, func(t *testing.T, r *rig) {
		r.spawn("ana")
		require.NoError(t, os.WriteFile(r.OutputFile("ana")+".1", []byte("the old screen\n"), 0o600))
		require.NoError(t, os.WriteFile(r.OutputFile("ana"), []byte("bad config\n"), 0o600))
		r.behave("ana", behaviour{agent: "codex", exit: &runner.Exit{Cause: "exit status 1", Ran: true}})
		_, err := r.tryHandOver(r.User(), control.HandoverRequest{Name: "ana", Agent: "codex"})
		assert.ErrorContains(t, err, "(exit status 1)\nIts last output:\nbad config")
	})
}

func TestAShutdownOverrulesAHandOver(t *testing.T) {
	withVendors(t, nil, func(t *testing.T, r *rig) {
		r.spawn("ana")
		r.behave("ana", behaviour{frozen: true})
		request := control.HandoverRequest{Name: "ana", Agent: "codex"}
		first := later(t, func() ([]string, error) { return r.s.handOver(t.Context(), r.User(), request) })
		_, err := r.tryHandOver(r.User(), request)
		require.ErrorContains(t, err, "ana is starting or stopping")
		m := r.s.lookUp("ana")
		m.do(func() { m.beginShutdown(r.User(), control.ShutdownRequest{Name: "ana", Force: true}) })
		require.ErrorContains(t, first.error(), "keeps its old conversation")

		r.behave("ana", behaviour{})
		r.wait(time.Minute)
		_, err = r.s.restart(t.Context(), r.User(), "ana")
		require.NoError(t, err)
		assert.Empty(t, r.running("ana").Handover)
	})
}

func TestAHandOverThatIsRefusedLeavesTheAgentAlone(t *testing.T) {
	for want, test := range map[string]struct {
		control.HandoverRequest
		as      string
		prepare func(*rig)
	}{
		"only the lead or the user":            {as: "ana"},
		"only the user may hand the lead over": {HandoverRequest: control.HandoverRequest{Name: team.Lead}},
		"over the limit of 8 KiB":              {HandoverRequest: control.HandoverRequest{Note: strings.Repeat("x", 8<<10+1)}},
		"a worker has no conversation":         {HandoverRequest: control.HandoverRequest{Agent: "worker"}},
		"opencode is not on PATH":              {HandoverRequest: control.HandoverRequest{Agent: "opencode"}},
		"'ciurma restart w' runs it again": {HandoverRequest: control.HandoverRequest{Name: "w"}, prepare: func(r *rig) {
			r.spawnAsUser(control.SpawnRequest{Name: "w", Agent: "worker"})
		}},
		"a wider mode (acceptEdits) than the lead's": {HandoverRequest: control.HandoverRequest{Agent: "codex"}, prepare: func(r *rig) {
			r.runner("ana").report(runner.Status{Up: true, Mode: team.ModeAcceptEdits})
		}},
		"the team is paused":             {prepare: func(r *rig) { require.NoError(r.t, r.System().Pause(r.t.Context(), "at its cap")) }},
		"the TeammateSpawn hook refused": {prepare: func(r *rig) { r.setHook(hooks.TeammateSpawn, "exit 2") }},
		"the MessageSend hook refused":   {prepare: func(r *rig) { r.setHook(hooks.MessageSend, "! grep -q 'the work of ana' || exit 2") }},
	} {
		t.Run(want, func(t *testing.T) {
			withVendors(t, nil, func(t *testing.T, r *rig) {
				r.spawn("ana")
				if test.prepare != nil {
					test.prepare(r)
				}
				test.Name = cmp.Or(test.Name, "ana")
				_, err := r.tryHandOver(r.As(cmp.Or(test.as, team.Lead)), test.HandoverRequest)
				require.ErrorContains(t, err, want)
				assert.Len(t, r.launched(test.Name), 1)
				assert.Empty(t, r.Unread(test.Name))
			})
		})
	}
}

func TestAGuardOfARoleDoesNotGoToAnAgentThatWouldNotRunIt(t *testing.T) {
	withVendors(t, nil, func(t *testing.T, r *rig) {
		r.writeRole("guarded", hookOn("PreToolUse", "guard"))
		r.stop(false)
		r.resume()
		r.spawnAsUser(control.SpawnRequest{Name: "ana", Role: "guarded"})
		_, err := r.tryHandOver(r.User(), control.HandoverRequest{Name: "ana", Agent: "codex"})
		assert.ErrorContains(t, err, "only Claude Code runs")
	})
}

func TestFlagsAndModelsStayWithTheirAgentAndTheModeNeverWidens(t *testing.T) {
	withVendors(t, nil, func(t *testing.T, r *rig) {
		words := []string{"--restricted", "--continue", "--effort", "high", "--disallowedTools", "Edit"}
		r.spawnAsUser(control.SpawnRequest{Name: "ana", Model: "opus", PermissionMode: "acceptEdits", Words: words})
		want := team.Options{Model: "opus", Effort: "high", Mode: team.ModeAcceptEdits, Args: []string{"--restricted"}, Disallowed: []string{"Edit"}}
		assert.Equal(t, want, r.handOver("ana", "").Options)

		r.runner("ana").report(runner.Status{Up: true, Mode: team.ModeManual})
		asked := later(t, func() ([]string, error) {
			return r.s.handOver(t.Context(), r.As(team.Lead), control.HandoverRequest{Name: "ana", Agent: "codex", Model: "opus"})
		})
		waiting := r.s.approvals.List()
		require.Len(t, waiting, 1)
		assert.JSONEq(t, `{"agent": "codex", "denyRulesNotEnforced": ["Edit"], "flagsNotKept": ["--restricted"]}`, string(waiting[0].Input))
		_, err := r.s.decide(t.Context(), r.User(), control.Verdict{ID: waiting[0].ID, Allow: true})
		require.NoError(t, err)
		assert.Contains(t, asked.value(), "codex does not keep to --restricted")
		assert.Equal(t, team.Options{Mode: team.ModeManual, Disallowed: want.Disallowed}, r.running("ana").Options)

		r.runner("ana").exit(runner.Exit{Wanted: true})
		r.wait(time.Second)
		require.NoError(t, r.SaveActivity("ana", team.Activity{Handover: r.record("ana").Handover, Mode: team.ModeBypass, Model: "gpt-6"}))
		want.Model, want.Effort, want.Mode = "", "", team.ModeManual
		assert.Equal(t, want, r.handOver("ana", "claude").Options, "a file that an agent can edit gives no mode")
	})
}

func TestTheLeadIsHandedOverWhileTeammatesWorkOnUnderItsLimits(t *testing.T) {
	withVendors(t, []string{"--restricted"}, func(t *testing.T, r *rig) {
		r.spawn("ana")
		assert.Equal(t, team.Options{Mode: team.ModeManual}, r.handOver(team.Lead, "codex").Options)
		assert.Len(t, r.launched("ana"), 1)
		assert.Contains(t, r.Unread(team.Lead)[0], "1 [in_progress, ana] the work of ana")

		r.stop(false)
		r.resume()
		assert.Equal(t, "codex", r.running(team.Lead).Agent)
		r.spawnAsUser(control.SpawnRequest{Name: "bob", Agent: "claude"})
		assert.Equal(t, []string{"--restricted"}, r.running("bob").Options.Args)
	})
}

func TestTheFirstMessageWaitsForTheUserAsItsAuthorsMailWould(t *testing.T) {
	withVendors(t, nil, func(t *testing.T, r *rig) {
		r.spawnAsUser(control.SpawnRequest{Name: "ana", PermissionMode: "bypassPermissions"})
		waits := func(a team.Actor) bool {
			_, err := r.tryHandOver(a, control.HandoverRequest{Name: "ana"})
			require.NoError(t, err)
			mail, err := r.Mail("ana")
			require.NoError(t, err)
			_, needed := r.BypassDeliveryOf(r.s.Meta, r.record("ana").HandoverFirst(mail)[0], "ana")
			return needed
		}
		assert.False(t, waits(r.User()))
		assert.True(t, waits(r.As(team.Lead)))
		task := r.Add("clean up", team.Edit{Owner: new("ana")})
		require.NoError(t, r.As(team.Lead).EditTask(t.Context(), task, team.Edit{Description: new("all of it")}))
		assert.True(t, waits(r.User()), "it quotes the lead's task")
	})
}
