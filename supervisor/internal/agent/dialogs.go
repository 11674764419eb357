package agent

import (
	"context"
	"slices"
)

// Dialogs are those that are open in an agent's pane and in the team's queue at
// once, oldest first. D is the driver's own description of one. The session's lock guards the set.
type Dialogs[D any] struct{ open []openDialog[D] }

type openDialog[D any] struct {
	dialog   D
	withdraw context.CancelFunc
}

// Open adds a dialog, and returns the context for Host.Ask. It ends when the dialog is closed.
func (s *Dialogs[D]) Open(ctx context.Context, dialog D) context.Context {
	ctx, withdraw := context.WithCancel(ctx)
	s.open = append(s.open, openDialog[D]{dialog, withdraw})
	return ctx
}

// Close removes the dialogs that match, which takes them out of the team's queue.
func (s *Dialogs[D]) Close(match func(D) bool) {
	s.open = slices.DeleteFunc(s.open, func(o openDialog[D]) bool {
		if !match(o.dialog) {
			return false
		}
		o.withdraw()
		return true
	})
}

// CloseAll is Close for every dialog, as at the end of a turn.
func (s *Dialogs[D]) CloseAll() { s.Close(func(D) bool { return true }) }

// Len returns how many are open.
func (s *Dialogs[D]) Len() int { return len(s.open) }

// Find returns the oldest dialog that matches.
func (s *Dialogs[D]) Find(match func(D) bool) (dialog D, found bool) {
	for _, o := range s.open {
		if match(o.dialog) {
			return o.dialog, true
		}
	}
	return dialog, false
}

// Label is the reason that status gives while the request is open, such as "permission: Bash".
func (r Request) Label() string { return string(r.Kind) + ": " + r.Tool }

// Denial tells a model that its request is denied.
func (d Decision) Denial() string {
	if d.Unattended {
		return d.Reason
	}
	return "The user denied this. " + d.Reason
}
