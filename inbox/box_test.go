package inbox

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMessagesWaitInOrderUntilAcknowledged(t *testing.T) {
	box := boxIn(t.TempDir())
	a, b, c := NewMessage("alice", "a"), NewMessage("carol", "b"), NewMessage("alice", "c")
	assert.Equal(t, Report{Waiting: 1}, send(t, box, a))
	assert.Equal(t, Report{Waiting: 3}, send(t, box, b, c))
	assert.Equal(t, []string{a.ID, b.ID, c.ID}, idsOf(peek(t, box)))

	assert.Equal(t, Report{Waiting: 2}, ack(t, box, b.ID))
	assert.Equal(t, []string{"a", "c"}, textsOf(peek(t, box)))
	ack(t, box, c.ID, a.ID)
	assert.Equal(t, "[]", contentOf(t, box.path))
}

func TestAMissingFolderIsAnEmptyInboxThatTakesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "gone")
	box := boxIn(dir)
	assert.Empty(t, peek(t, box))
	assert.Zero(t, ack(t, box, "id"))
	_, err := box.Repair()
	require.NoError(t, err)
	_, err = box.Send(NewMessage("alice", "hello"))
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.NoDirExists(t, dir)
}

func TestAckRecordsBeforeItRemoves(t *testing.T) {
	box := boxWith(t, array(bare("a"), bare("b")))
	first := peek(t, box)[0]

	_, err := box.Ack([]string{first.ID, "unknown"}, func(going []Message) error {
		assert.Equal(t, []Message{first}, going)
		return assert.AnError
	})
	require.ErrorIs(t, err, assert.AnError)
	assert.Len(t, peek(t, box), 2)
}

func TestAckOfUnknownIDsWritesNothing(t *testing.T) {
	saved := array(bare("a"))
	box := boxWith(t, saved)
	report, err := box.Ack([]string{"unknown"}, func([]Message) error { return assert.AnError })
	require.NoError(t, err)
	assert.Equal(t, Report{Waiting: 1}, report)
	assert.Equal(t, saved, contentOf(t, box.path))
}

func TestSendCanBeRetried(t *testing.T) {
	box, m := boxIn(t.TempDir()), NewMessage("alice", "once")
	send(t, box, m)
	send(t, box, m)
	m.Text = "another under the same ID"
	send(t, box, m)
	assert.Equal(t, []string{"once", m.Text}, textsOf(peek(t, box)))
}

func TestSendFillsInIDAndTimestamp(t *testing.T) {
	box := boxIn(t.TempDir())
	send(t, box, Message{From: "alice"})
	got := peek(t, box)[0]
	assert.NotEmpty(t, got.Timestamp)
	assert.Contains(t, contentOf(t, box.path), `"msg_id": "`+got.ID+`"`)
}

func TestTwinsKeepTheirOwnIDs(t *testing.T) {
	for name, twin := range map[string]string{
		"no msg_id":       bare("twin"),
		"the same msg_id": `{"from":"s","text":"twin","timestamp":"t","msg_id":"same"}`,
	} {
		t.Run(name, func(t *testing.T) {
			box := boxWith(t, array(twin, twin, twin))
			ids := idsOf(peek(t, box))
			require.Len(t, ids, 3)
			for len(ids) > 0 {
				ack(t, box, ids[0])
				ids = ids[1:]
				require.ElementsMatch(t, ids, idsOf(peek(t, box)))
			}
		})
	}
}

func TestADerivedIDSurvivesReformatting(t *testing.T) {
	reordered := `[ {"timestamp": "now", "text": "\u0061", "from": "script", "read": false} ]`
	assert.Equal(t, idsOf(peek(t, boxWith(t, array(bare("a"))))), idsOf(peek(t, boxWith(t, reordered))))
}

func TestRepairDropsReadEntriesAndThenRests(t *testing.T) {
	box := boxWith(t, array(`{"from":"s","text":"old","timestamp":"t","read":true}`, bare("new")))
	report, err := box.Repair()
	require.NoError(t, err)
	assert.Equal(t, Report{Waiting: 1}, report)
	assert.NotContains(t, contentOf(t, box.path), `"old"`)

	padded := contentOf(t, box.path) + "\n"
	save(t, box, padded)
	_, err = box.Repair()
	require.NoError(t, err)
	assert.Equal(t, padded, contentOf(t, box.path))
}

