package globs

import (
	"slices"
	"strings"
	"unicode"
)

// maxChoices bounds what the braces of one pattern may expand to.
const maxChoices = 256

// expand returns the brace-free patterns that pattern stands for, or false if
// there are too many.
func expand(pattern string) ([]string, bool) {
	marks := firstBraces(pattern)
	if marks == nil {
		return []string{pattern}, true
	}
	before, after := pattern[:marks[0]], pattern[marks[len(marks)-1]+1:]
	var all []string
	for i := range len(marks) - 1 {
		choices, ok := expand(before + pattern[marks[i]+1:marks[i+1]] + after)
		all = append(all, choices...)
		if !ok || len(all) > maxChoices {
			return nil, false
		}
	}
	return all, true
}

// firstBraces returns the offsets of the first "{", its commas and its "}".
func firstBraces(pattern string) (marks []int) {
	depth, inClass := 0, false
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case inClass || c == '[':
			inClass = c != ']'
		case c == '{':
			depth++
			if depth == 1 {
				marks = append(marks, i)
			}
		case c == ',' && depth == 1:
			marks = append(marks, i)
		case c == '}' && depth == 1:
			return append(marks, i)
		case c == '}' && depth > 1:
			depth--
		}
	}
	return nil
}

// A token is one step through a name: a star, or one character out of a set.
type token struct {
	star    bool
	negated bool
	spans   []span
}

type span struct{ low, high rune }

func (t token) matches(r rune) bool {
	return t.negated != slices.ContainsFunc(t.spans, func(s span) bool { return s.low <= r && r <= s.high })
}

func (t token) matchesInAnyCase(r rune) bool {
	return t.matches(r) || t.matches(unicode.ToLower(r)) || t.matches(unicode.ToUpper(r))
}

// tokenize reads one path element that has no braces.
func tokenize(element string) []token {
	var tokens []token
	for rest := []rune(element); len(rest) > 0; {
		var next token
		switch rest[0] {
		case '*':
			next, rest = token{star: true}, rest[1:]
		case '?':
			next, rest = token{negated: true}, rest[1:]
		case '[':
			next, rest = class(rest[1:])
		default:
			var r rune
			r, rest = character(rest)
			next = token{spans: []span{{r, r}}}
		}
		tokens = append(tokens, next)
	}
	return tokens
}

// class reads what follows a "[".
func class(text []rune) (set token, rest []rune) {
	if len(text) > 0 && (text[0] == '!' || text[0] == '^') {
		set.negated, text = true, text[1:]
	}
	for len(text) > 0 && text[0] != ']' {
		var s span
		s.low, text = character(text)
		s.high = s.low
		if len(text) > 1 && text[0] == '-' && text[1] != ']' {
			s.high, text = character(text[1:])
		}
		set.spans = append(set.spans, s)
	}
	return set, text[min(1, len(text)):]
}

func character(text []rune) (r rune, rest []rune) {
	if text[0] == '\\' && len(text) > 1 {
		return text[1], text[2:]
	}
	return text[0], text[1:]
}

// escape returns the pattern that matches path and nothing else.
func escape(path string) string {
	var pattern strings.Builder
	for _, r := range path {
		if strings.ContainsRune(`\*?[]{}`, r) {
			pattern.WriteByte('\\')
		}
		pattern.WriteRune(r)
	}
	return pattern.String()
}

// unescape returns the one name that an element matches, if it has no wildcard.
func unescape(element string) (name string, plain bool) {
	var runes []rune
	for rest := []rune(element); len(rest) > 0; {
		if strings.ContainsRune("*?[", rest[0]) {
			return "", false
		}
		var r rune
		r, rest = character(rest)
		runes = append(runes, r)
	}
	return string(runes), true
}
