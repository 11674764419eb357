package layout_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"ciurma/panes/internal/layout"
)

func area(width, height int) layout.Area {
	return layout.Area{Rect: layout.Rect{Width: width, Height: height}, Top: 1}
}

func TestCapacity(t *testing.T) {
	for _, tc := range []struct{ width, height, teammates int }{
		{79, 23, 0}, {80, 10, 0}, {80, 11, 1}, {80, 23, 2}, {120, 39, 3}, {200, 49, 12},
	} {
		_, fits := layout.Team(area(tc.width, tc.height), tc.teammates)
		_, fitsMore := layout.Team(area(tc.width, tc.height), tc.teammates+1)
		assert.True(t, fits && !fitsMore, "%+v", tc)
	}
}

func TestTeammatesAreLargeEnoughEvenAndInReadingOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := area(rapid.IntRange(80, 500).Draw(t, "width"), rapid.IntRange(11, 150).Draw(t, "height"))
		a.X, a.Y = rapid.IntRange(0, 9).Draw(t, "x"), rapid.IntRange(0, 9).Draw(t, "y")
		n := rapid.IntRange(1, 30).Draw(t, "teammates")
		cell, ok := layout.Team(a, n)
		for ; !ok; cell, ok = layout.Team(a, n) {
			n--
		}
		requireTiled(t, cell)
		leaves := cell.Leaves()
		require.Len(t, leaves, n+1)
		require.Equal(t, a.Height, leaves[0].Height, "the lead has the whole height")

		previous := leaves[1]
		for _, leaf := range leaves[1:] {
			height := leaf.Height
			if leaf.Y == a.Y {
				height -= a.Top
			}
			require.GreaterOrEqual(t, leaf.Width, layout.MinWidth)
			require.GreaterOrEqual(t, height, layout.MinHeight)
			require.InDelta(t, leaves[1].Height-a.Top, height, 1)
			if leaf.Y == previous.Y {
				require.InDelta(t, previous.Width, leaf.Width, 1)
			}
			require.True(t, leaf.Y > previous.Y || leaf.X >= previous.X)
			previous = leaf
		}
	})
}

// requireTiled checks that parts fill their cell, with a border between each two.
func requireTiled(t require.TestingT, c layout.Cell) {
	if len(c.Parts) == 0 {
		return
	}
	rest := c.Rect
	for _, part := range c.Parts {
		want := rest
		if c.Direction == layout.Across {
			want.Width, rest.X, rest.Width = part.Width, rest.X+part.Width+1, rest.Width-part.Width-1
		} else {
			want.Height, rest.Y, rest.Height = part.Height, rest.Y+part.Height+1, rest.Height-part.Height-1
		}
		require.Equal(t, want, part.Rect)
		requireTiled(t, part)
	}
	require.Equal(t, -1, min(rest.Width, rest.Height))
}

func TestFindWantsACellWithNoOtherPane(t *testing.T) {
	pair := layout.Cell{Parts: []layout.Cell{{Pane: "b"}, {Pane: "c"}}}
	whole := layout.Cell{Parts: []layout.Cell{{Pane: "a"}, pair}}

	found, ok := whole.Find([]string{"c", "b"})
	assert.True(t, ok)
	assert.Equal(t, pair, found)
	for _, ids := range [][]string{{"a", "b"}, {"d"}, nil} {
		_, ok := whole.Find(ids)
		assert.False(t, ok, ids)
	}
}

func TestHalve(t *testing.T) {
	for size, want := range map[[2]int]layout.Direction{
		{200, 49}: layout.Across, {99, 50}: layout.Down, {79, 10}: layout.Across, {39, 21}: layout.Down,
		{78, 20}: 0, {38, 50}: 0,
	} {
		got, ok := layout.Halve(size[0], size[1])
		assert.Equal(t, want != 0, ok, size)
		assert.True(t, !ok || got == want, size)
	}
}
