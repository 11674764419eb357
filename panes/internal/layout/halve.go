package layout

// Halve says how to split a pane in a terminal that cannot be told sizes.
// It reports false if the halves would be too small for a teammate.
func Halve(width, height int) (Direction, bool) {
	across, down := FitsAcross(width, height), fits(width, each(height, 2))
	if across && (!down || width > 4*height) {
		return Across, true
	}
	return Down, down
}

// FitsAcross reports whether a pane has room for two side by side.
func FitsAcross(width, height int) bool {
	return fits(each(width, 2), height)
}

func fits(width, height int) bool { return width >= minWidth && height >= minHeight }
