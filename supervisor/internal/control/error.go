package control

import (
	"context"
	"errors"

	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// An Error is an error on its way to another process, with what decides the exit code.
type Error struct {
	Text     string `json:"text"`
	Refused  bool   `json:"refused,omitempty"`
	Usage    bool   `json:"mistake,omitempty"`
	TimedOut bool   `json:"timedOut,omitempty"`
}

// ErrorOf makes err ready to send. A nil error stays nil.
func ErrorOf(err error) *Error {
	if err == nil {
		return nil
	}
	_, usage := errors.AsType[team.UsageError](err)
	return &Error{Text: plain.Error(err), Refused: team.IsRefused(err), Usage: usage, TimedOut: errors.Is(err, context.DeadlineExceeded)}
}

// Err undoes ErrorOf.
func (e *Error) Err() error {
	switch {
	case e == nil:
		return nil
	case e.Refused:
		return team.RefusedError(e.Text)
	case e.Usage:
		return team.UsageError(e.Text)
	}
	return e
}

func (e *Error) Error() string { return e.Text }

// Is makes a timeout in the other process one in this.
func (e *Error) Is(target error) bool { return e.TimedOut && target == context.DeadlineExceeded }
