package team

import (
	"maps"
	"slices"
	"time"

	"ciurma/internal/plain"
)

// A TroubleKind names a sign that a live member may need help.
type TroubleKind string

// The kinds of trouble.
const (
	Stalled     TroubleKind = "stalled"
	CallFailing TroubleKind = "call-failing"
	ContextFull TroubleKind = "context-full"
)

// A Trouble lasts until its sign has cleared. If that comes back, it is another trouble.
type Trouble struct {
	Kind  TroubleKind `json:"kind"`
	Since time.Time   `json:"since"`
	Text  string      `json:"text"` // in ciurma's words, and never the member's
}

// Troubles are a member's, at most one of each kind.
type Troubles []Trouble

// String gives them on one line.
func (all Troubles) String() string {
	texts := make([]string, len(all))
	for i, t := range all {
		texts[i] = plain.Line(t.Text)
	}
	return plain.Reasons(texts...)
}

// Untold returns those of the member's troubles that nobody has been told of.
func (m Member) Untold(troubles Troubles) Troubles {
	return slices.DeleteFunc(slices.Clone(troubles), func(t Trouble) bool { return !t.Since.After(m.Told[t.Kind]) })
}

// MarkTold remembers that a trouble has been told of. It never changes what a copy holds.
func (m *Member) MarkTold(t Trouble) {
	told := map[TroubleKind]time.Time{}
	maps.Copy(told, m.Told)
	told[t.Kind], m.Told = t.Since, told
}
