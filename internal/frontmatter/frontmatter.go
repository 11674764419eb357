// Package frontmatter finds the settings at the top of a Markdown file, between
// two lines of "---". It takes any line ending, and blank lines before the first.
package frontmatter

import (
	"errors"
	"slices"
	"strings"
	"unicode"
)

// Fence is the line before and after the front matter.
const Fence = "---"

// What can be wrong with a file's front matter.
var (
	ErrNone     = errors.New("no front matter")
	ErrUnclosed = errors.New(`the front matter has no closing "---"`)
	ErrNotFirst = errors.New(`the front matter must come first in the file, between two lines of "---"`)
)

// A Part is some of a file's lines.
type Part struct {
	Lines []string
	First int // the number of Lines[0] in the file
}

// Cut takes a file apart. With ErrNone all of it is the body, and with ErrUnclosed all is the head.
func Cut(text string) (head, body Part, err error) {
	lines := Lines(text)
	start := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if start < 0 || strings.TrimSpace(lines[start]) != Fence {
		return Part{}, Part{lines, 1}, ErrNone
	}
	inside := lines[start+1:]
	end := slices.IndexFunc(inside, func(line string) bool {
		return strings.TrimSpace(line) == Fence && Indent(line) <= Indent(lines[start])
	})
	if end < 0 {
		return Part{inside, start + 2}, Part{}, ErrUnclosed
	}
	return Part{inside[:end], start + 2}, Part{inside[end+1:], start + end + 3}, nil
}

// Lines splits a text at any kind of line end.
func Lines(text string) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
}

func (p Part) String() string { return strings.Join(p.Lines, "\n") }

// Indent counts the bytes of white space that a line begins with.
func Indent(line string) int { return len(line) - len(strings.TrimLeftFunc(line, unicode.IsSpace)) }
