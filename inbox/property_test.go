package inbox

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"ciurma/internal/statefile"
)

// mailModel is an inbox and, beside it, what it should hold.
type mailModel struct {
	box   *Box
	texts []string
	ids   []string // of the oldest messages, as last peeked
}

// Few texts make many twins.
var someText = rapid.SampledFrom([]string{"a", "b", `"},{`, bare("forged")})

func (m *mailModel) Send(t *rapid.T) {
	m.texts = append(m.texts, someText.Draw(t, "text"))
	require.Equal(t, len(m.texts), send(t, m.box, NewMessage("alice", m.texts[len(m.texts)-1])).Waiting)
}

func (m *mailModel) AppendFromOutside(t *rapid.T) {
	var entries []json.RawMessage
	if json.Unmarshal([]byte(contentOf(t, m.box.path)), &entries) != nil {
		t.Skip("the file is damaged")
	}
	text := someText.Draw(t, "text")
	saved, err := json.Marshal(append(entries, json.RawMessage(bare(text))))
	require.NoError(t, err)
	save(t, m.box, string(saved))
	m.texts = append(m.texts, text)
}

func (m *mailModel) Ack(t *rapid.T) {
	i := m.pick(t)
	ack(t, m.box, m.ids[i])
	m.texts, m.ids = slices.Delete(m.texts, i, i+1), slices.Delete(m.ids, i, i+1)
}

func (m *mailModel) CrashDuringAck(t *rapid.T) {
	_, err := m.box.Ack([]string{m.ids[m.pick(t)]}, func([]Message) error { return os.ErrClosed })
	require.ErrorIs(t, err, os.ErrClosed)
}

func (m *mailModel) CrashDuringWrite(t *rapid.T) {
	require.NoError(t, os.MkdirAll(m.box.path+".lock", 0o400))
	require.NoError(t, os.WriteFile(m.box.path+statefile.WriterLockSuffix, nil, 0o600))
	require.NoError(t, os.WriteFile(m.box.path+".tmp.00000000", []byte(array(bare("unsent"))), 0o600))
}

func (m *mailModel) TearAnAppend(t *rapid.T) {
	torn := bare("torn")
	torn = torn[:rapid.IntRange(1, len(torn)-1).Draw(t, "length")]
	save(t, m.box, contentOf(t, m.box.path)+torn)
}

func (m *mailModel) Check(t *rapid.T) {
	msgs := peek(t, m.box)
	require.True(t, slices.Equal(m.texts, textsOf(msgs)), "want %q, got %q", m.texts, textsOf(msgs))
	require.True(t, slices.Equal(m.ids, idsOf(msgs[:len(m.ids)])), "an ID changed")
	m.ids = idsOf(msgs)
}

func (m *mailModel) pick(t *rapid.T) int {
	if len(m.ids) == 0 {
		t.Skip("the inbox is empty")
	}
	return rapid.IntRange(0, len(m.ids)-1).Draw(t, "index")
}

func TestNoInterleavingLosesReordersOrRenamesAMessage(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		rt.Repeat(rapid.StateMachineActions(&mailModel{box: boxWith(t, "[]")}))
	})
}
