package tasks

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"ciurma/internal/statefile"
)

const maxFileSize = 1 << 20

// path returns the file of a task, whose ID must be valid.
func (l *List) path(id string) string {
	return filepath.Join(l.dir, id+".json")
}

// read returns a task as its file has it. Any error but ErrNotFound means that
// the task exists and is damaged.
func (l *List) read(id string) (Task, error) {
	if !validID(id) {
		return Task{}, notFound(id)
	}
	var t Task
	err := statefile.ReadJSON(l.path(id), maxFileSize, &t)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Task{}, notFound(id)
	case err != nil:
		return Task{}, err
	case t.ID != id:
		return Task{}, fmt.Errorf(`%s: "id" is %q and should be %q`, l.path(id), t.ID, id)
	}
	if err := t.Status.validate(); err != nil {
		return Task{}, fmt.Errorf("%s: %w", l.path(id), err)
	}
	return t, nil
}

// encode returns the content of t's file, unless that would be too large to read back.
func encode(t Task) ([]byte, error) {
	data, err := statefile.Marshal(t)
	if err != nil {
		return nil, fmt.Errorf("encode task %s: %w", t.ID, err)
	}
	if len(data) > maxFileSize {
		return nil, refuse("task %s would be too large: the limit is %d MiB; put the details in a file and give its path", t.ID, maxFileSize>>20)
	}
	return data, nil
}

func (l *List) exists(id string) bool {
	if !validID(id) {
		return false
	}
	_, err := os.Lstat(l.path(id))
	return !errors.Is(err, fs.ErrNotExist)
}
