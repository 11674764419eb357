package lead

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
)

const silence = "no progress for over 10m"

func stall() team.Trouble { return team.Trouble{Kind: team.Stalled, Since: time.Now(), Text: silence} }

// suffers publishes a member's troubles, as its runner would, and lets them show.
func (r *rig) suffers(name string, troubles ...team.Trouble) {
	activity := team.Activity{State: team.Working, Since: time.Now(), Turn: 1, Troubles: troubles}
	activity.Recent.Begin(team.Call{Tool: "Bash", Detail: "make"})
	require.NoError(r.t, r.SaveActivity(name, activity))
	r.wait(2 * time.Second)
}

func (r *rig) warnings() []string {
	return slices.DeleteFunc(r.Unread(team.Lead), func(text string) bool { return !strings.Contains(text, "may need help") })
}

func TestATroubleWakesTheLeadOnceUntilItHasCleared(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawn("ada")
		assert.Equal(t, 10*time.Minute, r.launched("ada")[0].StallAfter)
		first := stall()
		r.suffers("ada", first)
		r.suffers("ada", first)
		require.Len(t, r.warnings(), 1)
		assert.Contains(t, r.warnings()[0], "ada may need help: "+silence)
		assert.NotContains(t, r.warnings()[0], "make", "ciurma's letters pass no hook")
		assert.Equal(t, silence+" · working · Bash: make · task 1", r.label("ada"))

		r.stop(false)
		r.resume()
		told := len(r.warnings())
		r.suffers("ada", first)
		assert.Len(t, r.warnings(), told, "a resume remembers")

		r.suffers("ada")
		assert.Equal(t, "working · Bash: make · task 1", r.label("ada"))
		r.suffers("ada", stall())
		assert.Len(t, r.warnings(), told+1)
	})
}

func TestThePersonIsToldOfWhatNoLeadWillSeeTo(t *testing.T) {
	const leads = "team-lead may need help: " + silence
	for name, tc := range map[string]struct {
		kind team.Kind
		args []string
		want []string
	}{
		"a model":  {team.Model, nil, []string{leads}},
		"a script": {team.Command, []string{"/bin/sh"}, []string{leads}},
		"a shell":  {team.Command, nil, []string{"ada may need help: " + silence, leads}},
	} {
		t.Run(name, func(t *testing.T) {
			withTeam(t, func(t *testing.T, r *rig) {
				r.spawn("ada")
				lead := r.s.lookUp(team.Lead)
				lead.do(func() {
					lead.record.Kind, lead.record.Options.Args = tc.kind, tc.args
					lead.save()
				})
				r.suffers("ada", stall())
				r.suffers(team.Lead, stall())

				assert.Equal(t, tc.want, locked(r.machine, func() []string { return r.rungFor }))
				assert.Len(t, r.warnings(), 1, "the lead is not told of its own")
				assert.Regexp(t, "^"+silence, r.label(team.Lead))
			})
		})
	}
}

func TestThePanelShowsTroubleFirst(t *testing.T) {
	ada := present("ada", team.Working, "make")
	ada.Troubles = team.Troubles{stall()}
	assert.Equal(t, "ada "+silence+" · Bash: make", unstyled(panelOf(nil, ada).render(team.Lead, 80, 3))[1])
	assert.Contains(t, panelOf(nil, ada).render("ada", 80, 3)[0], "viewing ada · "+silence)
}
