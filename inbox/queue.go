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
	messages []Message
	damage   string // why the file is not a clean list of entries, or ""
	untidy   bool   // it has entries that are already read, or lack an ID of their own

	places map[string]int    // index in messages, by ID
	twins  map[uuid.UUID]int // how many IDs were derived from a given content
}

func newQueue() *queue {
	return &queue{places: map[string]int{}, twins: map[uuid.UUID]int{}}
}

// take adds an entry of the file, unless it is invalid or already read.
func (q *queue) take(e *entry, source []byte) error {
	if err := e.validate(); err != nil {
		return err
	}
	if e.Read {
		q.untidy = true
		return nil
	}
	m := e.message(source)
	if m.ID == "" || q.has(m.ID) {
		q.untidy = true
		return q.add(m)
	}
	q.push(m)
	return nil
}

// add encodes m and puts it last. If m needs an ID, the ID goes into its entry,
// so that it does not change when an earlier twin leaves the file.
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
	q.places[m.ID] = len(q.messages)
	q.messages = append(q.messages, m)
}

func (q *queue) has(id string) bool {
	_, found := q.places[id]
	return found
}

// holds reports whether this very message is already waiting.
func (q *queue) holds(m Message) bool {
	i, found := q.places[m.ID]
	return found && q.messages[i].From == m.From && q.messages[i].Text == m.Text
}

// deriveID depends only on m and the entries before it, so it gives the same
// answer after another program has appended to the file or reformatted it.
func (q *queue) deriveID(m Message) string {
	content := uuid.NewSHA1(uuid.Nil, fmt.Appendf(nil, "%q", []string{m.ID, m.From, m.Timestamp, m.Summary, m.Text}))
	for {
		q.twins[content]++
		if id := uuid.NewSHA1(content, fmt.Append(nil, q.twins[content])).String(); !q.has(id) {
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
