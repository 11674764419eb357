package dispatch

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/tasks"
)

const never = time.Duration(-1)

// runOut looks whenever the plan says to, while the members read their mail and
// do nothing about it. It returns how long it took to come to an end.
func (s *stage) runOut(inReview ...string) time.Duration {
	began := s.now
	for wait := time.Duration(0); ; wait = s.last.Again {
		s.now = s.now.Add(wait)
		s.last = s.Finish(s.Plan(s.view, s.list, s.now), s.view, s.list, inReview, s.now)
		switch {
		case s.last.Verdict.Outcome != "" || s.last.Unreviewed:
			return s.now.Sub(began)
		case len(s.last.Letters) > 0:
			s.last.Again = 0
		case s.last.Again == 0:
			return never
		}
	}
}

func TestARunEndsWhenNothingMoreCanProceed(t *testing.T) {
	const done, failed = team.RunDone, team.RunFailed
	is := func(name string, kind team.Kind, state team.State, args ...string) func(*stage) {
		return func(s *stage) {
			m := s.member(name)
			m.Kind, m.State, m.Options.Args = kind, state, args
		}
	}
	has := func(name string, a team.Activity) func(*stage) { return func(s *stage) { s.member(name).Activity = a } }
	task := func(owner string, status tasks.Status) func(*stage) {
		return func(s *stage) { s.add("1", owner, status) }
	}
	noLead := is(team.Lead, team.Command, team.Stopped)
	type steps = []func(*stage)
	for name, tc := range map[string]struct {
		steps
		after   time.Duration
		outcome team.RunOutcome
		reason  string
	}{
		"all are idle":             {nil, quietFor, done, ""},
		"a teammate works":         {steps{is("ada", team.Model, team.Working)}, never, "", ""},
		"a teammate starts":        {steps{is("ada", team.Worker, team.Starting)}, never, "", ""},
		"a script leads":           {steps{is(team.Lead, team.Command, team.Working, "lead.sh")}, never, "", ""},
		"a script has led":         {steps{is(team.Lead, team.Command, team.Stopped, "lead.sh")}, quietFor, done, ""},
		"a program has no task":    {steps{is("ada", team.Command, team.Working, "serve")}, quietFor, done, ""},
		"programs are all it has":  {steps{noLead, is("ada", team.Command, team.Working, "lint")}, never, "", ""},
		"they have ended":          {steps{noLead, is("ada", team.Command, team.Stopped, "lint")}, quietFor, done, ""},
		"a program serves tasks":   {steps{noLead, is("ada", team.Command, team.Working, "serve"), task("ada", tasks.Completed)}, quietFor, done, ""},
		"a program has a task":     {steps{is("ada", team.Command, team.Working, "job"), task("ada", tasks.InProgress)}, never, "", ""},
		"a program claims nothing": {steps{is("ada", team.Command, team.Working, "job"), task("", tasks.Pending)}, stepPatience, failed, "0/1 tasks done"},
		"a reminder is in vain":    {steps{task("ada", tasks.InProgress)}, 3 * quietFor, failed, "task 1 belongs to ada"},
		"a prompt begins no turn":  {steps{has(team.Lead, team.Activity{PromptDue: true})}, team.TurnPatience, failed, "team-lead did not begin"},
		"a job lingers":            {steps{has("ada", team.Activity{HasJobs: true})}, jobPatience, done, ""},
		"a job is for a task":      {steps{has("ada", team.Activity{HasJobs: true}), task("ada", tasks.InProgress)}, taskJobPatience + 2*quietFor, failed, "task 1"},
		"the lead's turn failed":   {steps{is(team.Lead, team.Model, team.Failed), has(team.Lead, team.Activity{Failures: 1, Failure: "429"})}, quietFor, failed, "429"},
		"a teammate's turn failed": {steps{is("ada", team.Model, team.Failed), has("ada", team.Activity{Failures: 1})}, firstRetry + quietFor, done, ""},
		"the team is paused":       {steps{func(s *stage) { s.view.Meta.Paused = "by user" }}, 0, failed, "paused (by user)"},
		"the cap is reached": {steps{is("ada", team.Model, team.Working), func(s *stage) {
			s.view.Meta.MaxTokens, s.view.Meta.FormerTokens.Input = 10, 10
		}}, 0, team.RunCapped, "cap of 10"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage("ada")
			for _, step := range tc.steps {
				step(s)
			}
			require.Equal(t, tc.after, s.runOut())
			assert.Equal(t, tc.outcome, s.last.Verdict.Outcome)
			assert.Contains(t, s.last.Verdict.Reason, tc.reason)
			assert.Empty(t, s.last.Pause, "a resume would find it paused")
		})
	}
}

func TestAPlanThatTheLeadLeavesIsGivenUpBeforeTheRunIs(t *testing.T) {
	s := newStage("ada")
	s.member("ada").State = team.Blocked
	s.member(team.Lead).State = team.Working
	assert.Equal(t, never, s.runOut("ada"))

	s.member(team.Lead).State = team.Idle
	assert.Equal(t, stepPatience, s.runOut("ada"))
	assert.Equal(t, Plan{Unreviewed: true}, s.last)
}

func TestARunWaitsForTheTurnThatTheEndOfAJobBegins(t *testing.T) {
	s := newStage()
	s.member(team.Lead).Activity.HasJobs = true
	s.Finish(s.Plan(s.view, s.list, s.now), s.view, s.list, nil, s.now)

	s.now, s.member(team.Lead).Activity.HasJobs = s.now.Add(jobPatience/2), false
	assert.Equal(t, stepPatience, s.runOut())
}
