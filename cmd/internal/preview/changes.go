package preview

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"ciurma/internal/plain"
)

const (
	maxPatchLines = 1_000_000
	maxShownLine  = 64 << 10
)

// Changes is a patch from git, laid out line by line: a list of its files if it has several, and then each with its hunks.
type Changes struct {
	Files []ChangedFile
	Lines []ChangeLine

	shown  []line // one for each of Lines
	digits int    // of the highest line number
}

// A ChangedFile is one file of a patch.
type ChangedFile struct {
	Path  string // as it is on disk, so not safe to show
	Title string // its path and what became of it, safe to show
	Start int    // the index of its FileTitle
	Hunks []int  // those of its HunkHeaders
}

// A ChangeLine says what one line of Changes is.
type ChangeLine struct {
	Kind LineKind
	File int // an index of Files

	Number int    // of a line of Code: in the file as it is now or, if it was removed, as it was
	Text   string // in a hunk, as git wrote it, so not safe to show

	hunk int     // the index of its HunkHeader
	next numbers // of the line after it
}

// numbers are a line's, in the file before the change and after.
type numbers struct{ before, after int }

// A LineKind is the part that a line has in Changes.
type LineKind int

// The kinds of line.
const (
	Remark    LineKind = iota // a gap, or git's word on a missing newline
	FileEntry                 // in the list of files
	FileTitle
	HunkHeader
	Code
)

// A Patch is what git diff printed, with the prefixes a/ and b/.
type Patch struct {
	Label string // stands before the path of each of its files
	Text  string
}

// ReadChanges lays out patches, one after the other.
//
// It goes by the first characters of each line, which no file's content can choose. go-diff
// would take a removed "-- a" above an added "++ b" for the beginning of another file, and
// go-gitdiff builds its tables, and net/mail's, as every ciurma process starts.
func ReadChanges(patches ...Patch) (*Changes, error) {
	var files []Patch
	lines := 0
	for _, p := range patches {
		if lines += strings.Count(p.Text, "\n"); lines > maxPatchLines {
			return nil, errors.New("the diff is over the limit of a million lines: read it with 'ciurma diff'")
		}
		for _, text := range splitBefore(p.Text, "diff --git ") {
			files = append(files, Patch{p.Label, text})
		}
	}
	c := &Changes{}
	if len(files) == 1 {
		c.addFile(files[0])
		return c, nil
	}
	for i := range files {
		c.add(ChangeLine{Kind: FileEntry, File: i}, line{})
	}
	for i, file := range files {
		c.add(ChangeLine{File: i}, line{})
		c.addFile(file)
		c.shown[i].text = c.Files[i].Title
	}
	return c, nil
}

// splitBefore cuts text before each line that begins with prefix.
func splitBefore(text, prefix string) (parts []string) {
	for text != "" {
		end := strings.Index(text, "\n"+prefix) + 1
		if end == 0 {
			end = len(text)
		}
		parts, text = append(parts, text[:end]), text[end:]
	}
	return parts
}

func (c *Changes) add(l ChangeLine, shown line) {
	c.Lines, c.shown = append(c.Lines, l), append(c.shown, shown)
}

func (c *Changes) addFile(p Patch) {
	parts := splitBefore(p.Text, "@@ ")
	file, start := len(c.Files), len(c.Lines)
	c.add(ChangeLine{Kind: FileTitle, File: file}, line{style: strong, gutter: "■ "})
	var hunks []int
	for _, hunk := range parts[1:] {
		hunks = append(hunks, len(c.Lines))
		c.addHunk(file, hunk)
	}
	path, notes := readHeader(parts[0])
	if len(parts) > 1 {
		notes = append(notes, count(c.shown[start:]))
	}
	title := oneLine(p.Label + path + "  (" + strings.Join(notes, ", ") + ")")
	c.Files, c.shown[start].text = append(c.Files, ChangedFile{Path: path, Title: title, Start: start, Hunks: hunks}), title
}

