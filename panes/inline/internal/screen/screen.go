// Package screen remembers what a program has drawn and which modes it has
// set, and writes the sequences that move a real terminal into that state and
// out of it.
//
// Every move starts or ends with the terminal at rest: on its main screen, in
// its default modes.
package screen

import (
	"bytes"
	"sync"

	"ciurma/internal/diag"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// maxBacklog is how much recorded output may wait to be emulated.
const maxBacklog = 256 << 10

// A Screen is one program's terminal. It takes only whole escape sequences,
// and is not safe for concurrent use.
type Screen struct {
	emu     *vt.Emulator
	modes   modes
	main    *page // the main screen, while the alternate one is in use
	replies []byte
	panel   panel

	backlog, spare []byte
	emulating      sync.WaitGroup // waits for spare to be emulated in the background

	covering bool // it was last shown with Cover, not Resume
	left     mark // the state of the main screen when the terminal last showed it
	stale    bool // it has changed since the terminal last showed it
}

// New returns a blank screen that keeps up to history lines of what scrolls
// off while it is unseen. It must be closed.
func New(cols, rows, history int) *Screen {
	s := &Screen{emu: vt.NewEmulator(cols, rows), panel: panel{above: rows}}
	s.emu.SetScrollbackSize(max(history, 1))
	s.modes.track(s.emu)
	patchEmulator(s.emu)
	go s.collectReplies()
	return s
}

// Close ends the screen's goroutines.
func (s *Screen) Close() {
	s.emulating.Wait()
	_ = s.emu.Close() // always nil
}

// Record takes output that a real terminal has shown and answered. It puts off
// the work, and waits only when the emulator is a whole backlog behind.
func (s *Screen) Record(p []byte) {
	s.backlog = append(s.backlog, p...)
	if len(s.backlog) < maxBacklog {
		return
	}
	s.emulating.Wait()
	s.backlog, s.spare = s.spare[:0], s.backlog
	s.emulating.Go(func() { s.emulate(dropScrolledLines(s.spare, s.emu.Height())) })
}

// Absorb takes output that nobody sees, and returns the answers to its queries.
func (s *Screen) Absorb(p []byte) []byte {
	s.catchUp()
	s.stale = true
	return s.emulate(p)
}

// Resize changes the size, keeping the cursor's line in view, and above a panel
// the lines after it too. It returns the notice of it that the program may have asked for.
func (s *Screen) Resize(cols, rows int) []byte {
	s.catchUp()
	s.stale = true
	at, below := s.emu.CursorPosition(), 0
	if len(s.panel.lines) > 0 && !s.modes.alt {
		below = min(s.rowsToKeep(), rows-1)
	}
	s.panel.kept = below
	if over := at.Y + below - rows + 1; over > 0 {
		s.emulate([]byte(resetRegion + ansi.ScrollUp(over) + ansi.CursorPosition(at.X+1, rows-below)))
	}
	s.emu.Resize(cols, rows)
	s.modes.region, s.panel.region, s.panel.above = region{}, region{}, rows
	return s.takeReplies()
}

func (s *Screen) catchUp() {
	s.emulating.Wait()
	if len(s.backlog) > 0 {
		s.emulate(dropScrolledLines(s.backlog, s.emu.Height()))
	}
	s.backlog, s.spare = nil, nil
}

// emulate runs p through the emulator and returns its replies.
func (s *Screen) emulate(p []byte) []byte {
	for p = translate(p); len(p) > 0; {
		n := untilModeChange(p)
		s.feed(p[:n])
		s.switchPage()
		p = p[n:]
	}
	return s.takeReplies()
}

// feed survives a panic in the emulator: no program's output may end the
// process that hosts all the others.
func (s *Screen) feed(p []byte) {
	defer func() {
		if recover() != nil {
			diag.Fallback("skipping a piece of output", "the terminal emulator panicked on it")
			_, _ = s.emu.Write([]byte{ansi.CAN})
		}
	}()
	_, _ = s.emu.Write(p) // fails only after Close
}

// untilModeChange returns the length of p up to the end of its first private
// sequence, which may be a switch of screens.
func untilModeChange(p []byte) int {
	_, after, _ := bytes.Cut(p, []byte("\x1b[?"))
	return len(p) - max(0, len(bytes.TrimLeft(after, "0123456789;"))-1)
}

// collectReplies reads the emulator's pipe, on which it would otherwise block.
func (s *Screen) collectReplies() {
	buf := make([]byte, 256)
	for {
		n, err := s.emu.Read(buf)
		if err != nil {
			return
		}
		if n > 0 {
			s.replies = append(s.replies, buf[:n]...)
		}
	}
}

func (s *Screen) takeReplies() []byte {
	// An empty write returns once collectReplies is done with all before it.
	_, _ = s.emu.InputPipe().Write(nil)
	replies := s.replies
	s.replies = nil
	return replies
}
