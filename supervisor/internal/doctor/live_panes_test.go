package doctor

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/fakeit2"
	"ciurma/panes"
	"ciurma/panes/iterm2"
)

// A bareTeam is panes with no supervisor. The tests of cmd/ciurma run the checks on a whole team.
type bareTeam struct {
	*iterm2.Backend
	env    []string
	opened []panes.Pane
}

func (b *bareTeam) spawn(ctx context.Context, name string, argv []string) (panes.Pane, error) {
	pane, err := b.Open(ctx, panes.Spec{Name: name, Text: string(team.Working), Argv: argv})
	b.opened = append(b.opened, pane)
	return pane, err
}

func (b *bareTeam) focus(ctx context.Context, pane panes.Pane) error { return b.Focus(ctx, pane) }

func (b *bareTeam) list(ctx context.Context) ([]panes.Pane, error) {
	other := iterm2.At(b.env, b.Place())
	other.Adopt(b.opened)
	return other.List(ctx)
}

// A rig is the checks, in a stand-in iTerm2 whose user does as asked.
type rig struct {
	paneChecks
	app    *fakeit2.App
	mate   panes.Pane
	before string // the pane that had the keyboard before mate's spawn
}

func newRig(t *testing.T, fault fakeit2.Fault) *rig {
	t.Helper()
	w := testkit.NewWorld(t)
	app := fakeit2.Start(t, fakeit2.Options{Env: w.Env, Flavor: fakeit2.Swift})
	env := slices.Concat(w.Env, app.Env())
	backend, err := iterm2.Here(t.Context(), env, "doctor", "tag")
	require.NoError(t, err)
	app.SetFault(fault)
	r := &rig{app: app, paneChecks: paneChecks{
		team: &bareTeam{Backend: backend, env: env}, terminal: backend.Inspect(), lead: panes.Pane{ID: app.First(), Name: team.Lead},
		limit: testkit.Timeout, ask: func(string) { app.Maximize(app.First()) },
	}}
	r.before, err = r.terminal.Focused(t.Context())
	require.NoError(t, err)
	r.mate, err = r.team.spawn(t.Context(), "scout", idle)
	require.NoError(t, err)
	w.Await("the pane's program", func() bool {
		return fault == fakeit2.IgnoresTitles || app.Session(r.mate.ID).Name != "sh"
	})
	return r
}

func (r *rig) check(ctx context.Context, subject string) Finding {
	switch subject {
	case "focus":
		return r.focus(ctx, r.mate, r.before, nil)
	case "marks":
		return r.marks(ctx, r.mate)
	case "labels":
		return r.labels(ctx, r.mate)
	case "title":
		return r.title(ctx)
	}
	return r.hidden(ctx, r.mate)
}

func TestEachCheckOfPanesSeesItsFault(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault fakeit2.Fault
		want  Finding // with a pattern for its detail
	}{
		"no mark is stored":          {fakeit2.IgnoresUserVars, Finding{Fail, "marks", "cannot be found by its mark"}},
		"no label is shown":          {fakeit2.IgnoresTitles, Finding{Fail, "labels", `is labelled "sh"`}},
		"no title is shown":          {fakeit2.IgnoresTitles, Finding{Warn, "title", "ignores a title"}},
		"no title comes back":        {fakeit2.ForgetsTitles, Finding{Warn, "title", "ignores a title|does not put a saved title back"}},
		"the keyboard stays away":    {fakeit2.IgnoresFocus, Finding{Fail, "focus", "a spawn moved the keyboard"}},
		"the focus is not told":      {fakeit2.NamesNoSession, Finding{Fail, "focus", "does not say which pane"}},
		"the focus is told wrongly":  {fakeit2.NamesFirstSession, Finding{Fail, "focus", "after 'ciurma focus scout'"}},
		"a hidden pane is not found": {fakeit2.LosesHidden, Finding{Fail, "hidden", "while a pane is maximized"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, c.fault)
			r.limit = 300 * time.Millisecond // what it waits for never comes
			got := r.check(t.Context(), c.want.Subject)
			assert.Equal(t, c.want.Level, got.Level)
			assert.Equal(t, c.want.Subject, got.Subject)
			assert.Regexp(t, c.want.Detail, got.Detail)
		})
	}
}

func TestASlowTerminalIsMeasured(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorld(t)
	app := fakeit2.Start(t, fakeit2.Options{Env: w.Env, CallTime: 50 * time.Millisecond})
	strict := callCost
	strict.limit = 49 * time.Millisecond
	got := checkCall(t.Context(), strict, iterm2.At(slices.Concat(w.Env, app.Env()), panes.Place{}).Inspect())
	assert.Regexp(t, `^{warn call .* takes \d+\.\d ms .* over 49ms`, got)
}

func TestWhatCannotBeCheckedIsNotPassed(t *testing.T) {
	t.Parallel()
	r := newRig(t, fakeit2.None)
	r.limit, r.ask = 0, func(string) {}
	assert.Regexp(t, "^{skip hidden not checked: .*Shift.Cmd.Return", r.check(t.Context(), "hidden"))
	r.ask = nil
	assert.Regexp(t, "^{skip hidden not checked: only you can", r.check(t.Context(), "hidden"))

	r.before = r.app.NewWindow()
	assert.Regexp(t, "^{skip focus not checked: the keyboard is in another pane", r.check(t.Context(), "focus"))
	assert.Equal(t, r.before, r.app.Focused())

	for _, f := range inOrder(nil) {
		assert.Equal(t, Skip, f.Level, f.Subject)
	}
}
