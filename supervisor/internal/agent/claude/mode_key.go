package claude

import (
	"bytes"
	"regexp"
	"slices"
	"sync"
	"time"

	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// No hook tells of a change of mode, so that of an idle session would go unseen.
// The line under its prompt does, as in "⏵⏵ accept edits on". A model could write
// those words too, so they count only as the answer to the user's Shift+Tab.

// modeLineTimeout is how long after the key the line may be drawn.
const modeLineTimeout = 5 * time.Second

// shiftTab is how the key begins in its legacy, modifyOtherKeys and kitty forms.
var shiftTab = []string{"\x1b[Z", "\x1b[27;2;9~", "\x1b[9;2", "\x1b[9;66", "\x1b[9;130", "\x1b[9;194"}

var modeLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[⏵⏸] *(manual *mode|plan *mode|auto *mode|accept *edits|bypass *permissions) *on`)
})

// modeKeys counts the presses of Shift+Tab that have yet to show.
type modeKeys struct {
	mu      sync.Mutex
	pending int
	last    time.Time
	drawn   []byte // the end of the output since then, as a line may come in parts
}

// Keys implements agent.KeyWatcher.
func (s *session) Keys(p []byte) {
	k := &s.modeKeys
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, form := range shiftTab {
		if n := bytes.Count(p, []byte(form)); n > 0 {
			k.expire()
			k.pending, k.last = k.pending+n, time.Now()
		}
	}
}

func (k *modeKeys) expire() {
	if k.pending > 0 && time.Since(k.last) > modeLineTimeout {
		k.pending, k.drawn = 0, nil
	}
}

// shown returns the mode that the output shows in answer to the key, if it does.
func (k *modeKeys) shown(output []byte) team.Mode {
	const longestLine = 200
	k.mu.Lock()
	defer k.mu.Unlock()
	k.expire()
	if k.pending == 0 {
		return ""
	}
	output = slices.Concat(k.drawn, output)
	lines := modeLine().FindAllStringSubmatch(plain.Output(output), k.pending)
	if lines == nil {
		k.drawn = output[max(0, len(output)-longestLine):]
		return ""
	}
	k.pending, k.drawn = k.pending-len(lines), nil
	// Bypass is left for a hook to tell, since a restart would launch it so.
	return map[string]team.Mode{"man": team.ModeManual, "pla": team.ModePlan, "aut": team.ModeAuto, "acc": team.ModeAcceptEdits}[lines[len(lines)-1][1][:3]]
}

func (s *session) watchMode(output []byte) {
	if mode := s.modeKeys.shown(output); mode != "" {
		s.host.Report(agent.SettingsChanged{Mode: mode})
	}
}
