package claude

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

func TestTheModeLineWidensOnlyToWhereShiftTabLeads(t *testing.T) {
	const (
		accepting = "\x1b[H\r\x1b[2C\x1b[14B\x1b[38;5;147m⏵⏵ accept edits on\x1b[22G\x1b[38;5;248m(shift+tab to cycle)\x1b[39m"
		planning  = "\x1b[H\r\x1b[2C\x1b[14B\x1b[38;5;73m⏸ plan mode on\x1b[38;5;248m (shift+tab \x1b[30Go cycle)\x1b[39m"
		manual    = "⏸ manual mode on"
		auto      = "⏵⏵ auto mode on"

		key, otherKey, dialog, pause, planHook = "shift+tab", "tab", "dialog", "pause", "hook" // any other step is output
	)
	for name, c := range map[string]struct {
		from  team.Mode
		steps []string
		want  string
	}{
		"round the cycle":          {team.ModeManual, []string{key, accepting, key, planning, key, auto, key, manual}, " acceptEdits plan auto default"},
		"a line in parts":          {team.ModeManual, []string{key, accepting[:30], accepting[30:]}, " acceptEdits"},
		"two keys and one line":    {team.ModeManual, []string{key, key, planning, key, manual}, " plan default"},
		"drawn again":              {team.ModeManual, []string{key, manual, accepting, accepting, key, planning}, " acceptEdits plan"},
		"before any hook":          {"", []string{key, accepting}, " acceptEdits"},
		"bypass is left to a hook": {team.ModePlan, []string{key, "⏵⏵ bypass permissions on", key, manual}, " default"},
		"leaving with a command":   {team.ModeAcceptEdits, []string{accepting, planning[:25], planning[25:]}, " plan"},

		"forged with no key":        {team.ModeManual, []string{otherKey, accepting}, ""},
		"forged long after the key": {team.ModeManual, []string{key, pause, accepting}, ""},
		"forged after an old key":   {team.ModeManual, []string{key, key, key, accepting, pause, planning, manual}, " acceptEdits plan"},
		"forged in a dialog":        {team.ModeManual, []string{dialog, key, accepting}, ""},
		"forged past the next mode": {team.ModeManual, []string{key, auto}, ""},
		"forged on the way out":     {team.ModeAcceptEdits, []string{key, accepting, planning}, " plan"},
		"forged out of a plan":      {team.ModePlan, []string{key, accepting, manual}, ""},
		"forged after a hook":       {team.ModeAcceptEdits, []string{key, planHook, manual}, " plan"},
		"forged and contradicted":   {team.ModePlan, []string{key, auto + manual}, " default"},
		"forged to prepare a step":  {team.ModePlan, []string{key, manual, auto, key, accepting}, " default"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var reported string
			host := agenttest.NewHost(t)
			host.OnReport = func(e agent.Event) { reported += " " + string(e.(agent.SettingsChanged).Mode) }
			s := &session{host: host}
			s.modes.told(c.from)
			for _, step := range c.steps {
				switch step {
				case key, otherKey:
					agent.KeyWatcher(s).Pressed(step)
				case dialog:
					s.state = team.Blocked
				case pause:
					time.Sleep(2 * modeLineTimeout)
				case planHook:
					s.reportSettings(hookCall{Mode: team.ModePlan})
				default:
					s.watchMode([]byte(step))
				}
			}
			assert.Equal(t, c.want, reported, name)
		})
	}
}
