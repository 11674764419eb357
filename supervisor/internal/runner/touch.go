package runner

import uv "github.com/charmbracelet/ultraviolet"

// Touched implements agent.Host.
func (h *host) Touched() bool {
	c := h.runner.term.child.Load()
	return c != nil && c.touched.Load()
}

// hasTouch reports whether input holds a key or a click, and not only what a terminal reports by itself.
func hasTouch(input []byte) bool {
	var decoder uv.EventDecoder
	for len(input) > 0 {
		n, event := decoder.Decode(input)
		switch event.(type) {
		case uv.KeyPressEvent, uv.MouseClickEvent:
			return true
		}
		input = input[max(n, 1):]
	}
	return false
}
