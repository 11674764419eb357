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

// intent is the journal's content: Task is about to be written or deleted, and
// Peers are at the other end of the dependencies that this changes.
//
// It does not say what the change is. The task's own file does, at the time of
// the repair. So one repair is right whether or not the change was made, and
// whatever another program has done since.
type intent struct {
	Task  string   `json:"task"`
	Peers []string `json:"peers"`
}

// relink is the work that an intent leaves to do. The zero value is none.
type relink struct {
	intent
	found     bool     // there is a journal
	deleted   bool     // Task does not exist
	blockedBy []string // else, what it waits for
}

// apply brings t in line with the changed task, and reports whether it was not.
func (r relink) apply(t *Task) bool {
	if !slices.Contains(r.Peers, t.ID) {
		return false
	}
	freed := r.deleted && setMember(&t.BlockedBy, r.Task, false)
	return setMember(&t.Blocks, r.Task, slices.Contains(r.blockedBy, t.ID)) || freed
}

// announce must come before a write or delete of task id that concerns peers.
func (l *List) announce(id string, peers []string) error {
	if len(peers) == 0 {
		return nil
	}
	return statefile.WriteJSON(l.journal, intent{Task: id, Peers: peers})
}

// unfinished reads the journal. If it or its task is damaged there is nothing
// to go by; that can leave a Blocks list stale, but never frees a blocked task.
func (l *List) unfinished() (relink, error) {
	data, err := statefile.Read(l.journal, maxJournalSize)
	if errors.Is(err, fs.ErrNotExist) {
		return relink{}, nil
	}
	if err != nil {
		return relink{}, fmt.Errorf("read the task journal: %w", err)
	}
	r := relink{found: true}
	if in, ok := parseIntent(data); ok {
		t, err := l.read(in.Task)
		if r.deleted = errors.Is(err, ErrNotFound); r.deleted || err == nil {
			r.intent, r.blockedBy = in, t.BlockedBy
		}
	}
	return r, nil
}

func parseIntent(data []byte) (in intent, ok bool) {
	err := json.Unmarshal(data, &in)
	return in, err == nil && validID(in.Task)
}

// Repair finishes a change that was cut short, if there is one. Every change
// starts with it, so it is needed only for the sake of other programs.
func (l *List) Repair() error {
	if r, err := l.unfinished(); err != nil || !r.found {
		return err
	}
	return l.change(func() error { return nil })
}

// repair is Repair for a caller that has the list locked.
func (l *List) repair() error {
	r, err := l.unfinished()
	if err != nil || !r.found {
		return err
	}
	for _, id := range r.Peers {
		err := l.withTask(id, func() error { return l.relinkPeer(id, r) })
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

// relinkPeer leaves a damaged peer as it is.
func (l *List) relinkPeer(id string, r relink) error {
	if peer, err := l.read(id); err == nil && r.apply(&peer) {
		data, err := encode(peer)
		if err != nil {
			return err
		}
		return statefile.Write(l.path(id), data)
	}
	return nil
}
