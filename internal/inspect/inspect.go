// Package inspect is how 'ciurma doctor --live' sees a terminal for itself, so
// as not to take a pane backend's word for what it has done.
package inspect

import "context"

// A Terminal answers from what the terminal says now, and remembers nothing.
type Terminal interface {
	// Version names the program that the terminal is asked through.
	Version(ctx context.Context) (string, error)

	// Focused returns the ID of the pane that has the keyboard, or "" if the terminal names none.
	Focused(ctx context.Context) (string, error)

	// Look describes a pane.
	Look(ctx context.Context, id string) (Pane, error)

	// Maximize has one pane fill the lead's window, until undo is called or a pane
	// is opened. Where only the user can do that, the error is a ByHand.
	Maximize(ctx context.Context) (undo func(), err error)
}

// A Pane is what a terminal says of one. Of a hidden one it may say no more.
type Pane struct {
	Hidden bool
	Label  string // what the user sees on it
	Title  string // includes the one that its program set
	TTY    string
}

// ByHand says what the user has to do.
type ByHand string

func (b ByHand) Error() string { return string(b) }
