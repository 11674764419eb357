package report

import (
	"strings"

	"ciurma/internal/plain"
)

// Whatever a user or an agent wrote goes into Markdown as code. Only there is it neither
// markup nor HTML, and only there does a forge make no link, mention or "closes" of it.

// block returns text as a fenced block that it cannot close, or nothing if it is blank.
func block(text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	fence := strings.Repeat("`", max(3, longestBackticks(text)+1))
	return fence + "text\n" + strings.Trim(plain.Text(text), "\n") + "\n" + fence
}

// span returns text as code within a line, or nothing if it is blank.
func span(text string) string {
	if text = plain.Line(text); text == "" {
		return ""
	}
	n := longestBackticks(text)
	if n > 0 {
		text = " " + text + " "
	}
	ticks := strings.Repeat("`", n+1)
	return ticks + text + ticks
}

func longestBackticks(text string) (longest int) {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return longest
}
