package claude

import (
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
// those words too, so they widen the mode only to where the user's Shift+Tab leads.

// modeLineTimeout is how long after the key the line may be drawn, on a busy machine too.
const modeLineTimeout = 30 * time.Second

var modeLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[⏵⏸] *(manual *mode|plan *mode|auto *mode|accept *edits|bypass *permissions) *on`)
})

// modesByLine has the modes by the first letters of their lines.
var modesByLine = map[string]team.Mode{"man": team.ModeManual, "pla": team.ModePlan, "aut": team.ModeAuto, "acc": team.ModeAcceptEdits, "byp": team.ModeBypass}

// nextModes is where Shift+Tab leads. Not every session has bypass or auto.
var nextModes = map[team.Mode][]team.Mode{
	"":                   {team.ModeManual, team.ModeAcceptEdits, team.ModePlan}, // until a hook has told
	team.ModeDontAsk:     {team.ModeManual},
	team.ModeManual:      {team.ModeAcceptEdits},
	team.ModeAcceptEdits: {team.ModePlan},
	team.ModePlan:        {team.ModeBypass, team.ModeAuto, team.ModeManual},
	team.ModeBypass:      {team.ModeAuto, team.ModeManual},
	team.ModeAuto:        {team.ModeManual},
}

// leadsTo reports whether so many presses, or fewer, lead from one mode to another. Some may draw no line.
func leadsTo(from, to team.Mode, presses int) (needed int, ok bool) {
	for modes := nextModes[from]; needed < presses && len(modes) > 0; modes = nextModes[modes[len(modes)-1]] {
		needed++
		if slices.Contains(modes, to) {
			return needed, true
		}
	}
	return 0, false
}

// A modeTracker follows the mode between hooks.
type modeTracker struct {
	mu      sync.Mutex
	mode    team.Mode
	inDoubt bool      // true from a line that no key explains until the next hook
	pending int       // presses of Shift+Tab that have yet to show
	until   time.Time // when those cease to count
	drawn   []byte    // the end of the output so far, as a line may come in parts
}

// Pressed implements agent.KeyWatcher.
func (s *session) Pressed(name string) {
	if name != "shift+tab" {
		return
	}
	s.mu.Lock()
	inDialog := s.state == team.Blocked // there it is another key, and a hook follows
	s.mu.Unlock()
	if !inDialog {
		s.modes.press()
	}
}

func (s *session) watchMode(output []byte) {
	// Bypass is left for a hook to tell, since a restart would launch it so.
	if mode := s.modes.shown(output); mode != "" && mode != team.ModeBypass {
		s.host.Report(agent.SettingsChanged{Mode: mode})
	}
}

func (t *modeTracker) press() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Now().After(t.until) {
		t.pending, t.drawn = 0, nil
	}
	t.pending, t.until = t.pending+1, time.Now().Add(modeLineTimeout)
}

// told takes the mode from a hook, if that has one.
func (t *modeTracker) told(mode team.Mode) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if mode == "" {
		return
	}
	if mode != t.mode {
		presses, _ := leadsTo(t.mode, mode, t.pending) // it may overtake their line
		t.pending -= presses
	}
	t.mode, t.inDoubt = mode, false
}

// shown returns the mode, if the output changes it.
func (t *modeTracker) shown(output []byte) team.Mode {
	const longestLine = 200
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Now().After(t.until) {
		t.pending = 0
		// Teammates follow a lead in acceptEdits, and /plan leaves that with no key and no hook.
		if t.mode != team.ModeAcceptEdits {
			return ""
		}
	}
	before := t.mode
	output = slices.Concat(t.drawn, output)
	t.drawn = output[max(0, len(output)-longestLine):]
	for _, line := range modeLine().FindAllStringSubmatch(plain.Output(output), -1) {
		t.drawn = nil
		t.see(modesByLine[line[1][:3]])
	}
	if t.mode == before {
		return ""
	}
	return t.mode
}

// see takes in one line. The true one is always drawn, so it contradicts a forged one, and the narrower stands.
func (t *modeTracker) see(mode team.Mode) {
	switch presses, ok := leadsTo(t.mode, mode, t.pending); {
	case mode == t.mode:
	case ok && !t.inDoubt:
		t.mode, t.pending = mode, t.pending-presses
	case t.mode.WiderThan(mode):
		t.mode, t.inDoubt = mode, true
	default:
		t.inDoubt = true
	}
}
