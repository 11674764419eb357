package prose

import (
	"fmt"
	"strconv"

	"ciurma/internal/team"
)

// Tokens gives the counts in words. A nil count is unknown.
func Tokens(t *team.Tokens) string {
	if t == nil {
		return "tokens unknown"
	}
	return fmt.Sprintf("%d input, %d output, %d cache read and %d cache write tokens", t.Input, t.Output, t.CacheRead, t.CacheWrite)
}

// BriefTokens gives what was spent in a few characters, or "?" for a nil count.
func BriefTokens(t *team.Tokens) string {
	switch {
	case t == nil:
		return "?"
	case t.Spent() >= 1e6:
		return fmt.Sprintf("%.1fM", float64(t.Spent())/1e6)
	case t.Spent() >= 1e4:
		return fmt.Sprintf("%dk", t.Spent()/1e3)
	}
	return strconv.FormatInt(t.Spent(), 10)
}
