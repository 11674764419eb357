package board

import (
	"os"

	"github.com/charmbracelet/x/ansi"

	"ciurma/internal/color"
	"ciurma/internal/team"
)

// A hue is one of a terminal's 256 colours, or 0 for its own foreground.
type hue uint8

// These can be read on light and dark backgrounds alike. So the board need not
// ask for the background, whose late answer could end up in the lead's draft.
var (
	green  = hue(color.Green.Text)
	yellow = hue(color.Yellow.Text)
	orange = hue(color.Orange.Text)
	red    = hue(color.Red.Text)
	grey   = hue(244)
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

func memberHue(name string) hue {
	c, _ := color.Named(name) // one that is unknown has the terminal's own
	return hue(c.Text)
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
