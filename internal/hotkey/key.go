// Package hotkey picks one control key out of what a terminal sends, however
// the program in front has asked the terminal to encode it.
package hotkey

import (
	"fmt"
	"strconv"
	"strings"
)

// A Key is the character that is pressed together with Ctrl.
type Key byte

// taken names the keys that most terminals cannot tell from a control key.
var taken = map[string]string{"h": "Backspace", "i": "Tab", "j": "Enter", "m": "Enter", "[": "Esc"}

// Parse reads a name such as "ctrl+]" or "Ctrl+G".
func Parse(name string) (Key, error) {
	char, ok := strings.CutPrefix(strings.ToLower(name), "ctrl+")
	if twin := taken[char]; ok && twin != "" {
		return 0, fmt.Errorf("key %q is the same as %s to a terminal: choose another, such as ctrl+] or ctrl+g", name, twin)
	}
	if !ok || len(char) != 1 || !strings.ContainsAny(char, `abcdefghijklmnopqrstuvwxyz\]`) {
		return 0, fmt.Errorf(`key %q is not supported: write ctrl+ and then a letter, ] or \, such as ctrl+] or ctrl+g`, name)
	}
	return Key(char[0]), nil
}

// String returns the name that Parse reads.
func (k Key) String() string { return "ctrl+" + string(rune(k)) }

// legacy returns the byte that a terminal sends when nothing else was asked for.
func (k Key) legacy() byte { return byte(k) & 0x1f }

// The modifier bits and event types of the kitty keyboard protocol. The bits
// are modifyOtherKeys' too.
const (
	ctrl  = 4
	locks = 64 | 128

	press   = 1
	release = 3
)

// An event is a key's press, repeat or release.
type event struct {
	code, modifiers, kind int
}

// decode reads a CSI sequence. One that is no key gives an event with code 0.
func decode(seq string) event {
	fields := strings.Split(seq[len("\x1b["):len(seq)-1]+";;", ";")
	e := event{modifiers: (number(fields[1], 0, 1) - 1) &^ locks, kind: number(fields[1], 1, press)}
	switch final := seq[len(seq)-1]; {
	case final == '~' && fields[0] == "27":
		e.code = number(fields[2], 0, 0)
	case final == 'u':
		e.code = number(fields[0], 0, 0)
		if e.code > 0x7f {
			e.code = number(fields[0], 2, e.code) // the same key on a Latin layout
		}
	}
	return e
}

// number returns the i'th of a field's colon-separated numbers.
func number(field string, i, missing int) int {
	if parts := strings.Split(field, ":"); i < len(parts) {
		if n, err := strconv.Atoi(parts[i]); err == nil {
			return n
		}
	}
	return missing
}
