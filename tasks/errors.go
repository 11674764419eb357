package tasks

import (
	"errors"
	"fmt"
)

var (
	// ErrNotFound marks an ID that names no task.
	ErrNotFound = errors.New("not found")
	// ErrRefused marks a change that breaks a rule or a limit. The error's own
	// text says which.
	ErrRefused = errors.New("refused")
)

type refusalError string

func (e refusalError) Error() string { return string(e) }

func (refusalError) Is(target error) bool { return target == ErrRefused }

func refuse(format string, args ...any) error {
	return refusalError(fmt.Sprintf(format, args...))
}

func notFound(id string) error {
	if !validID(id) {
		return fmt.Errorf("task %q %w: an id is a number, such as 3", id, ErrNotFound)
	}
	return fmt.Errorf("task %s %w", id, ErrNotFound)
}
