package runner

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATerminalsOwnReportsAreNotTheUsersTouch(t *testing.T) {
	const reports = "\x1b[?62;22c" + "\x1b[1;2R" + "\x1b[?2026;2$y" + "\x1b]11;rgb:0000/0000/0000\a" + "\x1bP>|tmux 3.5a\x1b\\" + "\x1b[?1u" + "\x1b[I"
	assert.False(t, hasTouch([]byte(reports)))
	for _, touch := range []string{"x", "\r", "\x10", "\x1b[112;5u", "\x1b[27;5;112~", "\x1b[<0;5;5M"} {
		assert.True(t, hasTouch([]byte(reports+touch)), "%q", touch)
	}
}
