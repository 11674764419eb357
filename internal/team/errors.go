package team

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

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

// IsWriteFailure reports whether err is a file or a lock that could not be had
// just now, as on a full disk, so that the same change may succeed later.
func IsWriteFailure(err error) bool {
	_, onFile := errors.AsType[*fs.PathError](err)
	_, onRename := errors.AsType[*os.LinkError](err)
	return (onFile || onRename) && !errors.Is(err, fs.ErrNotExist) && !IsRefused(err)
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// A UsageError is a request that could never be right, such as a malformed name.
type UsageError string

func (m UsageError) Error() string { return string(m) }

// Usagef formats a UsageError.
func Usagef(format string, args ...any) error { return UsageError(fmt.Sprintf(format, args...)) }
