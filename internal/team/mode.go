package team

import (
	"slices"
	"strings"

	"ciurma/internal/typed"
)

// A Mode is a permission mode, by Claude Code's name for it.
type Mode string

// The modes, narrowest first.
const (
	ModePlan        Mode = "plan"
	ModeDontAsk     Mode = "dontAsk"
	ModeManual      Mode = "default"
	ModeAcceptEdits Mode = "acceptEdits"
	ModeAuto        Mode = "auto"
	ModeBypass      Mode = "bypassPermissions"
)

var modes = []Mode{ModePlan, ModeDontAsk, ModeManual, ModeAcceptEdits, ModeAuto, ModeBypass}

// Name returns the mode as --permission-mode spells it.
func (m Mode) Name() string {
	if m == ModeManual {
		return "manual"
	}
	return string(m)
}

// ModeNames returns the modes as a person types them.
func ModeNames() []string {
	names := make([]string, len(modes))
	for i, m := range modes {
		names[i] = m.Name()
	}
	return names
}

// ParseMode reads a mode's name. The empty name stands for no choice.
func ParseMode(name string) (Mode, error) {
	if name = typed.Choice(name, append(ModeNames(), string(ModeManual))...); name == "manual" {
		return ModeManual, nil
	}
	if name != "" && !slices.Contains(modes, Mode(name)) {
		return "", Usagef("%q is not a permission mode: use one of %s", name, strings.Join(ModeNames(), ", "))
	}
	return Mode(name), nil
}

// WiderThan reports whether m allows more than other does. A mode that is
// not known counts as manual.
func (m Mode) WiderThan(other Mode) bool { return m.rank() > other.rank() }

func (m Mode) rank() int {
	if !slices.Contains(modes, m) {
		m = ModeManual
	}
	return slices.Index(modes, m)
}
