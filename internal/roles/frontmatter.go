package roles

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	errNotARole = errors.New("no front matter")
	errUnclosed = errors.New(`the front matter has no closing "---"`)
)

// A field is one key of the front matter, with its text not yet interpreted.
type field struct {
	key   string // without case, hyphens or underscores
	line  int
	first string   // the rest of the key's line
	more  []string // the lines that continue it
}

// split divides a role file into its fields and its body. With errUnclosed it
// still returns fields, so that the broken role has a name.
func split(text string) (fields []field, body string, err error) {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	start := slices.IndexFunc(lines, isNotBlank)
	if start < 0 || strings.TrimSpace(lines[start]) != "---" {
		return nil, "", errNotARole
	}
	inside := lines[start+1:]
	end := slices.IndexFunc(inside, func(line string) bool {
		return strings.TrimSpace(line) == "---" && indent(line) <= indent(lines[start])
	})
	if end < 0 {
		return group(inside, start+2), "", errUnclosed
	}
	return group(inside[:end], start+2), strings.TrimSpace(strings.Join(inside[end+1:], "\n")), nil
}

// group gathers lines into fields. firstLine is the number of lines[0].
func group(lines []string, firstLine int) []field {
	var fields []field
	margin := ""
	for i, line := range lines {
		if len(fields) == 0 {
			margin = line[:indent(line)]
		}
		line = strings.TrimPrefix(line, margin)
		next, isKey := cutKey(line)
		switch last := len(fields) - 1; {
		case isKey && (last < 0 || !fields[last].continuesWith(line, next.key)):
			next.line = firstLine + i
			fields = append(fields, next)
		case last >= 0 && !strings.HasPrefix(line, "#"):
			fields[last].more = append(fields[last].more, line)
		}
	}
	return fields
}

// cutKey reads a line of the form "key: value". It forgives "=" and the
// full-width colon.
func cutKey(line string) (field, bool) {
	at := strings.IndexAny(line, ":=：")
	if at < 0 {
		return field{}, false
	}
	_, width := utf8.DecodeRuneInString(line[at:])
	name, value := strings.Trim(strings.TrimSpace(line[:at]), `"'`), line[at+width:]
	if name == "" || !unicode.IsLetter(rune(name[0])) || strings.ContainsFunc(name, isNotKeyRune) {
		return field{}, false
	}
	key := strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(name))
	return field{key: key, first: strings.TrimSpace(value)}, true
}

// continuesWith reports whether a line that looks like a key belongs to f.
func (f field) continuesWith(line, key string) bool {
	switch {
	case indent(line) > 0:
		// A restriction that slipped to the right must not vanish into the text above it.
		return !restricts(key) || f.first == "" || f.isBlock()
	case isKnown(key):
		return false
	}
	// Descriptions often hold sample dialogues, pasted in without any indentation.
	inProse := slices.ContainsFunc(f.more, func(line string) bool { return isNotBlank(line) && indent(line) == 0 })
	return f.key == "description" && (inProse || unicode.IsUpper(rune(line[0])) || key == "user" || key == "assistant")
}

func restricts(key string) bool { return key == "tools" || key == "disallowedtools" }

func isKnown(key string) bool {
	switch key {
	case "name", "description", "tools", "disallowedtools", "allowedtools", "model", "permissionmode", "effort",
		"color", "memory", "maxturns", "background", "isolation", "skills", "mcpservers", "hooks", "initialprompt":
		return true
	}
	return false
}

func isNotKeyRune(r rune) bool {
	return r != '-' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

func isNotBlank(line string) bool { return strings.TrimSpace(line) != "" }

func indent(line string) int { return len(line) - len(strings.TrimLeftFunc(line, unicode.IsSpace)) }
