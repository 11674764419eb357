package inline

import "ciurma/panes"

// Focused returns the ID of the pane that typed input goes to.
func (c *Console) Focused() string { return c.inputPane.Load().ID }

// LabelOf returns the name and the label of the pane with this ID, as the title has them while it is shown.
func (c *Console) LabelOf(target panes.Pane) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.find(panes.Pane{ID: target.ID})
	return p.Name + " " + p.label
}

// Rows returns the terminal's height.
func (c *Console) Rows() int { return int(c.term.size().Row) }

// Resized does what SIGWINCH would, which a test's terminal does not send to the test.
func (c *Console) Resized() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.resize()
}

// MidSequence reports whether the terminal has been sent only a part of an escape sequence.
func (c *Console) MidSequence() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.midSequence
}
