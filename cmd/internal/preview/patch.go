package preview

import (
	"errors"
	"slices"
	"strings"

	godiff "github.com/sourcegraph/go-diff/diff"
)

var errOtherLines = errors.New("does not have the lines that this changes")

// patch makes an agent's own diff anew against the file, since it may have little context or no indent.
func patch(before, hunks string, unread error) change {
	var after string
	if unread == nil {
		after, unread = applyHunks(before, hunks)
	}
	if unread != nil {
		return change{diff: hunks, blind: unread}
	}
	return change{diff: unified(before, after)}
}

// applyHunks applies a diff where it says. Its lines may lack an indent that they all share.
func applyHunks(text, diff string) (string, error) {
	hunks, err := godiff.ParseHunksOptions([]byte(diff), godiff.ParseOptions{KeepCR: true})
	if err != nil {
		return "", errOtherLines
	}
	lines := slices.Collect(strings.Lines(text))
	for _, h := range slices.Backward(hunks) {
		from := int(h.OrigStartLine - min(h.OrigLines, 1)) // an empty range is named by the line before it
		to := from + int(h.OrigLines)
		if from < 0 || to < from || to > len(lines) {
			return "", errOtherLines
		}
		body := slices.Collect(strings.Lines(string(h.Body)))
		indent, fits := missingIndent(lines[from:to], body)
		if !fits {
			return "", errOtherLines
		}
		lines = slices.Replace(lines, from, to, applyHunk(lines[from:to], body, indent)...)
	}
	return strings.Join(lines, ""), nil
}

// missingIndent compares a file's lines with what a hunk has for them, and returns the indent that it lacks.
func missingIndent(lines, hunk []string) (indent string, fits bool) {
	old := slices.DeleteFunc(slices.Clone(hunk), func(line string) bool { return line[0] == '+' })
	fits = slices.EqualFunc(lines, old, func(line, quoted string) bool {
		quoted = strings.TrimPrefix(quoted[1:], "\ufeff") // as the file is read
		lacks, found := strings.CutSuffix(strings.TrimSuffix(line, "\n"), strings.TrimSuffix(quoted, "\n"))
		if !isBlank(line) {
			indent = lacks
		}
		return found && isBlank(lacks)
	})
	return indent, fits
}

// applyHunk returns what becomes of the lines that a hunk fits.
func applyHunk(lines, hunk []string, indent string) (changed []string) {
	for _, line := range hunk {
		switch sign, text := line[0], line[1:]; {
		case sign == '-':
			lines = lines[1:]
		case sign != '+':
			changed, lines = append(changed, lines[0]), lines[1:]
		case isBlank(text):
			changed = append(changed, text)
		default:
			changed = append(changed, indent+text)
		}
	}
	return changed
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
