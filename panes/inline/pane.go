package inline

import (
	"sync"
	"sync/atomic"

	"ciurma/internal/frame"
	"ciurma/panes"
	"ciurma/panes/inline/internal/screen"
)

// A pane is a program and its screen.
type pane struct {
	panes.Pane
	*program

	gone   chan struct{} // closed once the console is done with it
	cutter frame.Cutter  // used by its own goroutine alone

	panelRows atomic.Int32 // how many of the terminal's rows its panel takes

	// Guarded by the console's lock.
	size  size
	label string
	ended bool

	// mu is taken after the console's lock. An unseen pane takes only this
	// one, so a flood on the shown one does not hold it up.
	mu     sync.Mutex
	screen *screen.Screen
	title  string // the last that the program set
}

func newPane(id string, spec panes.Spec, prog *program, sz size, history int) *pane {
	return &pane{
		Pane:    panes.Pane{ID: id, Name: spec.Name},
		program: prog,
		gone:    make(chan struct{}),
		size:    sz,
		label:   spec.Text,
		screen:  screen.New(int(sz.Col), int(sz.Row), history),
	}
}

// drawUnseen draws a frame that the terminal does not get, and answers its queries.
// The caller holds p.mu.
func (p *pane) drawUnseen(f frame.Frame) {
	switch {
	case f.Kind == frame.Title:
		p.title = f.Text()
	case f.Kind.Whole():
		p.answer(p.screen.Absorb(f.Data))
	}
}

func (p *pane) ownTitle() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.title
}

// lastOutput returns what adds to the main screen all that p drew on it unseen.
func (p *pane) lastOutput() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.screen.Update()
}
