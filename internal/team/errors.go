package team

import (
	"errors"
	"fmt"

	"ciurma/inbox"
	"ciurma/internal/statefile"
	"ciurma/tasks"
)

// A Refusal is a rule, a hook or a limit saying no. Its text says what to do instead.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Refuse formats a Refusal.
func Refuse(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// Refused reports whether err is a refusal, and not a failure.
func Refused(err error) bool {
	var r Refusal
	return errors.As(err, &r) || errors.Is(err, tasks.ErrRefused) || errors.Is(err, tasks.ErrNotFound) ||
		errors.Is(err, inbox.ErrFull) || errors.Is(err, inbox.ErrTooLarge) || errors.Is(err, statefile.ErrTooLarge)
}

// A Mistake is a request that could never be right, such as a malformed name.
type Mistake string

func (m Mistake) Error() string { return string(m) }

// Mistaken formats a Mistake.
func Mistaken(format string, args ...any) error { return Mistake(fmt.Sprintf(format, args...)) }
