// Package popup starts the board in a terminal's popup. A popup has its
// terminal's environment and the board needs the user's, which may hold secrets
// and so travels in a private file.
//
// The file names no program: whoever writes one can start nothing but the board.
package popup

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"ciurma/internal/statefile"
)

// A Board is how the board key opens the board.
type Board struct {
	Team string   `json:"boardOf"`
	Key  string   `json:"key"` // closes it again
	Env  []string `json:"env"`
}

// Args returns the arguments with which ciurma shows the board.
func (b Board) Args() []string { return []string{"board", "--team", b.Team, "--overlay", b.Key} }

// Become replaces this process with the Board in a file, which it deletes.
func Become(path string) error {
	const limit = 64 << 20
	var b Board
	if err := statefile.ReadJSON(path, limit, &b); err != nil {
		return err
	}
	if b.Team == "" {
		return fmt.Errorf("%s was not written by the board key: run 'ciurma board'", path)
	}
	self, err := os.Executable()
	if err := errors.Join(err, os.Remove(path)); err != nil {
		return err
	}
	return syscall.Exec(self, append([]string{self}, b.Args()...), b.Env)
}
