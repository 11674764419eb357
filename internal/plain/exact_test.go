package plain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/plain"
)

func TestExactHidesNothing(t *testing.T) {
	for text, want := range map[string]string{
		"é 字 🙂 \ufffd\tx\n":               "é 字 🙂 \ufffd\tx\n",
		"a\r\n\x1b\x00\x7f\u009b":         "a␍\n␛␀<U+007F><U+009B>",
		"\u200b\u00ad\ufeff\u202e":        "<U+200B><U+00AD><U+FEFF><U+202E>",
		"\u00a0\u2028\u3164\u2800":        "<U+00A0><U+2028><U+3164><U+2800>",
		"a\ufe0f\U000e0041\U000e0100\xe9": "a<U+FE0F><U+E0041><U+E0100><0xE9>",
	} {
		assert.Equal(t, want, plain.Exact(text))
	}
}
