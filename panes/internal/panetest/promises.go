package panetest

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/panes"
)

var promises = map[string]func(*testing.T, Fixture){
	"arguments arrive untouched":        argumentsArriveUntouched,
	"any name comes back as given":      namesComeBack,
	"a pane goes with its program":      paneGoesWithItsProgram,
	"close ends one pane":               closeEndsOnePane,
	"close passes over unknown panes":   closePassesOverUnknownPanes,
	"old id, new owner":                 oldIDNewOwner,
	"parallel opens do not race":        parallelOpens,
	"a cancelled open opens nothing":    cancelledOpen,
	"only focus moves the focus":        onlyFocusMovesTheFocus,
	"labels are shown as they are":      labelsAreShown,
	"label passes over gone panes":      labelPassesOverGonePanes,
	"release closes every pane":         releaseClosesEveryPane,
	"another process reaches the panes": anotherProcess,
	"another team is left alone":        anotherTeam,
}

func argumentsArriveUntouched(t *testing.T, f Fixture) {
	args := []string{"a b", "", "end;", ";", `it's "x" \`, "$HOME ~ * `id` !!", "#{pane_id} #(id) %1", "-d", "one\n #two", "船員"}
	assert.Equal(t, args, Open(t, f.Backend, "ada", args...).Args())
}

func namesComeBack(t *testing.T, f Fixture) {
	const name = `-t a;'b" #{c} $d 船;`
	p := Open(t, f.Backend, name)
	assert.Equal(t, name, p.Pane.Name)
	requireList(t, f.Backend, p)
}

func paneGoesWithItsProgram(t *testing.T, f Fixture) {
	ada := Open(t, f.Backend, "ada")
	ada.Kill()
	AwaitList(t, f.Backend)

	bob := Open(t, f.Backend, "bob")
	require.NoError(t, f.Backend.Close(t.Context(), ada.Pane))
	requireList(t, f.Backend, bob)
}

func closeEndsOnePane(t *testing.T, f Fixture) {
	ada, bob := Open(t, f.Backend, "ada"), Open(t, f.Backend, "bob")
	require.NoError(t, f.Backend.Close(t.Context(), ada.Pane))
	requireList(t, f.Backend, bob)
	ada.AwaitExit()
	assert.True(t, bob.Running())
	assert.NoError(t, f.Backend.Close(t.Context(), ada.Pane), "closing twice")
}

func closePassesOverUnknownPanes(t *testing.T, f Fixture) {
	ada := Open(t, f.Backend, "ada")
	for _, id := range []string{"", "all", "active", "%999", f.Backend.Place().Lead} {
		require.NoError(t, f.Backend.Close(t.Context(), panes.Pane{ID: id}), "pane %q", id)
	}
	requireList(t, f.Backend, ada)
	assert.NoError(t, f.Backend.Focus(t.Context(), lead(f)), "the lead's pane is still there")
}

// oldIDNewOwner uses a pane of ada's that was stored before the terminal gave its ID to bob.
func oldIDNewOwner(t *testing.T, f Fixture) {
	bob := NewProgram(t, "bob")
	bob.Spec.Text = "his own"
	bob.Open(f.Backend)
	stale := panes.Pane{ID: bob.Pane.ID, Name: "ada"}

	assert.Error(t, f.Backend.Focus(t.Context(), stale)) //nolint:testifylint // the other calls are checked too
	assert.Equal(t, lead(f).ID, f.Focused())
	require.NoError(t, f.Backend.Label(t.Context(), []panes.Label{{Pane: stale, Text: "hers"}}))
	awaitLabel(t, f, bob.Pane, "his own")
	require.NoError(t, f.Backend.Close(t.Context(), stale))
	requireList(t, f.Backend, bob)
	assert.True(t, bob.Running())
}

func parallelOpens(t *testing.T, f Fixture) {
	programs := make([]*Program, 6)
	var wg sync.WaitGroup
	for i := range programs {
		p := NewProgram(t, fmt.Sprint("mate-", i))
		programs[i] = p
		wg.Go(func() {
			var err error
			p.Pane, err = f.Backend.Open(t.Context(), p.Spec)
			assert.NoError(t, err)
		})
	}
	wg.Wait()
	requireList(t, f.Backend, programs...)
	for _, p := range programs {
		p.AwaitStart()
	}
}

func cancelledOpen(t *testing.T, f Fixture) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := f.Backend.Open(ctx, NewProgram(t, "ada").Spec)
	require.ErrorIs(t, err, context.Canceled)
	requireList(t, f.Backend)
}

