package main_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit/fakeit2"
	"ciurma/supervisor"
)

// liveDoctor is as a user types it who wants a file to attach.
const liveDoctor = `ciurma doctor --live --json >report.json; echo "ended with $?." >ending`

// report waits for liveDoctor, and returns each subject's last finding as "level: detail".
func (s *ship) report(ending string) map[string]string {
	s.t.Helper()
	s.awaitFile("ending", "ended with")
	data := s.file("report.json")
	require.Contains(s.t, s.file("ending"), ending, data)
	var findings []supervisor.Finding
	require.NoError(s.t, json.Unmarshal([]byte(data), &findings))
	assert.NotContains(s.t, data, s.Home)
	assert.JSONEq(s.t, "[]", s.Must("teams", "--json"))
	report := map[string]string{}
	for _, f := range findings {
		report[f.Subject] = string(f.Level) + ": " + f.Detail
	}
	return report
}

func assertAssumptionsHold(t *testing.T, report map[string]string) {
	t.Helper()
	for _, subject := range []string{"ciurma", "system", "terminal", "focus", "marks", "labels", "title", "hidden", "orphans", "live"} {
		assert.Regexp(t, "^ok: ", report[subject], subject)
	}
	for _, subject := range []string{"call", "flush"} { // either may be slow here
		assert.Regexp(t, `takes \d+\.\d ms`, report[subject], subject)
	}
}

func TestTheLiveDoctorInTmux(t *testing.T) {
	t.Parallel()
	h := newHelm(t, "200", "50")
	h.Tmux("select-pane", "-t", h.pane, "-T", "mine")
	before := h.options()
	h.run(liveDoctor)

	report := h.report("0.")
	assertAssumptionsHold(t, report)
	assert.Regexp(t, `^ok: tmux \S+$`, report["terminal"])
	assert.Equal(t, before, h.options())
	assert.Equal(t, "mine", h.format(h.pane, "#{pane_title}"))
	h.Await("only the person's shell to be left", func() bool { return len(h.Leftovers()) == 1 })
}

func TestTheLiveDoctorInTheStandInITerm2(t *testing.T) {
	t.Parallel()
	begin := func(t *testing.T, flavor fakeit2.Flavor, fault fakeit2.Fault) (*ship, *fakeit2.App) {
		t.Parallel()
		s := newShip(t)
		app := fakeit2.Start(t, fakeit2.Options{Env: s.Env, Flavor: flavor})
		app.SetFault(fault)
		app.Type(app.First(), "cd "+s.Dir+`; printf '\033]0;mine\007'; `+liveDoctor+"\r")
		return s, app
	}
	maximize := func(s *ship, app *fakeit2.App) {
		s.Await("the request", func() bool { return strings.Contains(app.Output(app.First()), "Maximize Active Pane") })
		app.Maximize(app.First())
	}
	t.Run("as it should be", func(t *testing.T) {
		s, app := begin(t, fakeit2.Swift, fakeit2.None)
		maximize(s, app)
		report := s.report("0.")
		assertAssumptionsHold(t, report)
		assert.Equal(t, "ok: it2 1.0.0 (bundled with iTerm2)", report["terminal"])
		require.Len(t, app.Sessions(), 1)
		assert.Equal(t, "mine (sh)", app.Sessions()[0].Name)
		assert.Zero(t, app.Alerts())
	})
	t.Run("with a fault", func(t *testing.T) {
		s, app := begin(t, fakeit2.Python, fakeit2.IgnoresFocus)
		maximize(s, app)
		report := s.report("1.")
		assert.Regexp(t, "^fail: a spawn moved the keyboard", report["focus"])
		assert.Equal(t, "ok: it2 0.2.3 (Python)", report["terminal"])
		assert.Len(t, app.Sessions(), 1)
	})
}
