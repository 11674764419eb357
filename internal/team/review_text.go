package team

import (
	"cmp"
	"fmt"
	"strings"

	"ciurma/internal/plain"
)

const (
	maxReview     = 64 << 10
	maxQuotedLine = 300
)

// A Comment is what the user says of one line of a diff, or of a whole file.
type Comment struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`    // in the new file, or in the old one if Removed; 0 for the whole file
	Removed bool   `json:"removed,omitempty"` // the line is one that the teammate took out
	Hunk    string `json:"hunk,omitempty"`    // the one that has the line, from its @@ on, however long
	Text    string `json:"text"`
}

// reviewText words a review. It quotes less of the hunks until it fits, and never cuts a comment.
func reviewText(comments []Comment) (string, error) {
	for _, around := range []int{20, 3, 0} {
		parts := []string{"The user reviewed your work. Deal with each comment in your worktree, and commit."}
		for i, c := range comments {
			parts = append(parts, plain.Lines(fmt.Sprintf("%d. %s", i+1, c.place()), c.quote(around), strings.TrimSpace(c.Text)))
		}
		if text := strings.Join(parts, "\n\n"); len(text) <= maxReview {
			return text, nil
		}
	}
	return "", Refusef("the review is over the limit of %d KiB: shorten or drop some comments", maxReview>>10)
}

func (c Comment) place() string {
	file := strings.ReplaceAll(plain.Text(c.File), "\n", "␊")
	switch {
	case c.Line == 0:
		return file
	case c.Removed:
		return fmt.Sprintf("%s:%d (a line that you removed)", file, c.Line)
	}
	return fmt.Sprintf("%s:%d", file, c.Line)
}

// quote gives the hunk's heading and the lines around the comment's, which it points at. Each
// has a margin, so that none can pass for the user's words.
func (c Comment) quote(around int) string {
	if c.Hunk == "" {
		return ""
	}
	lines := strings.Split(strings.TrimSuffix(c.Hunk, "\n"), "\n")
	at := c.indexIn(lines)
	var quoted []string
	for i, line := range lines {
		switch distance := max(i-at, at-i); {
		case i == at && i > 0:
			quoted = append(quoted, "> "+quotedLine(line))
		case i == 0 || distance <= around:
			quoted = append(quoted, "| "+quotedLine(line))
		case distance == around+1:
			quoted = append(quoted, "| …")
		}
	}
	return strings.Join(quoted, "\n")
}

func quotedLine(line string) string {
	return plain.Head(plain.Text(strings.TrimSuffix(line, "\r")), maxQuotedLine)
}

// indexIn finds the comment's line among those of its hunk. It is 0, the heading, if that is not there.
func (c Comment) indexIn(hunk []string) int {
	side, other := " +", "-"
	if c.Removed {
		side, other = " -", "+"
	}
	_, start, _ := strings.Cut(hunk[0], side)
	var number int
	_, _ = fmt.Sscanf(start, "%d", &number) // a hunk with no heading has no such line
	for i := 1; i < len(hunk) && number > 0; i++ {
		if mark := cmp.Or(hunk[i], " ")[:1]; mark == other || mark == `\` {
			continue
		}
		if number == c.Line {
			return i
		}
		number++
	}
	return 0
}
