package inline

import (
	"os"
	"os/signal"
	"syscall"

	"ciurma/internal/frame"
	"ciurma/internal/spool"
)

// abortSequence makes a terminal abandon the sequence that it is in the middle of.
const abortSequence = "\x18\x1b\\"

// syncTerminal brings the terminal in line with the focus. The caller holds c.mu,
// as for every unexported method that writes to the terminal.
func (c *Console) syncTerminal() {
	if c.term == nil || c.loan != notLent {
		return
	}
	if c.focus == nil { // the lead has yet to open
		c.term.print(c.hide())
		c.updateCaption()
		return
	}
	c.inputPane.Store(c.focus)
	switch {
	case c.focus.ended, c.term.gone():
		c.term.print(c.hide() + c.focus.lastOutput())
	case c.shown.Load() != c.focus:
		c.term.print(c.hide() + c.show(c.focus))
	}
	c.updateCaption()
	c.fitPanes() // which may have waited for a sequence that has now been aborted
	c.startKeyboard()
}

// show returns what puts p on a terminal that shows no pane.
func (c *Console) show(p *pane) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	c.shown.Store(p)
	if p == c.lead {
		return p.screen.Resume()
	}
	return p.screen.Cover()
}

// hide returns what takes the shown pane, if any, off the terminal.
func (c *Console) hide() (out string) {
	p := c.shown.Load()
	if p == nil {
		return ""
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	c.shown.Store(nil)
	if c.midSequence {
		out, c.midSequence = abortSequence, false
	}
	return out + p.screen.Leave()
}

// relayAll takes a pane's output to the terminal or to its screen, for as long as
// it has any. While the pane is shown, it is held to the terminal's speed.
func (c *Console) relayAll(p *pane) {
	var pacer *spool.Pacer
	if c.term != nil {
		pacer = c.term.queue.NewPacer()
	}
	p.run(func(output []byte) {
		c.relay(p, output)
		if c.shown.Load() == p {
			pacer.Wait(p.running, len(output))
		}
	})
}

func (c *Console) relay(p *pane, output []byte) {
	p.cutter.Cut(output, func(f frame.Frame) {
		for !c.relayShown(p, f) && !c.relayUnseen(p, f) {
			continue // the focus moved between the two
		}
	})
}

func (c *Console) relayUnseen(p *pane, f frame.Frame) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.shown.Load() == p {
		return false
	}
	p.drawUnseen(f)
	return true
}

func (c *Console) relayShown(p *pane, f frame.Frame) bool {
	if c.shown.Load() != p {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.term.gone() {
		c.syncTerminal()
	}
	if c.shown.Load() != p {
		return false
	}
	c.pass(p, f)
	return true
}

// pass puts a frame of the shown pane on the terminal.
func (c *Console) pass(p *pane, f frame.Frame) {
	switch {
	case f.Kind == frame.Title:
		c.passTitle(p, f)
	case f.Kind == frame.Global && p != c.lead:
		// It would reach the lead's screen or scrollback, so its effect is
		// drawn instead.
		out := c.hide()
		c.relayUnseen(p, f)
		c.term.print(out + c.show(p))
	case f.Kind.Whole():
		p.mu.Lock()
		defer p.mu.Unlock()
		c.term.write(p.screen.Pass(f.Data))
	case f.Kind == frame.Head, c.midSequence: // never the rest of what began unseen
		c.term.write(f.Data)
		c.midSequence = f.Kind != frame.Tail
		c.updateCaption()
		c.fitPanes()
	}
}

func (c *Console) followResizes() {
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	for {
		c.mu.Lock()
		c.resize()
		c.mu.Unlock()
		select {
		case <-resized:
		case <-c.live.Done():
			return
		}
	}
}

// resize shares out the terminal's size anew. Even one that is back at its old
// size has lost the panel's scrolling region.
func (c *Console) resize() {
	if !c.closed {
		c.size, c.resized = c.term.size(), true
		c.fitPanes()
	}
}
