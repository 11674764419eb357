package inbox

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/statefile"
)

func samples(t testing.TB) []string {
	paths, err := filepath.Glob("testdata/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}

func TestClaudesInboxesRoundTripByteForByte(t *testing.T) {
	for _, path := range samples(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want := contentOf(t, path)

			var decoded []Message
			require.NoError(t, json.Unmarshal([]byte(want), &decoded))
			encoded, err := statefile.Marshal(decoded)
			require.NoError(t, err)
			assert.Equal(t, want, string(encoded), "decoded and encoded")

			forwarded := boxIn(t.TempDir())
			send(t, forwarded, peek(t, New(path, ""))...)
			assert.Equal(t, want, contentOf(t, forwarded.path), "peeked and sent on")

			box, visitor := boxWith(t, want), NewMessage("alice", "passing through")
			send(t, box, visitor)
			ack(t, box, visitor.ID)
			assert.Equal(t, want, contentOf(t, box.path), "rewritten")
		})
	}
}

func TestANewMessageIsAClaudeEntry(t *testing.T) {
	m := NewMessage("alice", "a < b")
	m.Summary, m.Color, m.Meta = "maths", "blue", json.RawMessage(`{"hops":1}`)
	assert.Regexp(t, `^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$`, m.Timestamp)

	got, err := m.MarshalJSON()
	require.NoError(t, err)
	assert.Equal(t, `{"from":"alice","text":"a < b","summary":"maths","timestamp":"`+m.Timestamp+
		`","color":"blue","msgV":1,"msg_id":"`+m.ID+`","type":"message","read":false,"ciurma":{"hops":1}}`, string(got))
}

func TestAnEditedMessageKeepsWhatWeDoNotKnow(t *testing.T) {
	var m Message
	require.NoError(t, json.Unmarshal([]byte(`{"x":[1],"type":"other","msgV":2,"summary":"s","timestamp":"t","text":"old","from":"a"}`), &m))
	m.Text, m.Summary = "new", ""

	got, err := json.Marshal(m)
	require.NoError(t, err)
	assert.JSONEq(t, `{"x":[1],"type":"other","msgV":2,"timestamp":"t","text":"new","from":"a","read":false}`, string(got))
}

func TestAMessageNeedsItsRequiredKeys(t *testing.T) {
	assert.EqualError(t, json.Unmarshal([]byte(`{"from":"a","timestamp":"t"}`), new(Message)), `"text" is missing`)
}
