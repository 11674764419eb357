package runner

import uv "github.com/charmbracelet/ultraviolet"

// presses names the keys and clicks in input, as an agent.KeyWatcher gets them.
// What a terminal reports by itself is left out.
func presses(input []byte) (names []string) {
	var decoder uv.EventDecoder
	for len(input) > 0 {
		n, event := decoder.Decode(input)
		switch event := event.(type) {
		case uv.KeyPressEvent:
			names = append(names, event.Keystroke())
		case uv.MouseClickEvent:
			names = append(names, "click")
		}
		input = input[max(n, 1):]
	}
	return names
}
