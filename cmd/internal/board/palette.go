package board

import (
	"os"

	"github.com/charmbracelet/x/ansi"

	"ciurma/internal/color"
	"ciurma/internal/team"
)

// A textColor is one of a terminal's 256 colours, or 0 for its own foreground.
type textColor uint8

// These can be read on light and dark backgrounds alike. So the board need not
// ask for the background, whose late answer could end up in the lead's draft.
var (
	green  = textColor(color.Green.Text)
	yellow = textColor(color.Yellow.Text)
	orange = textColor(color.Orange.Text)
	red    = textColor(color.Red.Text)
	grey   = textColor(244)
)

// A palette styles text. Colour only repeats what words or shapes say.
//
// It does without lipgloss, whose init runs 'tmux info' in every ciurma process
// that starts in a pane.
type palette struct{ monochrome bool }

func paletteFromEnv() palette { return palette{monochrome: os.Getenv("NO_COLOR") != ""} }

func (c palette) style(fg textColor) ansi.Style {
	const themed = 16
	switch {
	case c.monochrome || fg == 0:
		return nil
	case fg < themed:
		return ansi.Style{}.ForegroundColor(ansi.BasicColor(fg))
	}
	return ansi.Style{}.ForegroundColor(ansi.IndexedColor(fg))
}

func (c palette) paint(fg textColor, text string) string {
	if text == "" {
		return ""
	}
	return c.style(fg).Styled(text)
}

func (c palette) bold(fg textColor, text string) string { return c.style(fg).Bold().Styled(text) }

func memberColor(name string) textColor {
	c, _ := color.Named(name) // an unknown name gives 0, the terminal's foreground
	return textColor(c.Text)
}

func stateColor(s team.State) textColor {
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
