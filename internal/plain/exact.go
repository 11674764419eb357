package plain

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Exact is Text for what the user must check to the letter, such as a command
// that is about to run. It also names each character that takes no room or
// passes for a space, as in <U+200B>, and each byte that is not UTF-8, as in <0xE9>.
func Exact(s string) string {
	var out strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\n' || r == '\t' || r >= ' ' && r <= '~':
			out.WriteRune(r)
		case r < ' ':
			out.WriteRune('␀' + r)
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, "<0x%02X>", s[0])
		case invisible(r):
			fmt.Fprintf(&out, "<%U>", r)
		default:
			out.WriteRune(r)
		}
		s = s[size:]
	}
	return out.String()
}

func invisible(r rune) bool {
	const blankBraille = '\u2800'
	return !unicode.IsPrint(r) || r == blankBraille || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}
