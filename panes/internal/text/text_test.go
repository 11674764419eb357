package text_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/panes/internal/text"
)

func TestLine(t *testing.T) {
	assert.Equal(t, "a b [2J 船\uFFFD", text.Line("a\nb\x1b[2J\u009b船\xff"))
	assert.Equal(t, strings.Repeat("船", 400), text.Line(strings.Repeat("船", 5000)))
}

func TestKey(t *testing.T) {
	assert.Regexp(t, `^[0-9a-f]{16}$`, text.Key("#{a};"))
	assert.NotEqual(t, text.Key("a"), text.Key("b"))
}
