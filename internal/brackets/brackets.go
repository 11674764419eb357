// Package brackets splits lists whose entries have separators of their own
// inside brackets, such as "Bash(git log, git diff)" and "*.{go,md}".
package brackets

import "unicode/utf8"

// A Pair is the two characters that enclose text.
type Pair struct{ open, close rune }

// The pairs in use.
var (
	Round = Pair{'(', ')'}
	Curly = Pair{'{', '}'}
)

// Split is strings.FieldsFunc for the separators outside the pair. It also
// reports whether the brackets match, and returns fields either way.
func (p Pair) Split(text string, isSeparator func(rune) bool) (fields []string, matched bool) {
	fields, matched = []string{}, true
	depth, start := 0, 0
	for i, r := range text {
		switch {
		case r == p.open:
			depth++
		case r == p.close:
			depth--
			matched = matched && depth >= 0
		case depth <= 0 && isSeparator(r):
			if i > start {
				fields = append(fields, text[start:i])
			}
			start = i + utf8.RuneLen(r)
		}
	}
	if start < len(text) {
		fields = append(fields, text[start:])
	}
	return fields, matched && depth == 0
}
