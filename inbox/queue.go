package inbox

import (
	"bytes"
	"fmt"

	"github.com/google/uuid"

	"ciurma/internal/statefile"
)

// queue is the content of an inbox file. Each message's source is the entry to
// write back, so a rewrite copies bytes and encodes only what is new.
type queue struct {
	messages     []Message
	damage       string // why the file is not a clean list of entries, or ""
	needsRewrite bool   // true if the file has entries that are marked read or lack a unique ID

	index   map[string]int    // position in messages, by ID
	derived map[uuid.UUID]int // how many IDs deriveID has tried, by hash of the message
}

func newQueue() *queue {
	return &queue{index: map[string]int{}, derived: map[uuid.UUID]int{}}
}

// addEntry adds an entry of the file, unless it is invalid or already read.
func (q *queue) addEntry(e *entry, source []byte) error {
	if err := e.validate(); err != nil {
		return err
	}
	if e.Read {
		q.needsRewrite = true
		return nil
	}
	m := e.message(source)
	if m.ID == "" || q.has(m.ID) {
		q.needsRewrite = true
		return q.add(m)
	}
	q.push(m)
	return nil
}

// add encodes m and puts it last. If m needs an ID, the ID goes into its entry,
// so that it does not change when an earlier, identical entry leaves the file.
func (q *queue) add(m Message) error {
	if m.ID == "" || q.has(m.ID) {
		m.ID = q.deriveID(m)
	}
	encoded, err := statefile.Marshal(m)
	if err != nil {
		return err
	}
	m.source = bytes.ReplaceAll(encoded, []byte("\n"), []byte("\n  "))
	q.push(m)
	return nil
}

func (q *queue) push(m Message) {
	q.index[m.ID] = len(q.messages)
	q.messages = append(q.messages, m)
}

func (q *queue) has(id string) bool {
	_, found := q.index[id]
	return found
}

// isWaiting reports whether q has a message with m's ID, sender and text.
func (q *queue) isWaiting(m Message) bool {
	i, found := q.index[m.ID]
	return found && q.messages[i].From == m.From && q.messages[i].Text == m.Text
}

// deriveID depends only on m and the entries before it, so it gives the same
// answer after another program has appended to the file or reformatted it.
func (q *queue) deriveID(m Message) string {
	content := uuid.NewSHA1(uuid.Nil, fmt.Appendf(nil, "%q", []string{m.ID, m.From, m.Timestamp, m.Summary, m.Text}))
	for {
		q.derived[content]++
		if id := uuid.NewSHA1(content, fmt.Append(nil, q.derived[content])).String(); !q.has(id) {
			return id
		}
	}
}

// remove takes out the messages that ids name, and returns them in their order.
// It leaves the index stale, so nothing may be added to q afterwards.
func (q *queue) remove(ids []string) (removed []Message) {
	wanted := make(map[string]bool, len(ids))
	for _, id := range ids {
		wanted[id] = true
	}
	var rest []Message
	for _, m := range q.messages {
		if wanted[m.ID] {
			removed = append(removed, m)
		} else {
			rest = append(rest, m)
		}
	}
	q.messages = rest
	return removed
}

// format lays out messages of a queue as an inbox file.
func format(messages []Message) []byte {
	if len(messages) == 0 {
		return []byte("[]")
	}
	parts := make([][]byte, 0, 2*len(messages)+1)
	separator, comma := []byte("[\n  "), []byte(",\n  ")
	for _, m := range messages {
		parts = append(parts, separator, m.source)
		separator = comma
	}
	return bytes.Join(append(parts, []byte("\n]")), nil)
}
