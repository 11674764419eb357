package team

import (
	"errors"
	"fmt"

	"ciurma/inbox"
	"ciurma/internal/statefile"
	"ciurma/tasks"
)

// A RefusedError is a rule, a hook or a limit saying no. Its text says what to do instead.
type RefusedError string

func (r RefusedError) Error() string { return string(r) }

// Refusef formats a RefusedError.
func Refusef(format string, args ...any) error { return RefusedError(fmt.Sprintf(format, args...)) }

// IsRefused reports whether err is a refusal, and not a failure.
func IsRefused(err error) bool {
	var r RefusedError
	return errors.As(err, &r) || errors.Is(err, tasks.ErrRefused) || errors.Is(err, tasks.ErrNotFound) ||
		errors.Is(err, inbox.ErrFull) || errors.Is(err, inbox.ErrTooLarge) || errors.Is(err, statefile.ErrTooLarge)
}

// A UsageError is a request that could never be right, such as a malformed name.
type UsageError string

func (m UsageError) Error() string { return string(m) }

// Usagef formats a UsageError.
func Usagef(format string, args ...any) error { return UsageError(fmt.Sprintf(format, args...)) }
