package claude

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
)

func TestTheModeLineCountsOnlyAsTheAnswerToShiftTab(t *testing.T) {
	const (
		accepting = "\x1b[H\r\x1b[2C\x1b[14B\x1b[38;5;147m⏵⏵ accept edits on\x1b[22G\x1b[38;5;248m(shift+tab to cycle)\x1b[39m"
		planning  = "\x1b[H\r\x1b[2C\x1b[14B\x1b[38;5;73m⏸ plan mode on\x1b[38;5;248m (shift+tab \x1b[30Go cycle)\x1b[39m"
	)
	synctest.Test(t, func(t *testing.T) {
		s := &session{}
		shown := func(output string) team.Mode { return s.modeKeys.shown([]byte(output)) }
		s.Keys([]byte("a\t"))
		assert.Empty(t, shown(accepting))

		s.Keys([]byte("\x1b[Z"))
		assert.Empty(t, shown(accepting[:30]))
		assert.Equal(t, team.ModeAcceptEdits, shown(accepting[30:]))
		assert.Empty(t, shown(planning), "one key, one line")

		s.Keys([]byte("\x1b[9;2u\x1b[27;2;9~"))
		assert.Equal(t, team.ModePlan, shown(accepting+planning))

		s.Keys([]byte("\x1b[Z"))
		assert.Empty(t, shown("⏵⏵ bypass permissions on"))

		s.Keys([]byte("\x1b[Z"))
		time.Sleep(2 * modeLineTimeout)
		assert.Empty(t, shown(accepting))
	})
}
