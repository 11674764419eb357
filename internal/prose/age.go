package prose

import (
	"fmt"
	"time"
)

// Age gives the time since a moment in its largest unit.
func Age(since, now time.Time) string {
	const day = 24 * time.Hour
	switch d := max(now.Sub(since), 0); {
	case since.IsZero():
		return "?"
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%dh", d/time.Hour)
	default:
		return fmt.Sprintf("%dd", d/day)
	}
}
