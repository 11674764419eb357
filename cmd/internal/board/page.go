package board

import (
	"fmt"

	"ciurma/internal/plain"
)

// A page shows a text in full, over the overview. Its text changes only with renew.
type page struct {
	title  string
	layOut func(width int) []string

	lines         []string // the text, wrapped
	width, height int
	top           int  // the first line on the screen
	atEnd         bool // the next resize goes to the last line

	request *request // nil unless the page shows a request
}

func newPage(title, text string) *page {
	return &page{title: title, layOut: func(width int) []string { return wrap(text, width) }}
}

func (p *page) resize(width, height int) {
	if width != p.width {
		p.width, p.lines = width, p.layOut(width)
	}
	p.height = max(height, 1)
	if p.atEnd {
		p.top, p.atEnd = len(p.lines), false
	}
	p.scroll(0)
}

// renew lays the text out again, and may go to its end.
func (p *page) renew(toEnd bool) {
	p.lines, p.atEnd = p.layOut(p.width), toEnd
}

// scroll moves down by some lines, and keeps within the text.
func (p *page) scroll(by int) { p.top = max(min(p.top+by, len(p.lines)-p.height), 0) }

// unseen counts the lines below the screen.
func (p *page) unseen() int { return max(len(p.lines)-p.top-p.height, 0) }

func (m *model) pageHeader() []string {
	p, position := m.page, ""
	if total := len(p.lines); total > p.height {
		position = fmt.Sprintf("lines %d–%d of %d", p.top+1, total-p.unseen(), total)
	}
	if p.request == nil {
		return []string{m.heading(0, plain.Line(p.title), position)}
	}
	header := []string{m.heading(orange, plain.Line(p.title), position)}
	switch {
	case m.queue.err != nil:
		return append(header, m.queueFailure()...)
	case !m.queue.contains(p.request.ID):
		return append(header, m.paragraph(red, "This request no longer waits: it was answered elsewhere, or withdrawn.", 2)...)
	}
	return header
}

func (m *model) pageLines() []string {
	p := m.page
	return append(m.pageHeader(), p.lines[p.top:len(p.lines)-p.unseen()]...)
}