func TestEveryChangeKeepsTheBadBytesAndRepairs(t *testing.T) {
	damaged := "\uFEFF[" + bare("whole") + `,{"from":"` + "\xFF"
	for name, change := range map[string]func(*Box) (Report, error){
		"Send":   func(b *Box) (Report, error) { return b.Send(NewMessage("alice", "new")) },
		"Ack":    func(b *Box) (Report, error) { return b.Ack([]string{"unknown"}, nil) },
		"Repair": (*Box).Repair,
	} {
		t.Run(name, func(t *testing.T) {
			box := boxWith(t, damaged)
			before, peeked, err := box.Peek()
			require.NoError(t, err)
			require.NotEmpty(t, peeked.Damage)
			require.NoDirExists(t, box.damagedDir)

			report, err := change(box)
			require.NoError(t, err)
			assert.Equal(t, peeked.Damage, report.Damage)
			assert.Equal(t, damaged, contentOf(t, report.Kept))

			after, peeked, err := box.Peek()
			require.NoError(t, err)
			assert.Empty(t, peeked.Damage)
			assert.Equal(t, before[0], after[0])
		})
	}
}

func TestKeptBytesAreNeverOverwritten(t *testing.T) {
	box := boxWith(t, "first junk")
	first := ack(t, box).Kept
	save(t, box, "second junk")
	assert.Equal(t, "second junk", contentOf(t, ack(t, box).Kept))
	assert.Equal(t, "first junk", contentOf(t, first))
}

func TestDamageThatCannotBeKeptIsNotReplaced(t *testing.T) {
	box := boxWith(t, "junk")
	require.NoError(t, os.WriteFile(box.damagedDir, nil, 0o600))
	_, err := box.Send(NewMessage("alice", "hello"))
	require.ErrorContains(t, err, "keep a copy of the damaged inbox")
	assert.Equal(t, "junk", contentOf(t, box.path))
}

func TestSendWaitsForAnOutsideWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		box := boxWith(t, "[")
		require.NoError(t, os.Mkdir(box.path+".lock", 0o755))
		sent := make(chan Report)
		go func() { sent <- send(t, box, NewMessage("alice", "ours")) }()

		synctest.Wait()
		save(t, box, array(bare("theirs")))
		require.NoError(t, os.Remove(box.path+".lock"))
		assert.Equal(t, Report{Waiting: 2}, <-sent)
		assert.Equal(t, []string{"theirs", "ours"}, textsOf(peek(t, box)))
	})
}

func TestARefusedSendSendsNothing(t *testing.T) {
	small, largest := Message{From: "alice"}, Message{From: "alice", Text: strings.Repeat("x", MaxText)}
	box := boxWith(t, "[]")
	for _, tt := range []struct {
		msgs  []Message
		want  error
		limit string
	}{
		{[]Message{small, {Text: largest.Text + "x"}}, ErrTooLarge, "256 KiB"},
		{slices.Repeat([]Message{small}, maxMessages+1), ErrFull, "5,000"},
	} {
		_, err := box.Send(tt.msgs...)
		require.ErrorIs(t, err, tt.want)
		assert.ErrorContains(t, err, tt.limit)
	}
	_, err := box.Send(small, Message{Meta: json.RawMessage("{")})
	require.ErrorContains(t, err, "encode message")

	assert.Equal(t, "[]", contentOf(t, box.path))
	assert.Equal(t, 1, send(t, box, largest).Waiting)
}

func TestLimitsAreInclusive(t *testing.T) {
	require.NoError(t, checkRoom(maxMessages, maxBytes))
	err := checkRoom(1, maxBytes+1)
	require.ErrorIs(t, err, ErrFull)
	assert.ErrorContains(t, err, "16 MiB")
}

func TestAnOverfilledInboxCanBeDrained(t *testing.T) {
	box := boxWith(t, array(slices.Repeat([]string{bare("twin")}, maxMessages+1)...))
	assert.Zero(t, ack(t, box, idsOf(peek(t, box))...).Waiting)
}

func TestAHugeFileIsRefusedUnread(t *testing.T) {
	box := boxWith(t, "")
	require.NoError(t, os.Truncate(box.path, 1<<36))
	_, err := box.Send(NewMessage("alice", "hello"))
	require.ErrorIs(t, err, ErrFull)
	assert.ErrorContains(t, err, box.path)
}

func BenchmarkSendAndAck(b *testing.B) {
	for name, depth := range map[string]int{"empty": 0, "100 waiting": 100, "full": maxMessages - 1} {
		b.Run(name, func(b *testing.B) {
			box := boxIn(b.TempDir())
			send(b, box, slices.Repeat([]Message{{From: "alice", Text: "waiting"}}, depth)...)
			for b.Loop() {
				m := NewMessage("alice", "hello")
				send(b, box, m)
				ack(b, box, m.ID)
			}
		})
	}
}
