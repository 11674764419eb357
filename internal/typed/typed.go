// Package typed reads values as people type them. What could mean two things
// is an error that says how to write it, and never a guess.
package typed

import (
	"os"
	"slices"
	"strings"
	"unicode"
)

// List splits at commas, semicolons and spaces. It is empty, and not nil, if there is nothing between them.
func List(texts ...string) []string {
	return append([]string{}, strings.FieldsFunc(strings.Join(texts, ","), func(r rune) bool {
		return r == ',' || r == ';' || unicode.IsSpace(r)
	})...)
}

// Choice returns the one of choices that text spells, whatever its case and
// however its words are joined. If there is none it returns text, for the caller to refuse.
func Choice(text string, choices ...string) string {
	if i := slices.IndexFunc(choices, func(choice string) bool { return letters(choice) == letters(text) }); i >= 0 {
		return choices[i]
	}
	return text
}

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// Name returns a name without the marks of a mention, as in "@alice:".
func Name(text string) string {
	return strings.TrimRight(strings.TrimPrefix(strings.TrimSpace(text), "@"), ":,")
}

// RequestID returns the id of a request for approval as it is stored, for "#4F2A91".
func RequestID(text string) string {
	return strings.ToLower(strings.TrimPrefix(strings.TrimSpace(text), "#"))
}

// Path fills in a leading ~/, which a shell leaves as it is in quotes or after an equals sign.
func Path(text string) string {
	home, err := os.UserHomeDir()
	if err != nil || !strings.HasPrefix(text, "~/") {
		return text
	}
	return home + text[1:]
}

// TaskID returns a task's id as it is stored, for "#7" or "07".
func TaskID(text string) string {
	id := strings.TrimPrefix(strings.TrimSpace(text), "#")
	if id == "" || strings.Trim(id, "0123456789") != "" {
		return text
	}
	return strings.TrimLeft(id[:len(id)-1], "0") + id[len(id)-1:]
}

// TaskIDs is TaskID for each entry of some lists.
func TaskIDs(lists ...string) []string {
	ids := List(lists...)
	for i, id := range ids {
		ids[i] = TaskID(id)
	}
	return ids
}
