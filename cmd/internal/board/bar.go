package board

import (
	"fmt"
	"strings"

	"ciurma/internal/team"
)

// Bar draws a task list's progress on one line of at most width columns. It
// has no escape sequence in it when NO_COLOR is set.
func Bar(p team.Progress, width int) string { return paletteFromEnv().bar(p, width) }

// bar tells its parts apart by shape as well as by colour.
func (c palette) bar(p team.Progress, width int) string {
	const shortest, longest = 8, 40
	text := p.String()
	if p.InProgress > 0 {
		text += fmt.Sprintf(", %d in progress", p.InProgress)
	}
	size := min(width-len(text)-1, longest)
	if size < shortest || p.Total == 0 {
		return clip(text, width)
	}
	// Rounding down keeps the bar from looking full before the last task is done.
	upTo := func(n int) int { return size * n / p.Total }
	done, failed, begun := upTo(p.Completed), upTo(p.Completed+p.Failed), upTo(p.Completed+p.Failed+p.InProgress)
	return c.paint(green, strings.Repeat("█", done)) +
		c.paint(red, strings.Repeat("×", failed-done)) +
		c.paint(green, strings.Repeat("▒", begun-failed)) +
		c.paint(grey, strings.Repeat("─", size-begun)) + " " + text
}
