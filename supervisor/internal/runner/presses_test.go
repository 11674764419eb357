package runner

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachPressHasOneNameAndATerminalsOwnReportsNone(t *testing.T) {
	const reports = "\x1b[?62;22c" + "\x1b[1;2R" + "\x1b[?2026;2$y" + "\x1b]11;rgb:0000/0000/0000\a" + "\x1bP>|tmux 3.5a\x1b\\" + "\x1b[?1u" + "\x1b[I"
	const release = "\x1b[9;2:3u"
	for name, forms := range map[string][]string{
		"x":         {"x"},
		"enter":     {"\r"},
		"ctrl+p":    {"\x10", "\x1b[112;5u", "\x1b[27;5;112~"},
		"shift+tab": {"\x1b[Z", "\x1b[27;2;9~", "\x1b[9;2u", "\x1b[9;66u", "\x1b[9;130u"}, // the last two with Caps and Num Lock
		"click":     {"\x1b[<0;5;5M"},
	} {
		for _, form := range forms {
			assert.Equal(t, []string{name}, presses([]byte(reports+form+release)), "%q", form)
		}
	}
}
