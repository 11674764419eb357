package board

import (
	"fmt"
	"slices"

	"ciurma/cmd/internal/preview"
	"ciurma/internal/plain"
)

const (
	diffHeaderLines = 2
	cursorWidth     = 2
)

func (m *model) diffLines() []string {
	v := m.diff
	lines := []string{m.heading(0, plain.Line(v.heading()), v.totals()), m.whereabouts()}
	for _, at := range v.visible() {
		margin := "  "
		if at == v.cursor {
			margin = m.bold(0, "▶ ")
		}
		lines = append(lines, margin+v.rowsOf(at.item)[at.row])
	}
	return lines
}

func (v *diffView) heading() string {
	if v.sinceReview {
		return v.title + ", since the last review"
	}
	return v.title
}

func (v *diffView) totals() string {
	switch {
	case v.reading:
		return "reading…"
	case len(v.drafts) > 0:
		return plural(len(v.drafts), "comment", "comments") + " to send"
	}
	return plural(len(v.Files), "file", "files") + ", " + v.Count()
}

// whereabouts names the file and the hunk that the cursor is in.
func (m *model) whereabouts() string {
	v := m.diff
	at := v.current()
	if at.line < 0 {
		return ""
	}
	index := v.Lines[at.line].File
	file := v.Files[index]
	where := fmt.Sprintf("file %d/%d", index+1, len(v.Files))
	if begun, _ := slices.BinarySearch(file.Hunks, at.line+1); begun > 0 {
		where += fmt.Sprintf(", hunk %d/%d", begun, len(file.Hunks))
	}
	return m.paint(grey, clip(where+": "+file.Title, m.width))
}

func (m *model) layOutItem(v *diffView, item diffItem) []string {
	width := max(v.width-cursorWidth, 1)
	if item.draft == nil && item.line >= 0 {
		return v.Rows(item.line, width, !m.monochrome)
	}
	text, margin, fg := item.note, "", yellow
	if d := item.draft; d != nil {
		text, margin, fg = d.Text, "┃ ", orange
		if item.line < 0 {
			text = placeOf(*d) + plain.Labelled(": ", plain.Line(d.Code)) + "\n" + text
		}
	}
	rows := wrap(text, width-len([]rune(margin)))
	for i, row := range rows {
		rows[i] = m.paint(fg, margin+row)
	}
	return rows
}

// diffHints puts first what a narrow screen should still have room for.
func (m *model) diffHints() []string {
	v := m.diff
	var hints []string
	switch at := v.current(); {
	case v.is(at, preview.FileEntry):
		hints = []string{"enter", "open"}
	case v.member == "":
	case v.draftAt(at) != nil:
		hints = []string{"c", "change", "x", "drop"}
	case at.line >= 0:
		hints = []string{"c", "comment"}
	}
	if len(v.drafts) > 0 {
		hints = append(hints, "s", "send")
	}
	hints = append(hints, "esc", "back", "?", "keys")
	if v.sinceReview {
		hints = append(hints, "v", "all")
	} else if v.reviewed {
		hints = append(hints, "v", "since review")
	}
	return append(hints, "n p", "hunk", "→ ←", "file")
}
