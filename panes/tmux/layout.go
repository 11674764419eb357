package tmux

import (
	"fmt"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"ciurma/panes/internal/layout"
)

// A layout string is a checksum and a cell. A cell is "WxH,X,Y" and then
// ",PANE", or "{CELL,...}" for parts side by side, or "[CELL,...]" for a stack.
var cellHead = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d+)x(\d+),(\d+),(\d+)(?:,(\d+)|([{[]))`) })

func parseLayout(text string) (layout.Cell, error) {
	_, body, _ := strings.Cut(text, ",")
	cell, rest, ok := parseCell(body)
	if !ok || rest != "" {
		return layout.Cell{}, fmt.Errorf("unknown tmux layout %q", text)
	}
	return cell, nil
}

func parseCell(text string) (cell layout.Cell, rest string, ok bool) {
	m := cellHead().FindStringSubmatch(text)
	if m == nil {
		return cell, "", false
	}
	for i, field := range []*int{&cell.Width, &cell.Height, &cell.X, &cell.Y} {
		*field, _ = strconv.Atoi(m[i+1])
	}
	rest = text[len(m[0]):]
	switch m[6] {
	case "{":
		cell.Direction = layout.Across
		cell.Parts, rest, ok = parseParts(rest, "}")
	case "[":
		cell.Direction = layout.Down
		cell.Parts, rest, ok = parseParts(rest, "]")
	default:
		cell.Pane, ok = "%"+m[5], true
	}
	return cell, rest, ok
}

func parseParts(text, closer string) (parts []layout.Cell, rest string, ok bool) {
	for more := true; more; text, more = strings.CutPrefix(rest, ",") {
		var part layout.Cell
		if part, rest, ok = parseCell(text); !ok {
			return nil, "", false
		}
		parts = append(parts, part)
	}
	rest, ok = strings.CutPrefix(rest, closer)
	return parts, rest, ok
}

func formatLayout(cell layout.Cell) string {
	body := formatCell(cell)
	var sum uint16
	for _, c := range []byte(body) {
		sum = bits.RotateLeft16(sum, -1) + uint16(c)
	}
	return fmt.Sprintf("%04x,%s", sum, body)
}

func formatCell(c layout.Cell) string {
	head := fmt.Sprintf("%dx%d,%d,%d", c.Width, c.Height, c.X, c.Y)
	var parts []string
	for _, part := range c.Parts {
		parts = append(parts, formatCell(part))
	}
	switch {
	case c.Direction == layout.Across:
		return head + "{" + strings.Join(parts, ",") + "}"
	case c.Direction == layout.Down:
		return head + "[" + strings.Join(parts, ",") + "]"
	case c.Pane != "":
		return head + "," + strings.TrimPrefix(c.Pane, "%")
	}
	return head
}
