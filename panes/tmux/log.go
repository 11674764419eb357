package tmux

import (
	"strings"
	"time"

	"ciurma/panes/internal/process"
)

// logCall records a call in the diagnostic log. Of the output it keeps only the
// answers to our own formats: the rest is the user's options, or their hooks'.
// What follows a tab in an answer is a pane's command, and so the user's too.
func logCall(args []string, sc script, output string, err error, began time.Time) {
	// Quotes within quotes would be mostly backslashes.
	commands := strings.NewReplacer(`\`, "", `"`, "").Replace(withoutLabelTexts(sc.String()))
	answered := answers(output)
	for i := range answered {
		answered[i], _, _ = strings.Cut(answered[i], "\t")
	}
	process.Log("tmux", strings.Join(args, " ")+" < "+commands, strings.Join(answered, "\n"), err, began)
}

// withoutLabelTexts takes the text out of each label in a script, since it may
// quote a tool's input or an error. No text can hold the marker of its own end,
// because literal doubles each "#" in it.
func withoutLabelTexts(commands string) string {
	const start, end = labelTextStyle + " ", " " + labelEnd
	var kept strings.Builder
	for {
		before, text, found := strings.Cut(commands, start)
		kept.WriteString(before)
		if !found {
			return kept.String()
		}
		kept.WriteString(start + process.Omitted + end)
		_, commands, _ = strings.Cut(text, end)
	}
}
