package inline

// Focused returns the ID of the pane that typed input goes to.
func (c *Console) Focused() string { return c.inputPane.Load().ID }
