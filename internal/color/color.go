// Package color is the table of the colours that a member can have.
package color

import "slices"

// A Color has one of Claude Code's names, and two shades of a terminal's 256.
// Those under 16 are the terminal theme's own.
type Color struct {
	Name   string
	Border uint8 // for a pane's label
	Text   uint8 // readable on light and dark backgrounds alike
}

// The colours.
var (
	Blue   = Color{"blue", 33, 33}
	Green  = Color{"green", 2, 2}
	Yellow = Color{"yellow", 3, 136}
	Purple = Color{"purple", 135, 135}
	Orange = Color{"orange", 208, 166}
	Pink   = Color{"pink", 205, 169}
	Cyan   = Color{"cyan", 6, 6}
	Red    = Color{"red", 1, 1}
)

var all = []Color{Blue, Green, Yellow, Purple, Orange, Pink, Cyan, Red}

// Names returns the colours' names, in the order in which teammates get them.
func Names() []string {
	names := make([]string, len(all))
	for i, c := range all {
		names[i] = c.Name
	}
	return names
}

// Named returns the colour of that name, or the zero Color and false.
func Named(name string) (Color, bool) {
	i := slices.IndexFunc(all, func(c Color) bool { return c.Name == name })
	if i < 0 {
		return Color{}, false
	}
	return all[i], true
}
