package lead

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// calls publishes a member's state and tool call, as its runner would.
func (r *rig) calls(name string, state team.State, command string) {
	activity := team.Activity{State: state, Since: time.Now(), Turn: 1}
	activity.Recent.Begin(team.Call{Tool: "Bash", Detail: command})
	require.NoError(r.t, r.SaveActivity(name, activity))
}

func (r *rig) label(name string) string {
	return locked(r.machine, func() string { return r.labels[name] })
}

func (r *rig) labelsSent() int { return locked(r.machine, func() int { return r.labelled }) }

func TestABusyTeamCostsAFewLabelsASecondInAll(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		names := []string{"a", "b", "c", "d", "e", "f", "g", "h"}
		for _, name := range names {
			r.spawn(name)
		}
		r.wait(5 * time.Second)
		before := r.labelsSent()
		const seconds, steps = 8, 32
		for step := range steps {
			for i, name := range names {
				state := team.Working
				if i < 3 && step%3 == 0 {
					state = team.Blocked // changes of state must not starve the rest
				}
				r.calls(name, state, fmt.Sprint("step ", step))
			}
			r.wait(seconds * time.Second / steps)
		}
		assert.LessOrEqual(t, r.labelsSent()-before, 4*seconds)
		for _, name := range names {
			assert.Contains(t, r.label(name), "Bash: step ", "everyone has had a turn")
		}

		r.ask("a", agent.Permission, `{}`)
		r.wait(time.Second)
		assert.Contains(t, r.label(team.Lead), "1 approval waiting", "what needs the user does not queue")

		r.wait(3 * time.Second)
		for i, name := range names {
			assert.Contains(t, r.label(name), fmt.Sprintf("working · Bash: step %d · task %d", steps-1, i+1))
		}
		before = r.labelsSent()
		r.wait(time.Minute)
		assert.Equal(t, before, r.labelsSent(), "a team that does not change costs none")
	})
}

func TestALabelPutsWhatSaysMostFirst(t *testing.T) {
	t.Parallel()
	var calling, spoken team.Recent
	calling.Begin(team.Call{Tool: "Bash", Detail: "npm test"})
	spoken.Say("All green.", time.Now())
	for want, m := range map[string]team.Presence{
		"blocked · Bash: npm test · 1 unread · permission": {State: team.Blocked, Activity: team.Activity{Reason: "permission", Recent: calling}},
		"working · 1 unread · retrying · All green.":       {State: team.Working, Activity: team.Activity{Reason: "retrying", Recent: spoken}},
		"working · All green. · 1 unread":                  {State: team.Working, Activity: team.Activity{Recent: spoken}},
		"failed · 1 unread · overloaded · All green.":      {State: team.Failed, Activity: team.Activity{Reason: "overloaded", Recent: spoken}},
	} {
		m.Name, m.Kind, m.Reason, m.Mail = "ana", team.Model, m.Activity.Reason, make([]team.Mail, 1)
		assert.Equal(t, want, teamState{}.memberLabel(m))
	}
}
