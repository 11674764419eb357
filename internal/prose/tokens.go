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
	if t == nil {
		return "?"
	}
	return briefCount(t.Spent())
}

// Context gives a context's use in words, or nothing before its first request.
func Context(c *team.ContextUse) string {
	if c == nil || c.Used == 0 {
		return ""
	}
	if percent, known := c.Percent(); known {
		return fmt.Sprintf("context %d%% of %s", percent, briefCount(int64(c.Limit)))
	}
	return "context " + briefCount(c.Used) + " tokens"
}

// BriefContext gives a context's use in a few characters: in tokens, if its limit is unknown.
func BriefContext(c *team.ContextUse) string {
	if c == nil || c.Used == 0 {
		return ""
	}
	if percent, known := c.Percent(); known {
		return fmt.Sprintf("%d%%", percent)
	}
	return briefCount(c.Used)
}

func briefCount(n int64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1e4:
		return fmt.Sprintf("%dk", n/1e3)
	}
	return strconv.FormatInt(n, 10)
}
