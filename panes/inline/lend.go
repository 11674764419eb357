package inline

import "ciurma/panes/inline/internal/screen"

// A loan says whether a borrower has the terminal, and on which screen.
type loan int

const (
	notLent loan = iota
	lentInPlace
	lentBlank
)

// Lend gives the terminal to use, in the modes that New found it in and, if a
// pane is shown, on an empty alternate screen. Nothing else reads or writes it
// meanwhile. Afterwards the focused pane is shown, with what it has drawn since.
// Lends take turns, and each begins once the terminal has read all earlier
// output, or at Shut. Nothing else waits with it.
func (c *Console) Lend(use func()) {
	c.lending.Lock()
	defer c.lending.Unlock()
	if c.reserve() {
		defer c.takeBack()
		c.Drain(c.live) // with the pane still shown, so that a stalled terminal misses none of it
		c.handOver()
		c.Drain(c.live)
		c.restoreModes()
	}
	use()
}

// reserve leaves what is typed from now on to the borrower, and reports whether there is a terminal to lend.
func (c *Console) reserve() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.term == nil || c.closed {
		return false
	}
	c.reserved = true
	c.stopKeyboard()
	select {
	case <-c.presses: // a double press must not open the borrower twice
	default:
	}
	return true
}

func (c *Console) handOver() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return
	}
	c.loan = lentInPlace
	if c.shown.Load() != nil {
		c.loan = lentBlank
		c.term.print(c.hide() + screen.Blank)
	}
}

func (c *Console) restoreModes() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		_ = c.term.restore() // fails only on a terminal that has gone away
	}
}

func (c *Console) takeBack() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return
	}
	_ = c.term.raw() // fails only on a terminal that has gone away
	c.reserved = false
	c.endLoan()
	c.resize()
	c.syncTerminal()
}

func (c *Console) endLoan() {
	if c.loan == lentBlank {
		c.term.print(screen.Unblank)
	}
	if c.loan != notLent {
		c.loan, c.caption.shown = notLent, unknownTitle
	}
}
