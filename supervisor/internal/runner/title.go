package runner

import (
	"io"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"ciurma/internal/frame"
	"ciurma/internal/plain"
)

const (
	saveTitle    = "\x1b[22;0t"
	restoreTitle = "\x1b]0;\a\x1b[23;0t" // the first is for terminals that keep no stack of titles
)

// A title is the pane's title, in a terminal where that is the member's label.
// A nil one leaves it to the agent.
type title struct {
	pane io.Writer

	mu          sync.Mutex
	due         string // the sequence that is yet to be sent
	midSequence bool   // the pane is in the middle of a long escape sequence of the agent's
}

func borrowTitle(pane io.Writer, text string) *title {
	t := &title{pane: pane}
	t.send(saveTitle)
	t.set(text)
	return t
}

// BorrowTitle sets a pane's title as a runner does, until giveBack is called.
func BorrowTitle(pane io.Writer, text string) (giveBack func()) {
	return borrowTitle(pane, text).giveBack
}

func (t *title) set(text string) {
	// iTerm2 evaluates \(...) in the strings that titles are made from.
	t.send(ansi.SetIconNameWindowTitle(strings.ReplaceAll(plain.Line(text), `\(`, `\ (`)))
}

func (t *title) giveBack() { t.send(restoreTitle) }

func (t *title) send(sequence string) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.due = sequence
	t.sendDue()
}

func (t *title) sendDue() {
	if t.due != "" && !t.midSequence {
		_, _ = io.WriteString(t.pane, t.due) // a pane that has gone needs none
		t.due = ""
	}
}

// A titleFilter passes one agent's output to the pane, without its titles and
// in pieces between which ours can go.
type titleFilter struct {
	*title
	cutter frame.Cutter
}

func (t *title) newFilter() io.Writer {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.midSequence = false // the last agent's will not be finished
	return &titleFilter{title: t}
}

func (f *titleFilter) Write(p []byte) (n int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.cutter.Cut(p, func(piece frame.Frame) {
		if piece.Kind != frame.Title {
			_, err = f.pane.Write(piece.Data)
		}
		f.midSequence = piece.Kind == frame.Head || piece.Kind == frame.Middle
		f.sendDue()
	})
	return len(p), err
}
