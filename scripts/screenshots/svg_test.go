//go:build agents

package screenshots

import (
	"fmt"
	"html"
	"image/color"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// The picture's measures, in pixels.
const (
	cellWidth, cellHeight = 9, 19
	fontSize, baseline    = 15, 14
	margin                = 14
)

// A theme is a terminal's own colours.
type theme struct {
	foreground, background string
	basic                  [8]string
}

var (
	dark  = theme{"#d8dee9", "#16181d", [8]string{"#3b4252", "#e06c75", "#98c379", "#e5c07b", "#61afef", "#c678dd", "#56b6c2", "#d8dee9"}}
	light = theme{"#24292f", "#ffffff", [8]string{"#24292f", "#cf222e", "#116329", "#9a6700", "#0969da", "#8250df", "#1b7c83", "#6e7781"}}
)

// shapes draws the characters that have to meet their neighbours, as a
// terminal does, and those that the font lacks, each as a path within its cell.
var shapes = map[string]string{
	"─": "M0 9h9v1H0z",
	"│": "M4 0h1v19H4z",
	"├": "M4 0h1v19H4zM4 9h5v1H4z",
	"┤": "M4 0h1v19H4zM0 9h5v1H0z",
	"┬": "M0 9h9v1H0zM4 9h1v10H4z",
	"┴": "M0 9h9v1H0zM4 0h1v10H4z",
	"┼": "M0 9h9v1H0zM4 0h1v19H4z",
	"⎿": "M4 0h1v13H4zM4 12h5v1H4z",
	"⏸": "M2 5h2v9H2zM6 5h2v9H6z",
	"█": "M0 0h9v19H0z",
	"▐": "M4 0h5v19H4z",
	"▌": "M0 0h4v19H0z",
	"▀": "M0 0h9v9H0z",
	"▄": "M0 9h9v10H0z",
	"▘": "M0 0h4v9H0z",
	"▝": "M4 0h5v9H4z",
	"▛": "M0 0h9v9H4v10H0z",
	"▜": "M0 0h9v19H4V9H0z",
}

// svg draws what 'tmux capture-pane -e' printed.
func (th theme) svg(capture string, width, height int) string {
	screen := vt.NewEmulator(width, height)
	defer screen.Close()
	_, _ = screen.WriteString(strings.ReplaceAll(capture, "\n", "\r\n")) // It is open, so it takes everything.

	var backs, glyphs strings.Builder
	for y := range height {
		for x := range width {
			back, glyph := th.cell(screen.CellAt(x, y), margin+x*cellWidth, margin+y*cellHeight)
			backs.WriteString(back)
			glyphs.WriteString(glyph)
		}
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="DejaVu Sans Mono, monospace" font-size="%d">`+
		`<rect width="100%%" height="100%%" rx="8" fill="%s"/>%s%s</svg>`,
		2*margin+width*cellWidth, 2*margin+height*cellHeight, fontSize, th.background, &backs, &glyphs)
}

func (th theme) cell(c *uv.Cell, x, y int) (back, glyph string) {
	if c == nil || c.Width == 0 {
		return "", ""
	}
	fg, bg := th.hex(c.Style.Fg, th.foreground), th.hex(c.Style.Bg, th.background)
	if c.Style.Attrs&uv.AttrReverse != 0 {
		fg, bg = bg, fg
	}
	if bg != th.background {
		back = fmt.Sprintf(`<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, x, y, c.Width*cellWidth, cellHeight, bg)
	}
	look := fmt.Sprintf(`fill="%s"`, fg)
	if c.Style.Attrs&uv.AttrBold != 0 {
		look += ` font-weight="bold"`
	}
	if c.Style.Attrs&uv.AttrFaint != 0 {
		look += ` fill-opacity="0.6"`
	}
	if path, ok := shapes[c.Content]; ok {
		glyph = fmt.Sprintf(`<path transform="translate(%d %d)" d="%s" %s/>`, x, y, path, look)
	} else if strings.TrimSpace(c.Content) != "" {
		glyph = fmt.Sprintf(`<text x="%d" y="%d" %s>%s</text>`, x, y+baseline, look, html.EscapeString(c.Content))
	}
	return back, glyph
}

func (th theme) hex(c color.Color, otherwise string) string {
	switch c := c.(type) {
	case nil:
		return otherwise
	case ansi.BasicColor:
		return th.basic[c%8]
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}
