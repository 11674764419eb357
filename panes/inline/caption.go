package inline

import (
	"strings"
	"unicode"

	"ciurma/internal/frame"
)

const (
	saveTitle    = "\x1b[22;0t"
	restoreTitle = "\x1b[23;0t"

	maxTitle     = 256    // characters
	unknownTitle = "\x00" // differs from every sanitised title
)

// A caption is the terminal's title and bell.
type caption struct {
	announced string // the title given to Announce
	shown     string // the title that the terminal has now; empty for its original one
	bell      bool   // the bell is to ring at the next update
}

// Announce sets the terminal's title, over any that a pane sets, until it is
// called with an empty one. It may also ring the bell. Both wait for the end
// of a Lend, and of any escape sequence that the terminal is reading.
func (c *Console) Announce(title string, bell bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return
	}
	c.caption.announced = sanitize(title)
	c.caption.bell = c.caption.bell || bell
	c.updateCaption()
}

// updateCaption sends the title and the bell, if they are due and it is safe.
func (c *Console) updateCaption() {
	if c.term == nil || c.loan != notLent || c.midSequence || c.closed {
		return
	}
	title := c.ownTitle()
	if title == "" && c.lead != nil {
		title = sanitize(c.lead.ownTitle())
	}
	var out string
	if title != c.caption.shown {
		out = titleSequence(title)
	}
	if c.caption.bell {
		out += "\a"
	}
	c.caption.shown, c.caption.bell = title, false
	c.term.print(out)
}

// ownTitle returns the title that the console wants, or "" to leave it to the lead.
func (c *Console) ownTitle() string {
	p := c.shown.Load()
	if p == nil || p == c.lead {
		return c.caption.announced
	}
	parts := []string{p.Name + " (" + c.key.String() + " to go back)"}
	for _, part := range []string{p.label, c.caption.announced} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return sanitize(strings.Join(parts, " | "))
}

// passTitle lets the shown pane set the title, unless the console has its own.
func (c *Console) passTitle(p *pane, f frame.Frame) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.title = f.Text()
	if c.ownTitle() == "" {
		c.term.write(f.Data)
		c.caption.shown = sanitize(p.title)
	}
}

func titleSequence(title string) string {
	if title == "" {
		// The first is for terminals that keep no stack of titles.
		return "\x1b]0;\a" + restoreTitle + saveTitle
	}
	return "\x1b]0;" + title + "\a"
}

// sanitize makes text one short line that cannot end the sequence it is sent in.
func sanitize(text string) string {
	runes := []rune(text)
	runes = runes[:min(len(runes), maxTitle)]
	for i, r := range runes {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			runes[i] = ' '
		}
	}
	return string(runes)
}
