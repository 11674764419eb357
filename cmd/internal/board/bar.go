package board

import (
	"fmt"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ciurma/internal/team"
)

// Bar draws a task list's progress on one line of at most width columns. It
// has no escape sequence in it when NO_COLOR is set.
func Bar(p team.Progress, width int) string {
	line := bar(p, width)
	if os.Getenv("NO_COLOR") != "" {
		return ansi.Strip(line)
	}
	return line
}

func bar(p team.Progress, width int) string {
	return ansi.Truncate(fmt.Sprint(strings.Repeat("█", 10*p.Completed/max(p.Total, 1)), " ", p), width, "…")
}
