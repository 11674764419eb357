package rules

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"ciurma/supervisor/internal/shell"
)

// The limits of a command that a rule answers.
const (
	maxScript = 16 << 10 // bytes
	maxDepth  = 3        // of shells within shells
)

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

// commandsOf returns the commands of a script, each followed by those that it hands to another shell.
// It returns nil if any of those scripts does more than its words say.
func commandsOf(script string, depth int) (all []command) {
	outer, err := split(script)
	if err != nil || depth > maxDepth {
		return nil
	}
	for _, c := range outer {
		all = append(all, c)
		for _, script := range command(c).scripts() {
			inner := commandsOf(script, depth+1)
			if inner == nil {
				return nil
			}
			all = append(all, inner...)
		}
	}
	return all
}

var shells = strings.Fields("ash bash dash fish ksh sh zsh")

// scripts returns the words that a command may have a shell run, as sh -c and eval do.
func (c command) scripts() []string {
	isOption := func(word string) bool { return strings.HasPrefix(word, "-") }
	i := slices.IndexFunc(c, func(word string) bool {
		return isOption(word) && !isOption(word[1:]) && strings.Contains(word, "c")
	})
	switch {
	case c[0] == "eval":
		return []string{strings.Join(c[1:], " ")}
	case i > 0 && isOption(c[1]) && slices.Contains(shells, path.Base(c[0])):
		return slices.DeleteFunc(slices.Clone(c[i:]), isOption)
	}
	return nil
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
