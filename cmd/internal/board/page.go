package board

import (
	"fmt"
	"strings"
	"time"

	"charm.land/bubbles/v2/viewport"

	"ciurma/internal/plain"
)

// A page shows a text in full, over the overview. Its text never changes.
type page struct {
	viewport.Model
	title, text string

	request *request  // what it shows, if that is a request
	opened  time.Time // and since when
}

func newPage(title, text string) *page {
	return &page{Model: viewport.New(), title: title, text: text}
}

func (p *page) resize(width, height int) {
	if width != p.Width() {
		p.SetWidth(width)
		p.SetContentLines(wrap(p.text, width))
	}
	p.SetHeight(max(height, 1))
	p.SetYOffset(p.YOffset()) // which keeps it within the text
}

// unseen counts the lines below the screen.
func (p *page) unseen() int { return max(p.TotalLineCount()-p.YOffset()-p.Height(), 0) }

func (m *model) pageHeader() []string {
	p, position := m.page, ""
	if total := p.TotalLineCount(); total > p.Height() {
		position = fmt.Sprintf("lines %d–%d of %d", p.YOffset()+1, total-p.unseen(), total)
	}
	if p.request == nil {
		return []string{m.rule(0, plain.Line(p.title), position)}
	}
	header := []string{m.rule(orange, plain.Line(p.title), position)}
	switch {
	case m.queue.err != nil:
		return append(header, m.queueFailure()...)
	case !m.queue.holds(p.request.ID):
		return append(header, m.paragraph(red, "This request no longer waits: it was answered elsewhere, or withdrawn.", 2)...)
	}
	return header
}

func (m *model) pageLines() []string {
	return append(m.pageHeader(), strings.Split(m.page.View(), "\n")...)
}
