package preview

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"ciurma/internal/plain"
)

// unified returns the hunks that turn one text into another.
func unified(before, after string) string {
	_, hunks, _ := strings.Cut(string(diff.Diff("", []byte(before), "", []byte(after))), "+++ \n")
	return hunks
}

// diffLines lays out hunks.
func diffLines(hunks string) []line {
	var lines []line
	for text := range strings.Lines(hunks) {
		text = plain.Exact(strings.TrimSuffix(text, "\n"))
		switch sign := text[:min(len(text), 1)]; sign {
		case "+":
			lines = append(lines, line{style: added, gutter: "+ ", text: text[1:]})
		case "-":
			lines = append(lines, line{style: removed, gutter: "- ", text: text[1:]})
		case " ":
			lines = append(lines, line{style: unchanged, gutter: "  ", text: text[1:]})
		case "@":
			lines = append(lines, line{style: faint, text: text})
		default:
			lines = append(lines, line{text: text})
		}
	}
	showBlankChanges(lines)
	return lines
}

// showBlankChanges marks the blanks of the changed lines that look the same and are not.
func showBlankChanges(lines []line) {
	looks := func(l line) string { return strings.TrimRight(expandTabs(l.text), " ") }
	first, differ := map[string]string{}, map[string]bool{}
	for _, l := range lines {
		if !l.changed() {
			continue
		}
		if text, seen := first[looks(l)]; !seen {
			first[looks(l)] = l.text
		} else if text != l.text {
			differ[looks(l)] = true
		}
	}
	for i, l := range lines {
		if l.changed() && differ[looks(l)] {
			lines[i].text = showBlanks(l.text)
		}
	}
}

func (l line) changed() bool { return l.style == added || l.style == removed }

// count says how many lines are added and removed.
func count(lines []line) string {
	n := map[style]int{}
	for _, l := range lines {
		n[l.style]++
	}
	return fmt.Sprintf("+%d -%d", n[added], n[removed])
}
