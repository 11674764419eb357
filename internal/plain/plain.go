// Package plain makes text from agents safe to show to the user or a model.
package plain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Text keeps lines and tabs, and shows every other control character as a
// visible mark, so that nothing in s acts on the terminal and nothing is hidden.
func Text(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r < ' ':
			return '␀' + r // Unicode's pictures of the control characters
		case unicode.IsControl(r) || reorders(r):
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

// reorders reports whether r overrides the direction of the text after it.
func reorders(r rune) bool {
	return r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
}

// framingTag finds the tags in which ciurma and the agent CLIs wrap what is
// not the user's own words.
var framingTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)<(\s*/?\s*[\w-]*(?:message|reminder|notification))`)
})

// Unframed is Text for a model: it also defuses whatever would close the frame
// that the text is in, or open another.
func Unframed(s string) string { return framingTag().ReplaceAllString(Text(s), "&lt;$1") }

// JSON escapes the characters that encoding/json leaves in and a terminal
// would act on. The document means the same.
func JSON(document string) string {
	var out strings.Builder
	for _, r := range document {
		if r >= 0x7f && unicode.IsControl(r) || reorders(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Line is Text on one line.
func Line(s string) string {
	return strings.Join(strings.Fields(Text(s)), " ")
}

// Short is Line cut to at most width columns. It is bounded in bytes too, since
// any number of characters can share a column.
func Short(s string, width int) string {
	const bytesPerColumn = 16
	return ansi.Truncate(Head(Line(s), max(width, 2)*bytesPerColumn), width, "…")
}

// Head is Cut with an ellipsis for its mark.
func Head(s string, limit int) string { return Cut(s, limit, "…") }

// Cut shortens s to limit bytes, between two characters. The mark that it then ends in counts among them.
func Cut(s string, limit int, mark string) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:max(limit-len(mark), 0)], "") + mark
}

// Tail returns the last n lines of s, and no more than a few kilobytes.
func Tail(s string, n int) string {
	const maxBytes = 4 << 10
	lines := strings.Split(s, "\n")
	s = strings.Join(lines[max(0, len(lines)-n):], "\n")
	return strings.ToValidUTF8(s[max(0, len(s)-maxBytes):], "")
}

// List joins the first twenty of what may be many names, and counts the rest.
func List(names []string) string { return ListFirst(20, names) }

// ListFirst is List with a choice of how many are named.
func ListFirst(n int, names []string) string {
	if len(names) <= n {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:n], ", "), len(names)-n)
}

// Lines joins the parts that are not empty, one to a line.
func Lines(parts ...string) string { return Join("\n", parts...) }

// Reasons joins the reasons that are not empty, on one line.
func Reasons(reasons ...string) string { return Join("; ", reasons...) }

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// Labelled puts label before text, unless there is no text.
func Labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + text
}
