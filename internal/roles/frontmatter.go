package roles

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"ciurma/internal/frontmatter"
)

var errInBody = errors.New(`this comes after the closing "---", where it limits nothing: move it up`)

// A field is one key of the front matter, with its text not yet interpreted.
type field struct {
	name  string // as it is written
	key   string // what the name stands for: see keyFor
	line  int
	first string   // the rest of the key's line
	more  []string // the lines that continue it
}

// A frontMatter is a role file taken apart. A broken one still has fields, so
// that the role has a name.
type frontMatter struct {
	fields []field
	body   string

	problem error
	line    int // of the problem
}

// split takes a file apart. Its stem is its name without the extension.
func split(stem, text string) frontMatter {
	head, body, err := frontmatter.Cut(text)
	switch {
	case errors.Is(err, frontmatter.ErrNone):
		return findMisplaced(stem, body.Lines)
	case err != nil:
		return frontMatter{fields: group(head.Lines, head.First), problem: err, line: 1}
	}
	m := frontMatter{fields: freeSlipped(group(head.Lines, head.First)), body: strings.TrimSpace(body.String())}
	if i := m.findLeftBehind(body.Lines); i >= 0 {
		m.problem, m.line = errInBody, body.First+i
	}
	return m
}

// findMisplaced tells a role whose front matter is not at the top from a
// README, which may well show one in a code block.
func findMisplaced(stem string, lines []string) frontMatter {
	at := slices.IndexFunc(lines, func(line string) bool { return startsField(line, "name") })
	if at >= 0 && slices.ContainsFunc(lines, func(line string) bool { return startsField(line, "description") }) {
		fields := group(lines[at:at+1], at+1)
		if fields[0].word() == stem || !strings.Contains(strings.Join(lines[:at], "\n"), "```") {
			return frontMatter{fields: fields, problem: frontmatter.ErrNotFirst, line: at + 1}
		}
	}
	return frontMatter{problem: frontmatter.ErrNone, line: 1}
}

func startsField(line, name string) bool { return strings.HasPrefix(line, name+":") }

// findLeftBehind returns the line of a restriction that the front matter lacks,
// among the keys that the body begins with, or -1. It was then closed too early.
func (m frontMatter) findLeftBehind(body []string) int {
	for i, line := range body {
		switch f, isKey := cutKey(line); {
		case !isNotBlank(line) || strings.TrimSpace(line) == frontmatter.Fence:
		case !isKey || f.isCapitalized():
			return -1
		case restricts(f.key) && f.isPlausible() && !declares(m.fields, f.key):
			return i
		}
	}
	return -1
}

func declares(fields []field, key string) bool {
	return slices.ContainsFunc(fields, func(f field) bool { return f.key == key })
}

// group gathers lines into fields. firstLine is the number of lines[0].
func group(lines []string, firstLine int) []field {
	var fields []field
	margin := ""
	for i, line := range lines {
		if len(fields) == 0 {
			margin = line[:frontmatter.Indent(line)]
		}
		line = strings.TrimPrefix(line, margin)
		next, isKey := cutKey(line)
		switch last := len(fields) - 1; {
		case isKey && (last < 0 || frontmatter.Indent(line) == 0 && !fields[last].quotes(next)):
			next.line = firstLine + i
			fields = append(fields, next)
		case last < 0:
		case strings.HasPrefix(line, "#"):
			fields[last].more = append(fields[last].more, "") // so that the lines keep their numbers
		default:
			fields[last].more = append(fields[last].more, line)
		}
	}
	return fields
}

// cutKey reads a line of the form "key: value". It forgives "=" and the full-width
// colon, and in a restriction at the margin also a bullet or a missing colon.
func cutKey(line string) (field, bool) {
	if f, ok := cutKeyAt(line, ":=："); ok || frontmatter.Indent(line) > 0 {
		return f, ok
	}
	f, ok := cutKeyAt(strings.TrimLeft(line, "-* "), ":; \t")
	return f, ok && restricts(f.key) && f.key != "hooks" && f.first != "" && !f.isCapitalized() && f.isPlausible()
}

func cutKeyAt(line, separators string) (field, bool) {
	at := strings.IndexAny(line, separators)
	if at < 0 {
		return field{}, false
	}
	_, width := utf8.DecodeRuneInString(line[at:])
	name := strings.TrimFunc(line[:at], isDecoration)
	f := field{name: name, key: keyFor(name), first: strings.TrimSpace(line[at+width:])}
	if restricts(f.key) {
		name = strings.ReplaceAll(name, " ", "")
	}
	return f, name != "" && unicode.IsLetter(rune(name[0])) && !strings.ContainsFunc(name, isNotKeyRune)
}

// quotes reports whether f is a description, and next only looks like a key:
// descriptions often hold sample dialogues, pasted in without any indentation.
func (f field) quotes(next field) bool {
	if f.key != "description" || next.isPlausible() || next.mistakenFor() != "" {
		return false
	}
	inProse := slices.ContainsFunc(f.more, func(line string) bool { return isNotBlank(line) && frontmatter.Indent(line) == 0 })
	if isKnown(next.key) && !next.isAlias() {
		return inProse && next.isCapitalized()
	}
	return inProse || next.isCapitalized() || next.key == "user" || next.key == "assistant"
}

func (f field) isCapitalized() bool { return unicode.IsUpper(rune(f.name[0])) }

// isDecoration is true of what may stand round a key: spaces, quotes, and
// characters that cannot be seen.
func isDecoration(r rune) bool {
	return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || strings.ContainsRune("\"'`", r)
}

func isNotKeyRune(r rune) bool {
	return r != '-' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

func isNotBlank(line string) bool { return strings.TrimSpace(line) != "" }
