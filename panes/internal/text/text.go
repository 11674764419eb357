// Package text makes untrusted words fit to be handed to a terminal.
package text

import (
	"crypto/sha256"
	"encoding/hex"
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

// Key returns a word of letters and digits that stands for s in the name of an
// option or a variable.
func Key(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:8])
}
