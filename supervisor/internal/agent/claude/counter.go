package claude

import (
	"regexp"
	"sync"

	"github.com/charmbracelet/x/ansi"
)

// Only the screen tells of a reply that is still streaming in, by the count beside the
// spinner: "✻ Stewing… (9s · ↓ 508 tokens)". The spinner and the clock move while a request
// hangs too, and a frame redraws just the cells that have changed. So the cursor is followed,
// to learn which digits those are. A whole emulator would cost each runner megabytes.

const (
	gridRows    = 256 // rows that are this far apart share a place
	gridColumns = 200
)

// tokenCounter takes any character for a blank, since blanks are skipped and not drawn.
var tokenCounter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[↓↑].([\d.,]+[kM]?).tokens`) })

// A counterWatch notices that a count of tokens on the screen has changed.
type counterWatch struct {
	parser  *ansi.Parser
	x, y    int
	rows    [gridRows]gridRow
	touched map[*gridRow]bool // by the output in hand
}

type gridRow struct {
	cells [gridColumns]rune
	count string // that it showed at the last look, if any
}

// moved takes in some output, however that is cut up.
func (w *counterWatch) moved(output []byte) (moved bool) {
	if w.parser == nil {
		w.parser, w.touched = ansi.NewParser(), map[*gridRow]bool{}
		w.parser.SetHandler(ansi.Handler{Print: w.print, Execute: w.execute, HandleCsi: w.control})
	}
	for _, b := range output {
		w.parser.Advance(b)
	}
	for row := range w.touched {
		was := row.count
		row.count = row.shownCount()
		moved = moved || was != "" && row.count != "" && row.count != was
	}
	clear(w.touched)
	return moved
}

func (r *gridRow) shownCount() string {
	if match := tokenCounter().FindStringSubmatch(string(r.cells[:])); match != nil {
		return match[1]
	}
	return ""
}

// row returns the cursor's, in order to change it.
func (w *counterWatch) row() *gridRow {
	row := &w.rows[uint(w.y)%gridRows]
	w.touched[row] = true
	return row
}

func (w *counterWatch) print(r rune) {
	if w.x < gridColumns {
		w.row().cells[w.x] = r
	}
	w.x += ansi.StringWidth(string(r))
}

func (w *counterWatch) execute(b byte) {
	switch b {
	case '\r':
		w.x = 0
	case '\n':
		w.y++
	}
}

func (w *counterWatch) control(cmd ansi.Cmd, params ansi.Params) {
	first, _, _ := params.Param(0, 0)
	n := max(first, 1)
	switch cmd {
	case 'A':
		w.y -= n
	case 'B':
		w.y += n
	case 'C':
		w.x += n
	case 'D':
		w.x -= n
	case 'G':
		w.x = n - 1
	case 'H':
		column, _, _ := params.Param(1, 1)
		w.x, w.y = column-1, n-1
	case 'K':
		from := min(w.x, gridColumns)
		if first != 0 {
			from = 0
		}
		clear(w.row().cells[from:])
	}
	w.x = min(max(w.x, 0), gridColumns)
}
