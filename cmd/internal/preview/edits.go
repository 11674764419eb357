package preview

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"ciurma/internal/effect"
	"ciurma/internal/plain"
)

// A change is what an edit does to one file.
type change struct {
	remark string // such as "new file"
	diff   string // the hunks of a unified diff
	blind  error  // why the diff is not against the file, if it is not
}

func (b *builder) edits(edits []effect.Edit) string {
	titles := make([]string, len(edits))
	for i, e := range edits {
		c := b.change(e)
		lines := diffLines(c.diff)
		titles[i] = b.folder.name(e.Path)
		if e.MoveTo != "" {
			titles[i] += " → " + b.folder.name(e.MoveTo)
		}
		if c.remark != "" {
			titles[i] += " (" + c.remark + ")"
		}
		if len(lines) > 0 || c.blind == nil {
			titles[i] += " " + count(lines)
		}
		b.add(strong, "■ ", titles[i])
		if c.blind != nil {
			b.add(warning, "! ", "Not compared with the file, which "+c.blind.Error()+".")
		}
		b.lines = append(b.lines, lines...)
		b.loneDiff = len(edits) == 1 && c.blind == nil
	}
	if len(titles) == 1 {
		return titles[0]
	}
	return fmt.Sprintf("%d files: %s", len(titles), strings.Join(titles, ", "))
}

func (b *builder) change(e effect.Edit) change {
	content, err := b.read(e.Path)
	before, crlf := content, isCRLF(content)
	if crlf {
		before = toLF(before)
	}
	switch e.Op {
	case effect.Write:
		return write(before, e.Text, crlf, err)
	case effect.Replace:
		return replace(before, e, crlf, err)
	case effect.Delete:
		return change{remark: "deleted", diff: unified(before, ""), blind: err}
	case effect.Patch:
		if crlf && keepsCRLF(e.Text) {
			return patch(before, toLF(e.Text), err)
		}
		return patch(content, e.Text, err)
	case effect.ReplaceCell, effect.InsertCell, effect.DeleteCell:
		return editCell(before, e, err)
	}
	whole, _ := json.Marshal(e) // strings always encode
	return change{diff: string(whole), blind: errors.New("a newer ciurma would edit in this way")}
}

// isCRLF reports whether the text has lines, and they all end as on Windows. In such a
// file that goes without saying. In any other, each carriage return is shown.
func isCRLF(text string) bool {
	n := strings.Count(text, "\n")
	return n > 0 && strings.Count(text, "\r\n") == n
}

func keepsCRLF(hunks string) bool {
	for line := range strings.Lines(hunks) {
		if strings.HasPrefix(line, "+") && !isCRLF(line) {
			return false
		}
	}
	return true
}

func toLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func write(before, after string, crlf bool, unread error) change {
	switch {
	case errors.Is(unread, errMissing):
		return change{remark: "new file", diff: unified("", after)}
	case unread != nil:
		return change{remark: "overwritten", diff: unified("", after), blind: unread}
	case crlf && isCRLF(after):
		return change{diff: unified(before, toLF(after))}
	case crlf:
		return change{remark: "its CRLF line ends become LF", diff: unified(before, after)}
	}
	return change{diff: unified(before, after)}
}

func replace(before string, e effect.Edit, crlf bool, unread error) change {
	var c change
	replacements := e.Replacements
	if errors.Is(unread, errMissing) && len(replacements) > 0 && replacements[0].Old == "" {
		c.remark, unread = "new file", nil
	}
	after := before
	for _, r := range replacements {
		if crlf {
			r.Old, r.New = toLF(r.Old), toLF(r.New)
		}
		if unread == nil {
			after, unread = apply(after, r)
		}
	}
	if unread == nil {
		c.diff = unified(before, after)
		return c
	}
	if e.Text != "" && before != "" {
		c = patch(before, e.Text, nil)
		c.remark = "matched loosely"
		return c
	}
	c.blind = unread
	for _, r := range replacements {
		c.diff += bare(r)
	}
	return c
}

// apply makes a replacement, if there is just one way to. Its errors follow "the file".
func apply(text string, r effect.Replacement) (string, error) {
	n := strings.Count(text, r.Old)
	switch {
	case r.Old == "" && text != "":
		return "", errors.New("is not empty, and no text to replace is given")
	case n == 0:
		return "", errors.New("does not have this exact text: the edit may fail, or replace something like it")
	case n > 1 && !r.All:
		return "", fmt.Errorf("has this text %d times", n)
	case len(text)+n*(len(r.New)-len(r.Old)) > 2*maxFile:
		return "", errors.New("would grow past 16 MiB")
	case r.AndLineEnd && strings.Contains(text, r.Old+"\n"):
		r.Old += "\n"
	}
	return strings.ReplaceAll(text, r.Old, r.New), nil
}

// bare shows a replacement in full, with nothing of its file.
func bare(r effect.Replacement) string {
	header := "@@ once @@\n"
	if r.All {
		header = "@@ everywhere @@\n"
	}
	return header + prefixed("-", r.Old) + prefixed("+", r.New)
}

func prefixed(sign, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(sign + strings.TrimSuffix(line, "\n") + "\n")
	}
	return out.String()
}

func editCell(notebook string, e effect.Edit, unread error) change {
	if e.Op == effect.InsertCell {
		return change{remark: "new cell" + plain.Labelled(" after ", e.Cell), diff: unified("", wholeLines(e.Text))}
	}
	c := change{remark: "cell " + e.Cell, blind: unread}
	if e.Op == effect.DeleteCell {
		c.remark, e.Text = c.remark+" deleted", ""
	}
	source, found := cellSource(notebook, e.Cell)
	if unread == nil && !found {
		c.blind = errors.New("has no such cell")
	}
	c.diff = unified(wholeLines(source), wholeLines(e.Text))
	return c
}

// cellSource finds a notebook's cell by its id, or else by its place, as in "cell-0".
func cellSource(notebook, id string) (source string, found bool) {
	var parsed struct {
		Cells []struct {
			ID     string
			Source json.RawMessage // text, or a list of lines
		}
	}
	_ = json.Unmarshal([]byte(notebook), &parsed) // what is no notebook has no cells
	var raw json.RawMessage
	for i, cell := range parsed.Cells {
		if cell.ID == id || raw == nil && id == "cell-"+strconv.Itoa(i) {
			raw = cell.Source
		}
	}
	var lines []string
	if json.Unmarshal(raw, &lines) == nil {
		return strings.Join(lines, ""), true
	}
	err := json.Unmarshal(raw, &source)
	return source, err == nil
}

// wholeLines ends the last line, as a cell's source does not.
func wholeLines(text string) string { return prefixed("", text) }
