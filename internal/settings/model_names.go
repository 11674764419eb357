package settings

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// baseName returns a model's name without case and without a suffix such as "[1m]".
func baseName(model string) string {
	name, _, _ := strings.Cut(strings.ToLower(model), "[")
	return name
}

func words(model string) []string {
	return strings.FieldsFunc(baseName(model), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// family returns the family that an alias or a full name belongs to, or "".
func family(model string) string {
	for _, word := range words(model) {
		if slices.Contains([]string{"fable", "opus", "sonnet", "haiku"}, word) {
			return word
		}
	}
	return ""
}

func isFamilyAlias(model string) bool { return model != "" && baseName(model) == family(model) }

// isClaudeModel reports whether only Claude Code would understand the name.
// "anthropic/claude-…" is another CLI's way to ask for the same models.
func isClaudeModel(model string) bool {
	name := baseName(model)
	return isFamilyAlias(name) || strings.HasPrefix(name, "claude-") || slices.Contains([]string{"opusplan", "best", "default"}, name)
}

// allows reports whether the list has the model, a version that it extends, or
// its family. A family counts only if the list names none of its versions.
func allows(list []string, model string) bool {
	return slices.ContainsFunc(list, func(entry string) bool {
		if isFamilyAlias(entry) {
			return family(entry) == family(model) && newestOfFamily(list, entry) == ""
		}
		rest, extends := strings.CutPrefix(baseName(model), baseName(entry))
		return extends && (rest == "" || rest[0] == '-' || rest[0] == '@')
	})
}

// newestOfFamily returns the highest version in the list for a family alias. It
// returns "" if there is none, or if alias is not one.
func newestOfFamily(list []string, alias string) (newest string) {
	for _, entry := range list {
		isVersion := family(entry) == baseName(alias) && !isFamilyAlias(entry)
		if isVersion && (newest == "" || slices.Compare(version(entry), version(newest)) > 0) {
			newest = entry
		}
	}
	return newest
}

// version returns a name's major and minor version, and its date.
func version(model string) []int {
	const firstDate = 20000000
	parts := make([]int, 3)
	next := 0
	for _, word := range words(model) {
		switch number, err := strconv.Atoi(word); {
		case err != nil:
		case number >= firstDate:
			parts[2] = number
			return parts
		case next < 2:
			parts[next] = number
			next++
		}
	}
	return parts
}
