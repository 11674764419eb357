package tmux

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALayoutSurvivesTheRoundTrip(t *testing.T) {
	for _, text := range []string{"b25d,80x24,0,0,0", "d67e,80x24,0,0{40x24,0,0,0,39x24,41,0[39x12,41,0,1,39x11,41,13,2]}"} {
		cell, err := parseLayout(text)
		require.NoError(t, err)
		assert.Equal(t, text, formatLayout(cell))
	}
}

func TestAnUnknownLayoutIsRefused(t *testing.T) {
	for _, text := range []string{"", `{"V":2}`, "0000,80x24,0,0{40x24,0,0,0", "0000,80x24,0,0{40x24,0,0,0]", "0000,80x24,0,0,0<"} {
		_, err := parseLayout(text)
		assert.Error(t, err, text)
	}
}
