package brackets

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		pair    Pair
		text    string
		want    []string
		matched bool
	}{
		{Round, "", []string{}, true},
		{Round, ",a,,b,", []string{"a", "b"}, true},
		{Round, "a(b,(c,d)),{e,f}", []string{"a(b,(c,d))", "{e", "f}"}, true},
		{Curly, "*.{go,md},(é,ü)", []string{"*.{go,md}", "(é", "ü)"}, true},
		{Round, "a,b(c,d", []string{"a", "b(c,d"}, false},
		{Round, "a),b(", []string{"a)", "b("}, false},
	} {
		fields, matched := c.pair.Split(c.text, func(r rune) bool { return r == ',' })
		assert.Equal(t, c.want, fields, c.text)
		assert.Equal(t, c.matched, matched, c.text)
	}
}
