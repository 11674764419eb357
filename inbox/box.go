package inbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"ciurma/internal/statefile"
)

// Box is one inbox file. It is safe for concurrent use, and any number may
// share a file.
type Box struct {
	writer
	path       string
	damagedDir string
}

// writer lets Box embed a statefile.Writer without exporting it.
type writer = statefile.Writer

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

// New returns the inbox at path. A symbolic link there is replaced, and never
// written through. Copies of damaged files go in damagedDir, which is created
// when first needed.
func New(path, damagedDir string) *Box {
	return &Box{path: path, damagedDir: damagedDir}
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
	return b.change(statefile.Persist, func(q *queue) ([]byte, error) {
		for _, m := range msgs {
			if q.isWaiting(m) {
				continue
			}
			if err := q.add(withDefaults(m)); err != nil {
				return nil, fmt.Errorf("encode message: %w", err)
			}
		}
		data := format(q.messages)
		return data, checkRoom(len(q.messages), len(data))
	})
}

// Ack removes the messages that ids name, ignoring those that are not there.
// First it hands them to record, if that is not nil; an error from record keeps
// them all. After a crash between the two steps they are recorded again.
// The callback may Peek at this inbox but not change it.
func (b *Box) Ack(ids []string, record func([]Message) error) (Report, error) {
	return b.changeIfPresent(func(q *queue) ([]byte, error) {
		taken := q.remove(ids)
		if len(taken) == 0 {
			return nil, nil
		}
		if record != nil {
			if err := record(taken); err != nil {
				return nil, err
			}
		}
		return format(q.messages), nil
	})
}

// Repair replaces a damaged file with the whole entries in it, as Send and Ack
// also do. It drops entries marked read and writes derived IDs into theirs. A
// file that needs none of this is not written.
func (b *Box) Repair() (Report, error) {
	return b.changeIfPresent(func(q *queue) ([]byte, error) {
		if !q.needsRewrite {
			return nil, nil
		}
		return format(q.messages), nil
	})
}

// An editFunc changes a queue and returns the file's new content, or nil if
// there is nothing to write.
type editFunc func(*queue) ([]byte, error)

// A writeFunc stores that content. Only new mail has to survive a power cut: any
// other change that is undone by one merely repeats a message.
type writeFunc func(path string, data []byte) error

// change calls edit with the file locked, read and free of damage.
func (b *Box) change(write writeFunc, edit editFunc) (Report, error) {
	var report Report
	err := statefile.WriterLocked(b.writer, b.path, b.path+statefile.WriterLockSuffix, func() error {
		return statefile.DirLockedBy(b.writer, b.path, func() error { return b.rewrite(write, edit, &report) })
	})
	return report, err
}

func (b *Box) changeIfPresent(edit editFunc) (Report, error) {
	if _, err := os.Stat(b.path); errors.Is(err, fs.ErrNotExist) {
		return Report{}, nil
	}
	return b.change(statefile.Write, edit)
}

// rewrite is the part of change that runs under the locks.
func (b *Box) rewrite(write writeFunc, edit editFunc, report *Report) error {
	q, raw, err := b.load()
	if err != nil {
		return err
	}
	*report = Report{Waiting: len(q.messages), Damage: q.damage}
	if q.damage != "" {
		if err := b.replaceDamaged(q, raw, report); err != nil {
			return err
		}
	}
	data, err := edit(q)
	if err != nil || data == nil {
		return err
	}
	return b.store(write, data, len(q.messages), report)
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

func (b *Box) store(write writeFunc, data []byte, waiting int, report *Report) error {
	if err := write(b.path, data); err != nil {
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
