package inline

import (
	"fmt"
	"regexp"
	"strconv"
	"sync"

	"github.com/charmbracelet/x/ansi"
)

// SetPanel keeps some lines on the terminal's last rows, under whichever pane
// is shown. The panes are that much lower, and none of the lines goes to the scrollback.
//
// The console calls render for each pane by name, now and after a resize, with
// the room that there is: up to three rows, and none in a terminal of under
// four. It returns at most that many lines, which may hold styles and no other
// control sequence. It must not call the console. Nil removes the panel.
func (c *Console) SetPanel(render func(pane string, cols, rows int) []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.term != nil {
		c.renderPanel = render
		c.fitPanes()
	}
}

// layOut shares the terminal between the pane of this name and its panel.
func (c *Console) layOut(name string) (sz size, panel []string) {
	sz = c.size
	if c.renderPanel == nil || sz.Row < 4 {
		return sz, nil
	}
	room := min(max(int(sz.Row)/8, 1), 3)
	lines := c.renderPanel(name, int(sz.Col), room)
	for _, line := range lines[:min(len(lines), room)] {
		panel = append(panel, ansi.Truncate(line, int(sz.Col), ""))
		sz.Row--
		sz.Ypixel -= c.size.Ypixel / c.size.Row
	}
	return sz, panel
}

// fitPanes gives every pane its size and its panel. That waits for the end of any
// escape sequence that the terminal is reading, if a panel may have to be drawn.
func (c *Console) fitPanes() {
	shown := c.shown.Load()
	if c.closed || c.midSequence && (c.renderPanel != nil || shown.panelRows.Load() > 0) {
		return
	}
	for _, p := range c.all() {
		if !p.ended {
			c.fit(p, p == shown)
		}
	}
	c.resized = false
}

func (c *Console) fit(p *pane, shown bool) {
	sz, panel := c.layOut(p.Name)
	p.mu.Lock()
	defer p.mu.Unlock()
	changed := p.screen.SetPanel(panel)
	reshaped := int(p.panelRows.Swap(int32(len(panel)))) != len(panel)
	if sz != p.size {
		p.size = sz
		notice := p.screen.Resize(int(sz.Col), int(sz.Row))
		if !shown || reshaped { // or else the terminal sends its own
			p.answer(notice)
		}
		defer p.setSize(sz) // last, so that the program draws after us
	}
	switch {
	case !shown:
	case reshaped, c.resized && len(panel) > 0:
		c.term.print(p.screen.Refit())
	case changed:
		c.term.print(p.screen.DrawPanel())
	}
}

// sizeReport matches a terminal's answer about its size, and its notice of a new one.
var sizeReport = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[(4?8);(\d+)(;[\d;:]+t)`) })

// withoutPanel returns input in which the terminal reports the pane's height, and not its own.
func (p *pane) withoutPanel(input []byte) []byte {
	taken := int(p.panelRows.Load())
	if taken == 0 {
		return input
	}
	return sizeReport().ReplaceAllFunc(input, func(report []byte) []byte {
		parts := sizeReport().FindSubmatch(report)
		rows, _ := strconv.Atoi(string(parts[2]))
		return fmt.Appendf(nil, "\x1b[%s;%d%s", parts[1], max(rows-taken, 1), parts[3])
	})
}
