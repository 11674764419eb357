package iterm2_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
	"ciurma/internal/testkit/fakeit2"
	"ciurma/panes"
	"ciurma/panes/internal/panetest"
	"ciurma/panes/iterm2"
)

func TestTheLogHasEachCallAndNothingPrivate(t *testing.T) {
	for _, flavor := range []fakeit2.Flavor{fakeit2.Python, fakeit2.Swift} {
		t.Run(string(flavor), func(t *testing.T) {
			m := newMac(t, fakeit2.Options{Flavor: flavor})
			m.world.Setenv("ITERM2_COOKIE", "canary")
			m.entitle(m.First(), "canary")
			m.SetFault(fakeit2.CannotSplit)
			readLog := testkit.CaptureLog(t)

			b := m.crew()
			ada := panetest.Open(t, b, "ada")
			require.NoError(t, b.Label(t.Context(), []panes.Label{{Pane: ada.Pane, Text: "canary"}, {Pane: panes.Pane{ID: m.First()}}}))
			require.NoError(t, iterm2.At(m.env(), b.Place()).Release(t.Context()))

			log := readLog()
			assert.Regexp(t, `msg=it2 request="session list --json" answer="`+m.First()+` 200x50 .* took=\d`, log)
			assert.Regexp(t, `msg=it2 request="session split .* error=.*(?i:cannot.split).* took=\d`, log)
			assert.Regexp(t, `msg=it2 request="tab new .* answer="Created new tab: 2" took=\d`, log)
			assert.Regexp(t, `msg=it2 request="session get-var .* answer=lead took=\d`, log)
			assert.Contains(t, log, `request="session set-name -s `+ada.Pane.ID+` -- (omitted)"`)
			assert.Contains(t, log, `msg=fallback to="a new iTerm2 tab"`)
			assert.NotContains(t, log, "canary")
		})
	}
}

func TestTheLogOmitsAnErrorThatRepeatsALabel(t *testing.T) {
	m := newMac(t, fakeit2.Options{})
	failing := m.world.WriteFile("it2", "#!/bin/sh\n[ $2 != set-name ] || { echo \"$*\" >&2; exit 2; }\nexec "+m.Program()+" \"$@\"\n")
	b := iterm2.At(append(m.env(), "CIURMA_IT2="+failing), m.crew().Place())
	readLog := testkit.CaptureLog(t)

	require.Error(t, b.Label(t.Context(), []panes.Label{{Pane: panes.Pane{ID: m.First()}, Text: "canary"}}))

	log := readLog()
	assert.Contains(t, log, `error="exit status 2"`)
	assert.NotContains(t, log, "canary")
}