func (c *Changes) addHunk(file int, hunk string) {
	start, spans := len(c.Lines), append(strings.SplitN(hunk, " ", 4), "", "")
	next := numbers{firstLine(spans[1]), firstLine(spans[2])}
	for text := range strings.Lines(hunk) {
		l := ChangeLine{Kind: Code, File: file, Number: next.after, Text: strings.TrimSuffix(text, "\n"), hunk: start}
		switch text[0] {
		case '@':
			l.Kind = HunkHeader
		case '\\':
			l.Kind = Remark
		case '-':
			l.Number = next.before
			next.before++
		case '+':
			next.after++
		default:
			next = numbers{next.before + 1, next.after + 1}
		}
		l.next = next
		c.Lines = append(c.Lines, l)
	}
	c.shown = append(c.shown, diffLines(hunk)...)
	c.digits = max(c.digits, len(strconv.Itoa(max(next.before, next.after)-1)))
}

// firstLine reads the 12 in "-12,5".
func firstLine(span string) int {
	first, _, _ := strings.Cut(strings.TrimLeft(span, "-+"), ",")
	n, _ := strconv.Atoi(first) // git wrote it
	return n
}

// readHeader returns a file's path, and what git says of it above its hunks.
func readHeader(header string) (path string, notes []string) {
	var oldMode string
	for text := range strings.SplitSeq(header, "\n") {
		var value string
		has := func(key string) (found bool) {
			value, found = strings.CutPrefix(text, key)
			return found
		}
		switch {
		case has("diff --git "): // the two names are as long as each other, or "rename to" follows
			path = strings.TrimPrefix(unquote(value[:len(value)/2]), "a/")
		case has("rename to "), has("copy to "):
			path = unquote(value)
		case has("rename from "):
			notes = append(notes, "renamed from "+unquote(value))
		case has("copy from "):
			notes = append(notes, "copied from "+unquote(value))
		case has("new file mode "):
			notes = append(notes, "new "+kindOfFile(value))
		case has("deleted file mode "):
			notes = append(notes, "deleted "+kindOfFile(value))
		case has("old mode "):
			oldMode = value
		case has("new mode "):
			notes = append(notes, kindOfFile(oldMode)+" → "+kindOfFile(value))
		case has("Binary files "), has("GIT binary patch"):
			notes = append(notes, "binary, not shown")
		}
	}
	return path, notes
}

func unquote(name string) string {
	if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return unquoted
	}
	return name
}

func kindOfFile(mode string) string {
	switch mode {
	case "100755":
		return "executable"
	case "120000":
		return "link"
	case "160000":
		return "submodule"
	}
	return "file"
}

// Count says how many lines are added and removed.
func (c *Changes) Count() string { return count(c.shown) }

// HunkAround returns the hunk that has line i, in git's format. Of a long one it
// returns the part around that line, as a hunk of its own, and it cuts long lines.
func (c *Changes) HunkAround(i int) string {
	const around, longestLine = 50, 1 << 10
	start := c.Lines[i].hunk
	from, to := max(start+1, i-around), i+1
	inHunk := func(i int) bool { return i < len(c.Lines) && c.Lines[i].hunk == start }
	for to <= i+around && inHunk(to) {
		to++
	}
	lines := []string{c.Lines[start].Text}
	if from > start+1 || inHunk(to) {
		first, last := c.Lines[from-1].next, c.Lines[to-1].next
		lines[0] = fmt.Sprintf("@@ -%d,%d +%d,%d @@", first.before, last.before-first.before, first.after, last.after-first.after)
	}
	for _, l := range c.Lines[from:to] {
		lines = append(lines, plain.Head(l.Text, longestLine))
	}
	return strings.Join(lines, "\n")
}

// Rows returns line i in rows of at most width columns.
func (c *Changes) Rows(i, width int, coloured bool) []string {
	l := c.shown[i]
	l.text = plain.Cut(l.text, maxShownLine, "… (cut here: 'ciurma diff' has the rest)")
	if c.Lines[i].Kind == Code {
		l.gutter = fmt.Sprintf("%*d %s", c.digits, c.Lines[i].Number, l.gutter)
	}
	rows, _ := (&Preview{lines: []line{l}}).Rows(width, coloured)
	return rows
}
