package team_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/inbox"
	"ciurma/internal/team"
)

func TestANoticeFitsInAMessageWhicheverPartIsLong(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", inbox.MaxText)
	for part, n := range map[string]team.Notice{"result": {Result: long}, "summary": {Summary: long}, "earlier": {Earlier: []string{long}}} {
		text := n.Letter().Text
		assert.LessOrEqual(t, len(text), inbox.MaxText, part)
		assert.Equal(t, part != "earlier", json.Valid([]byte(text)), part)
	}
}
