// Package effect describes what a request would do, in the same terms for every agent.
//
// A driver makes an Effect from a tool's input. Every field of that input ends
// up somewhere in it, so a reader of the Effect misses nothing. The package
// reads no file, and its paths are as the agent gave them: none is cleaned or resolved.
package effect

import "path/filepath"

// An Effect is what a request would do. At most one of Command, Edits, Read,
// Fetch, Plan and Land is set. With none, it is the call of some other tool, whose input is in Extra.
//
// A request from an older runner has no Effect.
type Effect struct {
	Command *Command `json:"command,omitempty"`
	Edits   []Edit   `json:"edits,omitempty"`
	Read    string   `json:"read,omitempty"`  // the absolute path of a file
	Fetch   string   `json:"fetch,omitempty"` // a URL
	Plan    string   `json:"plan,omitempty"`  // in Markdown
	Land    []Branch `json:"land,omitempty"`  // in a request of the kind Landing

	// Notes are the fields that change nothing of what is done, such as a
	// timeout or the model's own label for a command.
	Notes Fields `json:"notes,omitempty"`

	// Extra is whatever else is asked, such as to leave a sandbox, and any field
	// that the driver does not know. With one, the request is for more than its command or its edits.
	Extra Fields `json:"extra,omitempty"`
}

// A Command is a script for a shell.
type Command struct {
	Script string `json:"script"`
	Dir    string `json:"dir"`             // the absolute path of the folder that it starts in
	Shell  string `json:"shell,omitempty"` // such as "/bin/bash -lc", if the agent says; always one of the system's
}

// An Op is what an Edit does to its file.
type Op string

// The ways to edit a file.
const (
	Replace Op = "replace" // makes the Replacements, in order; if the agent matches them loosely, Text is its own diff
	Write   Op = "write"   // gives it the content Text, whether it exists or not
	Patch   Op = "patch"   // applies Text, a unified diff that the agent made against the file
	Delete  Op = "delete"

	// In a Jupyter notebook. Text is the cell's source.
	ReplaceCell Op = "replaceCell"
	InsertCell  Op = "insertCell" // after Cell, or first if that is empty
	DeleteCell  Op = "deleteCell"
)

// An Edit is a change to one file.
type Edit struct {
	Op           Op            `json:"op"`
	Path         string        `json:"path"`             // absolute
	MoveTo       string        `json:"moveTo,omitempty"` // absolute, if the file is also moved
	Text         string        `json:"text,omitempty"`
	Replacements []Replacement `json:"replacements,omitempty"`
	Cell         string        `json:"cell,omitempty"` // the id of a notebook's cell
}

// A Replacement puts New in the place of Old, which must occur once, unless All is set.
type Replacement struct {
	Old string `json:"old"`
	New string `json:"new"`
	All bool   `json:"all,omitempty"`

	// AndLineEnd says that a line end after Old is replaced with it, if the file has one there.
	AndLineEnd bool `json:"andLineEnd,omitempty"`
}

// Paths returns the files that the edits touch, with those that they move a file to.
func (e Effect) Paths() (paths []string) {
	for _, edit := range e.Edits {
		paths = append(paths, edit.Path)
		if edit.MoveTo != "" {
			paths = append(paths, edit.MoveTo)
		}
	}
	return paths
}

// Abs returns path as seen from dir. It is not cleaned, since .. may follow a link.
func Abs(dir, path string) string {
	switch {
	case path == "":
		return dir
	case filepath.IsAbs(path):
		return path
	}
	return dir + string(filepath.Separator) + path
}
