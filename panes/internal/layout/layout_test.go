package layout

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func area(width, height int) Area {
	return Area{Rect: Rect{Width: width, Height: height}, Top: 1}
}

func TestCapacity(t *testing.T) {
	for _, tc := range []struct{ width, height, teammates int }{
		{79, 23, 0}, {80, 10, 0}, {80, 11, 1}, {80, 23, 2}, {120, 39, 3}, {200, 49, 12},
	} {
		_, fits := Team(area(tc.width, tc.height), tc.teammates)
		_, fitsMore := Team(area(tc.width, tc.height), tc.teammates+1)
		assert.True(t, fits && !fitsMore, "%+v", tc)
	}
}

func TestTeammatesAreLargeEnoughEvenAndInReadingOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := area(rapid.IntRange(80, 500).Draw(t, "width"), rapid.IntRange(11, 150).Draw(t, "height"))
		a.X, a.Y = rapid.IntRange(0, 9).Draw(t, "x"), rapid.IntRange(0, 9).Draw(t, "y")
		n := rapid.IntRange(1, 30).Draw(t, "teammates")
		cell, ok := Team(a, n)
		for ; !ok; cell, ok = Team(a, n) {
			n--
		}
		requireTiled(t, cell)
		leaves := cell.leaves()
		require.Len(t, leaves, n+1)
		require.Equal(t, a.Height, leaves[0].Height, "the lead has the whole height")

		previous := leaves[1]
		for _, leaf := range leaves[1:] {
			height := leaf.Height
			if leaf.Y == a.Y {
				height -= a.Top
			}
			require.GreaterOrEqual(t, leaf.Width, minWidth)
			require.GreaterOrEqual(t, height, minHeight)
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
func requireTiled(t require.TestingT, c Cell) {
	if len(c.Parts) == 0 {
		return
	}
	rest := c.Rect
	for _, part := range c.Parts {
		want := rest
		if c.Direction == Across {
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
	pair := Cell{Parts: []Cell{{Pane: "b"}, {Pane: "c"}}}
	whole := Cell{Parts: []Cell{{Pane: "a"}, pair}}

	found, ok := whole.Find([]string{"c", "b"})
	assert.True(t, ok)
	assert.Equal(t, pair, found)
	for _, ids := range [][]string{{"a", "b"}, {"d"}, nil} {
		_, ok := whole.Find(ids)
		assert.False(t, ok, ids)
	}
}

func TestHalve(t *testing.T) {
	for size, want := range map[[2]int]Direction{
		{200, 49}: Across, {99, 50}: Down, {79, 10}: Across, {39, 21}: Down,
		{78, 20}: 0, {38, 50}: 0,
	} {
		got, ok := Halve(size[0], size[1])
		assert.Equal(t, want != 0, ok, size)
		assert.True(t, !ok || got == want, size)
	}
}
