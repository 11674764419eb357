package rules

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"ciurma/supervisor/internal/shell"
)

// maxScript is the length of the longest command that a rule answers, in bytes.
const maxScript = 16 << 10

// A command is one program and its arguments, with their quotes removed.
type command []string

// split is [shell.Split] for a script that a person could read in full.
func split(script string) ([][]string, error) {
	if len(script) > maxScript {
		return nil, fmt.Errorf("more than %d KiB", maxScript>>10)
	}
	if strings.ContainsFunc(script, func(r rune) bool { return !unicode.IsPrint(r) && r != '\n' && r != '\t' }) {
		return nil, errors.New("an invisible character")
	}
	return shell.Split(script)
}

// wordBreak stands between words where a pattern is matched, so that the one word "npm test" is not the two.
const wordBreak = "\x00"

// literalStar stands for \* while a pattern is parsed. It is a letter, which the shell leaves alone.
const literalStar = "\U00010B00"

// commandPattern compiles the pattern of a rule for Bash, which is read as a command is.
func commandPattern(pattern string) (*regexp.Regexp, error) {
	if pattern == "" {
		pattern = "*"
	}
	commands, err := split(strings.ReplaceAll(withoutColon(pattern), `\*`, literalStar))
	switch {
	case err != nil:
		return nil, fmt.Errorf("it has %w, and such a command is always asked", err)
	case len(commands) > 1:
		return nil, errors.New("each part of a command is matched by itself, so give a rule for each")
	}
	expression := wildcard(strings.Join(commands[0], wordBreak), wordBreak)
	return regexp.Compile(strings.ReplaceAll(expression, literalStar, `\*`))
}

// wildcard returns the regular expression for a pattern in which * is any text.
// A last word of * may be absent too, so "ls *" matches "ls" and not "lsof".
func wildcard(pattern, space string) string {
	pattern, open := strings.CutSuffix(pattern, space+"*")
	expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
	if open {
		expression += "(?:" + space + ".*)?"
	}
	return "(?s)^" + expression + "$"
}

func matchesWildcard(pattern, text string) bool {
	matched, _ := regexp.MatchString(wildcard(pattern, " "), text) // it is quoted
	return matched
}

func (c command) matches(pattern string) bool {
	compiled, err := commandPattern(pattern)
	return err == nil && compiled.MatchString(strings.Join(c, wordBreak))
}
