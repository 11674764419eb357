package lead

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/effect"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/runner"
)

// withRun runs a test on an unattended team whose lead is at work.
func withRun(t *testing.T, test func(*testing.T, *rig)) {
	t.Helper()
	withRig(t, func(t *testing.T, r *rig) {
		r.config.Unattended, r.config.Allow = true, []string{"Bash(make test)"}
		r.behave(team.Lead, behaviour{shows: team.Working})
		r.start()
		test(t, r)
	})
}

func (r *rig) denials() []team.Denial {
	v, err := r.View()
	require.NoError(r.t, err)
	return v.Denials()
}

func (r *rig) storedVerdict() team.Verdict {
	v, err := r.View()
	require.NoError(r.t, err)
	return v.Verdict(team.TaskList{})
}

func TestARunDeniesWhatNoRuleAllowsAndKeepsThat(t *testing.T) {
	withRun(t, func(t *testing.T, r *rig) {
		r.spawn("ada")
		runs := func(name, script string) agent.Decision {
			does := &effect.Effect{Command: &effect.Command{Script: script, Dir: r.Dir}}
			return r.put(t.Context(), name, agent.Request{Kind: agent.Permission, Tool: "Bash", Effect: does}).value()
		}
		for _, name := range []string{team.Lead, "ada", "ada"} {
			assert.True(t, runs(name, "make test").Allow)
			denied := runs(name, "touch oar")
			assert.False(t, denied.Allow)
			assert.Regexp(t, `^This was denied.*nobody is there.*Bash\(make test\)$`, denied.Denial())
		}
		for _, kind := range []agent.RequestKind{agent.Question, agent.Plan} {
			decision := r.put(t.Context(), team.Lead, agent.Request{Kind: kind, Tool: string(kind), Input: json.RawMessage(`{}`)}).value()
			assert.Equal(t, agent.Decision{Unattended: true, Reason: decision.Reason}, decision)
		}
		mail := json.RawMessage(`{"from": "ada", "to": "team-lead", "text": "row"}`)
		r.put(t.Context(), team.Lead, agent.Request{Kind: agent.BypassDelivery, Tool: "message", Input: mail}).value()

		require.Len(t, r.denials(), 5)
		assert.Equal(t, team.Denial{Member: "ada", Tool: "message", Request: "to team-lead, who is in bypass mode: row"}, r.denials()[4])
		assert.Equal(t, team.Denial{Member: "ada", Tool: "Bash", Request: "touch oar", Rules: []string{"Bash(touch oar)"}}, r.denials()[1])
		assert.Empty(t, locked(r.machine, func() []string { return r.rungFor }))
	})
}

func TestInARunAPlanIsTheLeadsToReviewUntilThatHasStopped(t *testing.T) {
	withRun(t, func(t *testing.T, r *rig) {
		r.spawn("ada")
		plan := r.put(t.Context(), "ada", agent.Request{Kind: agent.Plan, Tool: "plan", Effect: &effect.Effect{Plan: "Row."}})
		r.wait(time.Hour)
		require.Empty(t, r.denials())

		r.runner(team.Lead).show(team.Idle)
		r.wait(5 * time.Minute)
		assert.True(t, plan.value().Unattended)
		assert.Equal(t, []team.Denial{{Member: "ada", Tool: "plan", Request: "Row."}}, r.denials())
	})
}

func TestADialogThatStaysEndsARun(t *testing.T) {
	withRun(t, func(t *testing.T, r *rig) {
		dialog := agent.Request{Kind: agent.Question, Tool: agent.DialogTool, Input: json.RawMessage(`{"message": "trust this folder?"}`)}
		briefly, closed := context.WithTimeout(t.Context(), dialogPatience/2)
		defer closed()
		r.put(briefly, team.Lead, dialog)
		r.wait(time.Hour)
		require.Equal(t, "working", r.status(team.Lead))

		r.put(t.Context(), team.Lead, dialog)
		want := team.RunFailedf("team-lead needs a person, and nobody is there: trust this folder?")
		assert.Equal(t, want, r.ending().Verdict)
		assert.Equal(t, want, r.storedVerdict())

		r.config.Unattended = false
		r.behave(team.Lead, behaviour{})
		r.resume()
		assert.Equal(t, team.RunDone, r.storedVerdict().Outcome, "a resume leaves the verdict behind")
	})
}

func TestARunSaysWhoseBackgroundJobItEnds(t *testing.T) {
	withRun(t, func(t *testing.T, r *rig) {
		require.NoError(t, r.SaveActivity(team.Lead, team.Activity{State: team.Idle, Since: time.Now(), HasJobs: true}))
		r.Changed()
		r.wait(5 * time.Minute)
		assert.Equal(t, team.RunDone, r.ending().Verdict.Outcome)
		assert.Contains(t, r.logged(), "team-lead still had a background job, which ends with the run")
	})
}

func TestARunFailsIfItsModelLeadGoes(t *testing.T) {
	for name, exit := range map[string]runner.Exit{"crashes": crash, "quits": {Cause: "exit status 0", Wanted: true}} {
		t.Run(name, func(t *testing.T) {
			withRun(t, func(t *testing.T, r *rig) {
				r.runner(team.Lead).exit(exit)
				assert.Equal(t, team.RunFailedf("the lead ended before the team was done: %s", exit.Cause), r.ending().Verdict)
			})
		})
	}
}
