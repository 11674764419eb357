package inbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"ciurma/internal/statefile"
)

// Box is one inbox file. It holds no state, so any number may share a file.
type Box struct {
	path     string
	asideDir string
}

// Report says how a call left the inbox. It is worth reading after an error
// too, since a repair may have come first.
type Report struct {
	// Waiting counts the undelivered messages.
	Waiting int
	// Damage is a one-line cause if invalid entries or garbage were found.
	Damage string
	// Kept is the copy of the damaged file. Peek makes none.
	Kept string
}

// New returns the inbox at path. Copies of damaged files go in asideDir, which
// is created when first needed.
func New(path, asideDir string) *Box {
	return &Box{path: path, asideDir: asideDir}
}

// Peek returns the waiting messages, oldest first, and changes nothing. A
// missing file is an empty inbox, and a damaged one gives what can be salvaged.
// The damage it reports may be another program's unfinished write; Repair,
// which waits for that program's lock, has the last word.
func (b *Box) Peek() ([]Message, Report, error) {
	q, _, err := b.load()
	if err != nil {
		return nil, Report{}, err
	}
	return q.messages, Report{Waiting: len(q.messages), Damage: q.damage}, nil
}

// Send appends all of msgs or, on an error, none. It fills in an empty ID or
// Timestamp. A message that is already waiting, with the same ID, sender and
// text, is not added again, so a send can be retried. Send creates the file but
// not its folder.
func (b *Box) Send(msgs ...Message) (Report, error) {
	if err := checkTexts(msgs); err != nil {
		return Report{}, err
	}
	return b.change(func(q *queue, report *Report) error {
		for _, m := range msgs {
			if q.holds(m) {
				continue
			}
			if err := q.add(withDefaults(m)); err != nil {
				return fmt.Errorf("encode message: %w", err)
			}
		}
		data := format(q.messages)
		if err := checkRoom(len(q.messages), len(data)); err != nil {
			return err
		}
		return b.store(data, len(q.messages), report)
	})
}

// Ack removes the messages that ids name, ignoring those that are not there.
// First it hands them to record, if that is not nil; an error from record keeps
// them all. After a crash between the two steps they are recorded again.
func (b *Box) Ack(ids []string, record func([]Message) error) (Report, error) {
	return b.changeIfPresent(func(q *queue, report *Report) error {
		taken, rest := q.split(ids)
		if len(taken) == 0 {
			return nil
		}
		if record != nil {
			if err := record(taken); err != nil {
				return err
			}
		}
		return b.store(format(rest), len(rest), report)
	})
}

// Repair replaces a damaged file with the whole entries in it, as Send and Ack
// also do. It drops entries marked read and writes derived IDs into theirs. A
// file that needs none of this is not written.
func (b *Box) Repair() (Report, error) {
	return b.changeIfPresent(func(q *queue, report *Report) error {
		if !q.untidy {
			return nil
		}
		return b.store(format(q.messages), len(q.messages), report)
	})
}

// change calls edit with the file locked, read and free of damage.
func (b *Box) change(edit func(*queue, *Report) error) (Report, error) {
	var report Report
	err := statefile.DirLocked(b.path, func() error {
		q, raw, err := b.load()
		if err != nil {
			return err
		}
		report = Report{Waiting: len(q.messages), Damage: q.damage}
		if q.damage != "" {
			if err := b.mend(q, raw, &report); err != nil {
				return err
			}
		}
		return edit(q, &report)
	})
	return report, err
}

func (b *Box) changeIfPresent(edit func(*queue, *Report) error) (Report, error) {
	if _, err := os.Stat(b.path); errors.Is(err, fs.ErrNotExist) {
		return Report{}, nil
	}
	return b.change(edit)
}

func (b *Box) load() (q *queue, raw []byte, err error) {
	raw, err = statefile.ReadRaw(b.path, readLimit)
	switch {
	case errors.Is(err, statefile.ErrTooLarge):
		return nil, nil, fmt.Errorf("%w: %s is far past the limit of %d MiB; move that file away", ErrFull, b.path, maxBytes>>20)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, nil, err
	}
	return parse(statefile.Text(raw)), raw, nil
}

func (b *Box) store(data []byte, waiting int, report *Report) error {
	if err := statefile.Write(b.path, data); err != nil {
		return err
	}
	report.Waiting = waiting
	return nil
}

func withDefaults(m Message) Message {
	fresh := NewMessage(m.From, m.Text)
	m.ID = cmp.Or(m.ID, fresh.ID)
	m.Timestamp = cmp.Or(m.Timestamp, fresh.Timestamp)
	return m
}
