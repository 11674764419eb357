package team

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"os"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/jsonl"
	"ciurma/internal/outputlog"
	"ciurma/internal/statefile"
)

// An EventKind says what an event is about.
type EventKind string

// The kinds of event.
const (
	EventMessage     EventKind = "message"     // a message was delivered
	EventUndelivered EventKind = "undelivered" // one left its inbox unread; Reason says why
	EventOvertaken   EventKind = "overtaken"   // a notice stopped being true before it was read
	EventTask        EventKind = "task"
	EventMember      EventKind = "member"
	EventTeam        EventKind = "team"
	EventHook        EventKind = "hook" // a hook refused something
	EventProblem     EventKind = "problem"
	EventOutput      EventKind = "output" // a member's terminal; never stored

	// These come from an agent's own record, and are never stored either.
	EventPrompt EventKind = "prompt"
	EventAnswer EventKind = "answer"
	EventCall   EventKind = "call" // Reason says why it failed, if it did
)

// IsMail reports whether an event of this kind tells the fate of a message, and has its text.
func (k EventKind) IsMail() bool {
	return k == EventMessage || k == EventUndelivered || k == EventOvertaken
}

// An Event is one line of a team's history.
type Event struct {
	Time   time.Time `json:"time"`
	Kind   EventKind `json:"kind"`
	From   string    `json:"from,omitempty"` // the sender, or whom the event concerns
	To     string    `json:"to,omitempty"`
	ID     string    `json:"id,omitempty"` // the message's or the task's
	Text   string    `json:"text"`
	Reason string    `json:"reason,omitempty"`
}

// Concerns reports whether the event belongs in a member's log, or with no
// name in the team's. That has no room for notices that came to nothing.
func (e Event) Concerns(name string) bool {
	return name == "" && e.Kind != EventOvertaken || name != "" && (e.From == name || e.To == name)
}

func (t Team) historyFile() string { return t.privatePath("history.jsonl") }

// Log adds an event to the history. It is a remark on a change that has been
// made already, so a failure to write it is not the caller's failure.
func (t Team) Log(kind EventKind, who, format string, args ...any) {
	t.logEvent(Event{Kind: kind, From: who, Text: fmt.Sprintf(format, args...)})
	t.Changed()
}

// TryLog is Log for a caller that tries again after a failure.
func (t Team) TryLog(kind EventKind, who, text string) error {
	err := t.appendHistory(false, Event{Kind: kind, From: who, Text: text})
	if err == nil {
		t.Changed()
	}
	return err
}

func (t Team) logEvent(e Event) { diag.Ignore("add to the history", t.appendHistory(false, e)) }

// appendHistory adds events in one write. It costs the same however long the history is.
// If ordered, no later write outlasts them in a power cut.
func (t Team) appendHistory(ordered bool, events ...Event) error {
	f, err := os.OpenFile(t.historyFile(), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	var lines bytes.Buffer
	if torn(f) {
		lines.WriteByte('\n')
	}
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, e := range events {
		e.Time = time.Now()
		if err := encoder.Encode(e); err != nil {
			return err
		}
	}
	if _, err := f.Write(lines.Bytes()); err != nil || !ordered {
		return err
	}
	return statefile.Barrier(f)
}

// torn reports whether a crash or a full disk left the last line unfinished.
func torn(f *os.File) bool {
	info, err := f.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	var last [1]byte
	_, err = f.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}

// A History reads a team's events in order, and remembers how far it got.
type History struct{ lines jsonl.Reader }

// History returns a reader at the first event.
func (t Team) History() *History { return &History{jsonl.Reader{Path: t.historyFile()}} }

// RecentHistory returns a reader at about the last size bytes of events.
func (t Team) RecentHistory(size int64) *History {
	h := t.History()
	if info, err := os.Stat(h.lines.Path); err == nil {
		h.lines.Offset = max(0, info.Size()-size)
	}
	return h
}

// Events calls each for the events that concern a member, or with no name for all
// of them. For a member, its latest terminal output comes last. A message repeated after a crash shows once.
func (t Team) Events(h *History, name string, each func(Event)) error {
	delivered, found := newDeliveries(), false
	err := h.Read(func(e Event) {
		if e.Concerns(name) && !delivered.repeats(e) {
			found = true
			each(e)
		}
	})
	if err != nil || name == "" {
		return err
	}
	if _, err := t.Member(name); err != nil {
		if found { // it has been one
			return nil
		}
		return err
	}
	if output := outputlog.Read(t.OutputFile(name)); output != "" {
		each(Event{Time: time.Now(), Kind: EventOutput, From: name, Text: output})
	}
	return nil
}

// deliveriesKept is the least number of messages across which a repeat is noticed.
// A repeat follows its first delivery as soon as the inbox has a reader again.
const deliveriesKept = 50_000

// deliveries remembers the latest messages by their hashes, in bounded memory.
type deliveries struct {
	seed         maphash.Seed
	newer, older map[uint64]bool
}

func newDeliveries() *deliveries {
	return &deliveries{seed: maphash.MakeSeed(), newer: map[uint64]bool{}}
}

// repeats notes an event, and reports whether it is about a message whose fate
// was recorded before. The record is written before the message leaves its inbox,
// so a crash or a full disk can repeat it.
func (d *deliveries) repeats(e Event) bool {
	if e.ID == "" || !e.Kind.IsMail() {
		return false
	}
	key := maphash.Comparable(d.seed, [5]string{string(e.Kind), e.ID, e.From, e.To, e.Text})
	if d.newer[key] || d.older[key] {
		return true
	}
	if len(d.newer) == deliveriesKept {
		d.older, d.newer = d.newer, map[uint64]bool{}
	}
	d.newer[key] = true
	return false
}

// Follow calls each for the history's events as they come, until ctx is done.
func (t Team) Follow(ctx context.Context, h *History, each func(Event)) error {
	rung := t.Watch(ctx)
	for {
		if err := h.Read(each); err != nil {
			return err
		}
		if err := await(ctx, rung); err != nil {
			return err
		}
	}
}

// Read calls each for every event added since the last call. It passes over
// a line that is not whole.
func (h *History) Read(each func(Event)) error {
	return h.lines.Read(func(line []byte) {
		var e Event
		if json.Unmarshal(line, &e) == nil && e.Kind != "" {
			each(e)
		}
	})
}
