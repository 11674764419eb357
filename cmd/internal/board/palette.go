package board

import (
	"os"

	"github.com/charmbracelet/x/ansi"

	"ciurma/internal/team"
)

// A hue is one of a terminal's 256 colours, or 0 for its own foreground.
type hue uint8

// Red, green and cyan are the terminal theme's own, and the rest are mid-tones
// that can be read on light and dark backgrounds alike. So the board need not
// ask for the background, whose late answer could end up in the lead's draft.
const (
	blue   hue = 33
	green  hue = 2
	yellow hue = 136
	purple hue = 135
	orange hue = 166
	pink   hue = 169
	cyan   hue = 6
	red    hue = 1
	grey   hue = 244
)

// A palette styles text. Colour only repeats what words or shapes say.
//
// It does without lipgloss, whose init runs 'tmux info' in every ciurma process
// that starts in a pane.
type palette struct{ monochrome bool }

func paletteFromEnv() palette { return palette{monochrome: os.Getenv("NO_COLOR") != ""} }

func (c palette) style(h hue) ansi.Style {
	const themed = 16
	switch {
	case c.monochrome || h == 0:
		return nil
	case h < themed:
		return ansi.Style{}.ForegroundColor(ansi.BasicColor(h))
	}
	return ansi.Style{}.ForegroundColor(ansi.IndexedColor(h))
}

func (c palette) paint(h hue, text string) string {
	if text == "" {
		return ""
	}
	return c.style(h).Styled(text)
}

func (c palette) bold(h hue, text string) string { return c.style(h).Bold().Styled(text) }

func memberHue(color string) hue {
	return map[string]hue{
		"blue": blue, "green": green, "yellow": yellow, "purple": purple,
		"orange": orange, "pink": pink, "cyan": cyan, "red": red,
	}[color]
}

func stateHue(s team.State) hue {
	switch s {
	case team.Working:
		return green
	case team.Blocked:
		return orange
	case team.Failed, team.Crashed:
		return red
	case team.Idle, team.Stopped:
		return grey
	}
	return yellow
}
