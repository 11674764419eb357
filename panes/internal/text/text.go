// Package text makes untrusted words fit to be shown in a label.
package text

import (
	"strings"
	"unicode"
)

// maxRunes is more than any border has room for.
const maxRunes = 400

// Line returns the start of s as valid UTF-8, with a space in place of each
// character that a terminal would obey instead of showing.
func Line(s string) string {
	runes := []rune(s)
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, string(runes[:min(len(runes), maxRunes)]))
}
