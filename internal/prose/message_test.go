package prose_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/inbox"
	"ciurma/internal/prose"
	"ciurma/internal/team"
)

func TestANoticeAlwaysFitsInAMessage(t *testing.T) {
	t.Parallel()
	letter := team.Notice{Type: team.IdleNotification, Result: strings.Repeat("é\x01", inbox.MaxText/2)}.Letter()
	assert.LessOrEqual(t, len(letter.Text), inbox.MaxText)
	assert.True(t, json.Valid([]byte(letter.Text)))
	assert.True(t, strings.HasSuffix(prose.Message(letter.Text), "[cut short]"))
}

func TestTextThatIsNoNoticeIsShownAsItIs(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"hello", "{", `{"type": 3}`, `{"type": "permission_response", "subtype": "success"}`} {
		assert.Equal(t, text, prose.Message(text))
	}
}
