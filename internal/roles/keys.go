package roles

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// keyFor returns the key that a name stands for, in its folded form.
func keyFor(name string) string {
	switch key := fold(name); key {
	case "tool", "allowedtools", "allowedtool", "allowtools":
		return "tools"
	case "disallowedtool", "disallowtools", "deniedtools", "denytools":
		return "disallowedtools"
	case "permissionsmode":
		return "permissionmode"
	case "hook":
		return "hooks"
	default:
		return key
	}
}

// isAlias reports whether f's name is not Claude Code's for its key, in any spelling.
func (f field) isAlias() bool { return fold(f.name) != f.key }

// restricts reports whether a role that lost this key could do more.
func restricts(key string) bool {
	return slices.Contains([]string{"tools", "disallowedtools", "permissionmode", "hooks", "isolation"}, key)
}

// isKnown reports whether Claude Code has this key.
func isKnown(key string) bool {
	return restricts(key) || slices.Contains([]string{
		"name", "description", "model", "effort", "color", "mcpservers", "autocompactwindow",
		"memory", "maxturns", "background", "skills", "initialprompt", "omitclaudemd",
	}, key)
}

// isPlausible reports whether the first line of f reads as a setting, and not
// as a sentence that begins with the name of one.
func (f field) isPlausible() bool {
	f.more = nil
	switch f.key {
	case "tools", "disallowedtools":
		if tools, err := f.tools(); err == nil {
			return tools != nil && (len(tools) == 0 || slices.ContainsFunc(tools, isKnownTool))
		}
		head, _, _ := strings.Cut(strings.TrimLeft(f.first, `["'!`), ",")
		return isKnownTool(head)
	case "hooks":
		return uncomment(f.first) == "" || strings.HasPrefix(f.first, "{")
	case "isolation":
		return fold(f.word()) == "worktree"
	case "permissionmode":
		return f.mode() != "" || len(strings.Fields(f.word())) <= 2
	case "model", "effort":
		return len(strings.Fields(f.word())) == 1
	}
	return false
}

// mistakenFor returns the restriction that a field of unknown key seems meant
// as, by its name and its value together, or "".
func (f field) mistakenFor() string {
	switch {
	case isKnown(f.key):
	case isNear(f.key, "permissionmode", "permissions", "mode", "defaultmode") && f.mode() != "":
		return "permissionMode"
	case isNear(f.key, "permissions") && strings.Contains(f.raw(), "deny"), f.key == "readonly" && f.word() == "true":
		return "disallowedTools"
	case isNear(f.key, "hooks") && mentionsGuard(f.raw()), f.key == fold(guardEvent):
		return "hooks"
	case isNear(f.key, "tools", "toolset", "allow", "allowedtools", "toolsallowed", "enabledtools", "availabletools", "permittedtools") && f.listsKnownTool():
		return "tools"
	case isNear(f.key, "deny", "disallow", "disallowedtools", "deniedtools", "blockedtools", "forbiddentools", "excludedtools", "disabledtools") && f.listsKnownTool():
		return "disallowedTools"
	}
	return ""
}

func (f field) isList() bool {
	_, err := f.tools()
	return err == nil
}

func (f field) listsKnownTool() bool {
	tools, _ := f.tools() // what is no list has none
	return slices.ContainsFunc(tools, isKnownTool)
}

// isNear reports whether word could be a slip of the fingers for one of the others.
func isNear(word string, others ...string) bool {
	letters := func(word string) []byte { return slices.Sorted(slices.Values([]byte(word))) }
	word = fold(word)
	return slices.ContainsFunc(others, func(other string) bool {
		other = fold(other)
		return slices.Equal(letters(word), letters(other)) || levenshtein.ComputeDistance(word, other) <= min(2, (len(other)-1)/2)
	})
}

// fold leaves of a word what all its spellings share: the letters and digits, in lower case.
func fold(word string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, word)
}

// match returns the choice that word is a spelling of, or "".
func match(word string, choices ...string) string {
	word = fold(word)
	if i := slices.IndexFunc(choices, func(choice string) bool { return fold(choice) == word }); i >= 0 {
		return choices[i]
	}
	return ""
}
