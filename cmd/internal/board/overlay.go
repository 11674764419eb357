package board

import (
	"bytes"
	"io"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
)

// An overlay is the terminal of a board that covers a member's screen.
//
// Bubble Tea 2.4 leaves the alternate screen, and then reads and drops input for up to half
// a second. The member's screen must not invite typing until that is over, so only uncover shows it.
type overlay struct{ term.File }

func (o overlay) Write(p []byte) (int, error) {
	if _, err := o.File.Write(bytes.ReplaceAll(p, []byte(ansi.ResetModeAltScreenSaveCursor), nil)); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (o overlay) uncover() {
	_, _ = io.WriteString(o.File, ansi.ResetModeAltScreenSaveCursor) // fails only on a terminal that has gone away
}