func onlyFocusMovesTheFocus(t *testing.T, f Fixture) {
	var last *Program
	for _, name := range []string{"ada", "bob", "cy"} {
		last = Open(t, f.Backend, name)
		assert.Equal(t, lead(f).ID, f.Focused(), "after opening %s", name)
	}
	for _, pane := range []panes.Pane{last.Pane, lead(f)} {
		require.NoError(t, f.Backend.Focus(t.Context(), pane))
		assert.Equal(t, pane.ID, f.Focused())
	}
	require.NoError(t, f.Backend.Close(t.Context(), last.Pane))
	require.Error(t, f.Backend.Focus(t.Context(), last.Pane))
	assert.Equal(t, lead(f).ID, f.Focused())
}

func labelsAreShown(t *testing.T, f Fixture) {
	ada := NewProgram(t, "ada")
	ada.Spec.Color, ada.Spec.Text = "orange", "starting"
	ada.Open(f.Backend)
	awaitLabel(t, f, ada.Pane, "starting")

	const text = `#3 #[x] #{y} %d $z 'é";`
	require.NoError(t, f.Backend.Label(t.Context(), []panes.Label{
		{Pane: ada.Pane, Color: "orange", Text: text},
		{Pane: lead(f), Text: "2 of 5 done"},
	}))
	awaitLabel(t, f, ada.Pane, text)
	awaitLabel(t, f, lead(f), "2 of 5 done")
}

func labelPassesOverGonePanes(t *testing.T, f Fixture) {
	ada, bob := Open(t, f.Backend, "ada"), Open(t, f.Backend, "bob")
	ada.Kill()
	AwaitList(t, f.Backend, bob)
	require.NoError(t, f.Backend.Label(t.Context(), nil))
	require.NoError(t, f.Backend.Label(t.Context(), []panes.Label{
		{Pane: ada.Pane, Text: "gone"}, {Text: "no pane"}, {Pane: bob.Pane, Text: "idle"},
	}))
	awaitLabel(t, f, bob.Pane, "idle")
}

func releaseClosesEveryPane(t *testing.T, f Fixture) {
	programs := []*Program{Open(t, f.Backend, "ada"), Open(t, f.Backend, "bob"), Open(t, f.Backend, "cy")}
	require.NoError(t, f.Backend.Release(t.Context()))
	requireList(t, f.Backend)
	for _, p := range programs {
		p.AwaitExit()
	}
	assert.NoError(t, f.Backend.Release(t.Context()), "releasing twice")
}

func anotherProcess(t *testing.T, f Fixture) {
	skipIf(t, f.At == nil, "At")
	stored, err := json.Marshal(f.Backend.Place())
	require.NoError(t, err)
	var place panes.Place
	require.NoError(t, json.Unmarshal(stored, &place))

	ada, bob := Open(t, f.Backend, "ada"), Open(t, f.Backend, "bob")
	other := f.At(place)
	requireList(t, other, ada, bob)
	require.NoError(t, other.Close(t.Context(), ada.Pane))
	requireList(t, f.Backend, bob)
	require.NoError(t, f.At(place).Release(t.Context()))
	requireList(t, f.Backend)
}

func anotherTeam(t *testing.T, f Fixture) {
	skipIf(t, f.Neighbour == nil, "Neighbour")
	neighbour := f.Neighbour()
	ours, theirs := Open(t, f.Backend, "ada"), NewProgram(t, "ada")
	theirs.Spec.Text = "theirs"
	theirs.Open(neighbour)
	requireList(t, f.Backend, ours)

	require.Error(t, f.Backend.Focus(t.Context(), theirs.Pane))
	require.NoError(t, f.Backend.Label(t.Context(), []panes.Label{{Pane: theirs.Pane, Text: "taken"}}))
	require.NoError(t, f.Backend.Close(t.Context(), theirs.Pane))
	require.NoError(t, f.Backend.Release(t.Context()))
	requireList(t, neighbour, theirs)
	awaitLabel(t, f, theirs.Pane, "theirs")
}

func lead(f Fixture) panes.Pane {
	return panes.Pane{ID: f.Backend.Place().Lead, Name: "team-lead"}
}

func requireList(t *testing.T, b panes.Backend, programs ...*Program) {
	t.Helper()
	listed, err := b.List(t.Context())
	require.NoError(t, err)
	require.ElementsMatch(t, panesOf(programs), listed)
}

func awaitLabel(t *testing.T, f Fixture, pane panes.Pane, text string) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		shown := f.Label(pane)
		assert.Contains(c, shown, pane.Name)
		assert.Contains(c, shown, text)
	}, timeout, pollInterval)
}
