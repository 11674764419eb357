// Package panes is the contract between a team and the terminal that shows it.
//
// A Backend acts only on panes that it opened for its own team. It reports a
// terminal that it could not ask as an error, never as one with no panes.
package panes

import "context"

// A Backend keeps one team's panes. Its methods are safe for concurrent use.
type Backend interface {
	// Place says where the panes are, so that another process can reach them.
	Place() Place

	// Open runs a program as the own process of a new pane, and leaves the
	// focus where it was. The pane goes when the program exits.
	Open(ctx context.Context, spec Spec) (Pane, error)

	// Close removes a pane and shares its room among the rest. A pane that is
	// gone already, or is no longer this team's, is no error.
	Close(ctx context.Context, pane Pane) error

	// Focus gives the keyboard to a pane, which may be the lead's.
	Focus(ctx context.Context, pane Pane) error

	// Label rewrites the labels of the given panes, which may include the
	// lead's. It passes over panes that are gone.
	Label(ctx context.Context, labels []Label) error

	// List returns the teammates' panes that exist now.
	List(ctx context.Context) ([]Pane, error)

	// Release closes every teammate's pane and puts back what was borrowed
	// from the terminal, also by a process that has since died.
	Release(ctx context.Context) error
}

// A Place is where a team's panes are. It can be stored as JSON.
type Place struct {
	Backend string `json:"backend"`          // "tmux", "iterm2" or "in-process"
	Team    string `json:"team"`             // the team's name, which windows are named for
	Tag     string `json:"tag"`              // marks this team's panes; random, and kept across a resume
	Server  string `json:"server,omitempty"` // the backend's own way to find its terminal again
	Lead    string `json:"lead,omitempty"`   // the ID of the lead's pane
}

// A Pane is one member's place on the screen. A terminal that starts afresh
// gives out its IDs again, so a teammate's pane counts as gone once its ID is
// that of a pane with another name. With no Name, the ID alone decides.
type Pane struct {
	ID   string `json:"id"`   // the terminal's ID for it, such as "%4"
	Name string `json:"name"` // the member's name
}

// A Spec describes a pane to open.
type Spec struct {
	Name  string
	Color string // as in Label
	Text  string // as in Label

	// Argv is an absolute program path and at least one short argument. It
	// holds no secret, and running it twice is harmless.
	Argv []string

	// Started is closed once the program has been heard from. A backend that
	// has to type the command waits for it, and may type again.
	Started <-chan struct{}
}

// A Label is what a pane's border says: the pane's name, then the text.
type Label struct {
	Pane  Pane
	Color string // red, blue, green, yellow, purple, orange, pink, cyan, or empty
	Text  string // shown as it is, whatever it holds
}
