package claude

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyTheCountOfTokensShowsThatAReplyGrows(t *testing.T) {
	// Frames as Claude Code draws them: on the whole screen, and under the cursor.
	for _, frame := range []func(string) string{
		func(cells string) string { return "\x1b[H\r\x1b[42B" + cells + "\x1b[39m\x1b[48;1H\x1b[46;3H" },
		func(cells string) string { return "\r\x1b[4A" + cells + "\r\r\n\r\n\r\n\r\n" },
	} {
		var w counterWatch
		for _, step := range []struct {
			what, cells string
			want        bool
		}{
			{"the first count", "✶ Stewing…\x1b[12G(8s\x1b[16G·\x1b[18G↓\x1b[20G432\x1b[24Gtokens)", false},
			{"the spinner", "\x1b[38;5;174m✽\x1b[3GS", false},
			{"the clock", "\x1b[12C\x1b[38;5;248m9", false},
			{"one digit", "\x1b[22G\x1b[38;5;248m5", true},
			{"a longer clock", "\x1b[13G10s · ↓ 435 tokens)", false},
			{"thousands", "\x1b[21G1.2k tokens)", true},
			{"a digit of those", "\x1b[23G3", true},
			{"a retry", "\x1b[K429 slow down · retrying in 3s · attempt 3/10", false},
			{"its countdown", "\x1b[29G2", false},
		} {
			before, after, _ := strings.Cut(frame(step.cells), "[")
			assert.Equal(t, step.want, w.moved([]byte(before)) || w.moved([]byte("["+after)), step.what)
		}
	}
}

func FuzzAnyOutputCanBeWatchedForItsCount(f *testing.F) {
	f.Add([]byte("\x1b[999A\x1b[999D↓ 1 tokens\x1b[999;999H界\x1b[K\x1b[0;0Hx\x1b[99999999999999999999Cx"))
	f.Fuzz(func(t *testing.T, output []byte) {
		assert.False(t, new(counterWatch).moved(output), "a first look has nothing to compare with")
	})
}
