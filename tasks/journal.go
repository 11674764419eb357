package tasks

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"ciurma/internal/statefile"
)

const maxJournalSize = 1 << 20

// journalEntry is the journal's content: Task is about to be written or deleted, and
// Peers are at the other end of the dependencies that this changes.
//
// It does not say what the change is. The task's own file does, at the time of
// the repair. So one repair is right whether or not the change was made, and
// whatever another program has done since.
type journalEntry struct {
	Task  string   `json:"task"`
	Peers []string `json:"peers"`
}

// pendingRepair is the work that a journal entry leaves to do. The zero value is none.
type pendingRepair struct {
	journalEntry
	found     bool     // true if the journal file exists
	deleted   bool     // true if the changed task has no file
	blockedBy []string // the changed task's BlockedBy, as its file has it now
}

// apply updates t's end of its dependency with the changed task, and reports
// whether that changed t.
func (r pendingRepair) apply(t *Task) bool {
	if !slices.Contains(r.Peers, t.ID) {
		return false
	}
	freed := r.deleted && setMember(&t.BlockedBy, r.Task, false)
	return setMember(&t.Blocks, r.Task, slices.Contains(r.blockedBy, t.ID)) || freed
}

// writeJournal notes that task id is about to be written or deleted, and that
// peers will need updating.
func (l *List) writeJournal(id string, peers []string) error {
	if len(peers) == 0 {
		return nil
	}
	return statefile.WriteJSON(l.journal, journalEntry{Task: id, Peers: peers})
}

// readJournal returns what is left to do of the last change. If the journal or
// its task is damaged that is nothing, which can leave a Blocks list stale but
// never frees a blocked task.
func (l *List) readJournal() (pendingRepair, error) {
	data, err := statefile.Read(l.journal, maxJournalSize)
	if errors.Is(err, fs.ErrNotExist) {
		return pendingRepair{}, nil
	}
	if err != nil {
		return pendingRepair{}, fmt.Errorf("read the task journal: %w", err)
	}
	r := pendingRepair{found: true}
	if entry, ok := parseJournalEntry(data); ok {
		t, err := l.read(entry.Task)
		r.deleted = errors.Is(err, ErrNotFound)
		if r.deleted || err == nil {
			r.journalEntry, r.blockedBy = entry, t.BlockedBy
		}
	}
	return r, nil
}

func parseJournalEntry(data []byte) (entry journalEntry, ok bool) {
	err := json.Unmarshal(data, &entry)
	return entry, err == nil && validID(entry.Task)
}

// Repair finishes a change that was cut short, if there is one. Every change
// starts with it, so it is needed only for the sake of other programs.
func (l *List) Repair() error {
	if r, err := l.readJournal(); err != nil || !r.found {
		return err
	}
	return l.change(func() error { return nil })
}

// repair is Repair for a caller that has the list locked.
func (l *List) repair() error {
	r, err := l.readJournal()
	if err != nil || !r.found {
		return err
	}
	for _, id := range r.Peers {
		err := l.withTask(id, func() error { return l.repairPeer(id, r) })
		if err != nil && !errors.Is(err, ErrNotFound) && !errors.Is(err, ErrRefused) {
			return fmt.Errorf("finish the change to task %s: %w", r.Task, err)
		}
	}
	// Should a power cut bring the journal back, repairing again does no harm.
	if err := os.Remove(l.journal); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// repairPeer applies r to the file of task id, unless that is damaged.
func (l *List) repairPeer(id string, r pendingRepair) error {
	peer, err := l.read(id)
	if err != nil {
		return nil
	}
	if changed := r.apply(&peer); !changed {
		return nil
	}
	data, err := encode(peer)
	if err != nil {
		return err
	}
	return statefile.Write(l.path(id), data)
}
