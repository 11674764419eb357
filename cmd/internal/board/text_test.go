package board

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"ciurma/internal/plain"
)

func TestWrapLeavesNothingOutAndNothingOverTheEdge(t *testing.T) {
	ink := func(s string) string { return strings.Join(strings.Fields(s), "") }
	pieces := []string{" ", "    ", "\t", "\n", "-", "--", "rm", "a/long/path/with/no/break", "字", "é", "👍", "\u00a0", "\x1b[8m"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 80).Draw(t, "text"), "")
		width := rapid.IntRange(10, 80).Draw(t, "width")
		lines := wrap(text, width)
		require.Equal(t, ink(plain.Text(text)), ink(strings.Join(lines, "")))
		for _, line := range lines {
			require.LessOrEqual(t, ansi.StringWidth(line), width)
		}
	})
}
