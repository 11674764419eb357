package settings

import (
	"fmt"
	"slices"
	"strings"

	"ciurma/internal/lenient"
)

// A Check judges a key whose values this package does not know. A value that
// fails is passed over with a warning, and the next layer down stands.
type Check struct {
	Key   string
	Valid func(value string) error
}

// checked returns value, or nil if it fails its key's check.
func (s *Settings) checked(path, key string, value *string, checks []Check) *string {
	i := slices.IndexFunc(checks, func(c Check) bool { return c.Key == key })
	if i < 0 || value == nil || *value == "" {
		return value
	}
	if err := checks[i].Valid(*value); err != nil {
		s.warn(path, fmt.Sprintf("%s is ignored: %v", key, err))
		return nil
	}
	return value
}

// checkLayer deals with values that have the right type and mean nothing. One
// that may have been meant to protect something is read in the way that protects it.
func (s *Settings) checkLayer(l *layer, problems []lenient.Problem, checks []Check) {
	l.TeammateMode = s.checked(l.path, "teammateMode", l.TeammateMode, checks)

	unreadable := slices.ContainsFunc(problems, func(p lenient.Problem) bool { return p.Key == "cleanupPeriodDays" && p.Skipped })
	if unreadable || l.CleanupPeriodDays != nil && *l.CleanupPeriodDays < 1 {
		s.warn(l.path, "no team's history is removed until cleanupPeriodDays is a whole number, and at least 1")
		l.CleanupPeriodDays = new(0)
	}
	if mode := l.Permissions.DefaultMode; mode != nil && s.checked(l.path, "permissions.defaultMode", mode, checks) == nil {
		l.Permissions.DefaultMode = new(narrowMode(*mode))
		s.warn(l.path, fmt.Sprintf("a Claude Code lead starts in the mode %q instead", *l.Permissions.DefaultMode))
	}
	if inbound := l.CrossSessionInbound; inbound != nil && !slices.Contains(inboundChoices, *inbound) {
		s.warn(l.path, fmt.Sprintf("crossSessionInbound is %.60q, which keeps team messages out: write one of %s", *inbound, strings.Join(inboundChoices, ", ")))
	}
}

// narrowMode reads a misspelt mode as nothing wider than manual.
func narrowMode(name string) string {
	for _, mode := range []string{"plan", "dontAsk"} {
		if strings.EqualFold(strings.TrimSpace(name), mode) {
			return mode
		}
	}
	return "default"
}
