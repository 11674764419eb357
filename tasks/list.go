package tasks

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"

	"ciurma/internal/statefile"
)

// List is one task folder. It is safe for concurrent use, and any number may
// share a folder.
type List struct {
	writer
	dir     string
	journal string
}

// writer lets List embed a statefile.Writer without exporting it.
type writer = statefile.Writer

// New returns the list in dir, which is created with the first task.
//
// The journal is a file, in an existing folder, that notes a change to several
// tasks while it is under way. Use the same one from run to run, and never for
// another list. Beside a team, use one of your own rather than the team's. If
// your program dies in such a change, the team finds the changed task right,
// and its peers' end of each dependency stale until your next change or Repair.
func New(dir, journal string) *List {
	return &List{dir: dir, journal: journal}
}

// Get returns one task. The error is ErrNotFound, or names the damaged file and the cause.
func (l *List) Get(id string) (Task, error) {
	pending, err := l.readJournal()
	if err != nil {
		return Task{}, err
	}
	t, err := l.read(id)
	if err != nil {
		return Task{}, err
	}
	pending.apply(&t)
	return t, nil
}

// Snapshot is the whole list, as All found it.
type Snapshot struct {
	// Tasks are in numeric order.
	Tasks []Task
	// Damaged has an error for each task file that could not be read.
	Damaged []error

	blocking map[string]bool // by ID: true if the task is unfinished or damaged
}

// All reads every task. A missing folder is an empty list.
func (l *List) All() (Snapshot, error) {
	pending, err := l.readJournal()
	if err != nil {
		return Snapshot{}, err
	}
	ids, err := l.ids()
	if err != nil {
		return Snapshot{}, fmt.Errorf("list tasks: %w", err)
	}
	slices.SortFunc(ids, compareIDs)

	s := Snapshot{Tasks: make([]Task, 0, len(ids)), blocking: make(map[string]bool, len(ids))}
	for _, id := range ids {
		t, err := l.read(id)
		s.blocking[id] = blocks(t, err)
		if err == nil {
			pending.apply(&t)
			s.Tasks = append(s.Tasks, t)
		} else if !errors.Is(err, ErrNotFound) {
			s.Damaged = append(s.Damaged, err)
		}
	}
	return s, nil
}

// Blockers returns the tasks that t still waits for: the unfinished and the damaged.
func (s Snapshot) Blockers(t Task) []string {
	return filter(t.BlockedBy, func(id string) bool { return s.blocking[id] })
}

// Blockers is Snapshot.Blockers, reading only the files that t names.
func (l *List) Blockers(t Task) []string {
	return filter(t.BlockedBy, l.blocksNow)
}

// manyDependents is how many make a task's file worth keeping in completedFiles.
const manyDependents = 50

// completedFiles holds, by path, the bytes of completed tasks with many dependents.
// Each dependent asks about the file, and parsing it costs as much as there are dependents.
var completedFiles sync.Map

// blocksNow reads a task's file, and reports whether the task holds up its dependents.
func (l *List) blocksNow(id string) bool {
	if known, ok := completedFiles.Load(l.path(id)); ok {
		if data, _ := statefile.ReadRaw(l.path(id), maxFileSize); bytes.Equal(data, known.([]byte)) {
			return false
		}
	}
	t, err := l.read(id)
	if t.Status == Completed && len(t.Blocks) >= manyDependents {
		if data, err := encode(t); err == nil {
			completedFiles.Store(l.path(id), data)
		}
	}
	return blocks(t, err)
}

// blocks reports whether a task, given the result of reading it, holds up its dependents.
func blocks(t Task, readErr error) bool {
	if readErr != nil {
		return !errors.Is(readErr, ErrNotFound)
	}
	return t.Status != Completed
}
