package inbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"time"

	"github.com/google/uuid"

	"ciurma/internal/statefile"
)

// Message is one undelivered message. Its JSON form is an inbox entry, and
// keeps the keys that this package does not know.
type Message struct {
	// ID is unique among the messages waiting in one Box. An entry that came
	// with none, or with that of an earlier entry, gets one made from its content.
	ID        string
	From      string
	Text      string
	Summary   string
	Timestamp string
	Color     string
	// Meta is any JSON value, kept under the key "ciurma".
	Meta json.RawMessage

	// source is the entry that the message was decoded from, if any. The unknown
	// keys are dug out of it only on demand, which keeps reading a deep inbox cheap.
	source []byte
}

// NewMessage returns a message with a new ID and the present time.
func NewMessage(from, text string) Message {
	return Message{
		ID:        uuid.NewString(),
		From:      from,
		Text:      text,
		Timestamp: time.Now().UTC().Format("2006-01-02T15:04:05.000Z"),
	}
}

// entry is a message as Claude Code spells it, with the keys in its order.
// The pointers are the keys it requires.
type entry struct {
	From      *string         `json:"from"`
	Text      *string         `json:"text"`
	Summary   string          `json:"summary,omitempty"`
	Timestamp *string         `json:"timestamp"`
	Color     string          `json:"color,omitempty"`
	Version   json.RawMessage `json:"msgV"`
	ID        string          `json:"msg_id,omitempty"`
	Type      json.RawMessage `json:"type"`
	Read      bool            `json:"read"`
	Meta      json.RawMessage `json:"ciurma,omitempty"`
}

// MarshalJSON encodes m as an unread inbox entry.
func (m Message) MarshalJSON() ([]byte, error) {
	e := entry{Version: json.RawMessage(`1`), Type: json.RawMessage(`"message"`)}
	var extra statefile.Extra
	if m.source != nil {
		var err error
		if extra, err = statefile.Decode(m.source, &e); err != nil {
			return nil, err
		}
	}
	e.From, e.Text, e.Timestamp = &m.From, &m.Text, &m.Timestamp
	e.ID, e.Summary, e.Color, e.Meta, e.Read = m.ID, m.Summary, m.Color, m.Meta, false
	return statefile.Encode(&e, extra)
}

// UnmarshalJSON decodes an inbox entry, which needs "from", "text" and "timestamp".
func (m *Message) UnmarshalJSON(data []byte) error {
	var e entry
	if err := json.Unmarshal(data, &e); err != nil {
		return err
	}
	if err := e.validate(); err != nil {
		return err
	}
	*m = e.message(bytes.Clone(data))
	return nil
}

func (e *entry) validate() error {
	switch {
	case e.From == nil:
		return errors.New(`"from" is missing`)
	case e.Text == nil:
		return errors.New(`"text" is missing`)
	case e.Timestamp == nil:
		return errors.New(`"timestamp" is missing`)
	}
	return nil
}

// message converts a valid entry that was decoded from source.
func (e *entry) message(source []byte) Message {
	return Message{
		ID: e.ID, From: *e.From, Text: *e.Text, Summary: e.Summary,
		Timestamp: *e.Timestamp, Color: e.Color, Meta: e.Meta, source: source,
	}
}
