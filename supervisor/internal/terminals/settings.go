package terminals

import (
	"slices"
	"strings"

	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/panes/inline"
)

// SettingChecks judges the settings that are about terminals.
func SettingChecks() []settings.Check {
	return []settings.Check{{Key: "teammateMode", Valid: checkMode}, {Key: "boardKey", Valid: inline.CheckKey}}
}

func checkMode(mode string) error {
	if modes := Modes(); !slices.Contains(modes, mode) {
		return team.Usagef("%.70q is not a teammate mode: use %s or %s", mode, strings.Join(modes[:len(modes)-1], ", "), modes[len(modes)-1])
	}
	return nil
}
