package roles

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"ciurma/internal/brackets"
)

// tools reads a list of tools, however it is written. It returns nil only if
// the list says, in so many words, every tool.
func (f field) tools() ([]string, error) {
	entries, err := splitOutsideBrackets(f.flatten(), func(r rune) bool { return r == ',' || r == ';' || r == '\n' })
	if err != nil {
		return nil, err
	}
	if len(entries) == 1 {
		switch strings.ToLower(entries[0]) {
		case "*", "all", "all tools", "inherit":
			return nil, nil
		case "none":
			return []string{}, nil
		}
	}
	tools := []string{}
	for _, entry := range entries {
		names, _ := splitOutsideBrackets(entry, unicode.IsSpace) // its brackets are balanced
		for _, name := range names {
			// Spaces separate tools too, but must not turn a sentence into a list.
			if !isTool(name) || len(names) > 1 && unicode.IsLower(rune(name[0])) && !strings.HasPrefix(name, "mcp__") {
				return nil, fmt.Errorf("%q is not a tool", entry)
			}
			tools = append(tools, properCase(name))
		}
	}
	return tools, nil
}

// flatten turns any form of list into one with commas. That also repairs a rule
// that YAML cut at the comma inside its brackets.
func (f field) flatten() string {
	// YAML would take a word that starts with ! or & for a tag or anchor, and drop it.
	words, err := splitOutsideBrackets(f.raw(), isListSyntax)
	if err == nil && !slices.ContainsFunc(words, isYAMLProperty) {
		if list, err := decode[[]string](f); err == nil {
			return strings.Join(list, ", ")
		}
		if text, err := decode[string](f); err == nil {
			return text
		}
	}
	var lines []string
	for line := range strings.Lines(f.raw()) {
		line = strings.TrimPrefix(uncomment(line), "- ")
		lines = append(lines, strings.TrimSuffix(strings.TrimPrefix(line, "["), "]"))
	}
	return strings.Join(lines, "\n")
}

func isListSyntax(r rune) bool { return r == ',' || r == '[' || unicode.IsSpace(r) }

func isYAMLProperty(word string) bool { return word[0] == '!' || word[0] == '&' }

// splitOutsideBrackets returns the entries of text, trimmed and unquoted. It
// leaves a rule such as "Bash(git diff:*, git log)" in one piece.
func splitOutsideBrackets(text string, isSeparator func(rune) bool) ([]string, error) {
	fields, matched := brackets.Round.Split(text, isSeparator)
	if !matched {
		return nil, errors.New("its brackets do not match")
	}
	var entries []string
	for _, field := range fields {
		if entry := strings.Trim(strings.TrimSpace(field), "\"'`"); entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func isTool(entry string) bool {
	name, rule, hasRule := strings.Cut(entry, "(")
	if name == "" || !unicode.IsLetter(rune(name[0])) || strings.HasSuffix(name, ":") || hasRule && !strings.HasSuffix(rule, ")") {
		return false
	}
	return !strings.ContainsFunc(name, func(r rune) bool { return isNotKeyRune(r) && !strings.ContainsRune("*.:/", r) })
}

// properCase spells a built-in tool the way Claude Code does, so that denying
// "write" denies something.
func properCase(entry string) string {
	name, _, _ := strings.Cut(entry, "(")
	for _, known := range []string{
		"Agent", "Bash", "Edit", "Glob", "Grep", "MultiEdit", "NotebookEdit", "Read",
		"Skill", "Task", "TodoWrite", "WebFetch", "WebSearch", "Write",
	} {
		if strings.EqualFold(name, known) {
			return known + entry[len(name):]
		}
	}
	return entry
}
