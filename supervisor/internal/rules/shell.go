package rules

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// maxScript is the length of the longest command that a rule answers, in bytes.
const maxScript = 16 << 10

// A command is one program and its arguments, with their quotes removed.
type command []string

// split returns the commands of a script that only chains and pipes plain ones.
// Otherwise the error names what else the script has.
func split(script string) (commands []command, err error) {
	if len(script) > maxScript {
		return nil, fmt.Errorf("more than %d KiB", maxScript>>10)
	}
	// Shells and the parser disagree on some of these, such as a carriage return.
	if strings.ContainsFunc(script, func(r rune) bool { return !unicode.IsPrint(r) && r != '\n' && r != '\t' }) {
		return nil, errors.New("an invisible character")
	}
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, fmt.Errorf("a mistake at %w", err)
	}
	var calls []*syntax.CallExpr
	syntax.Walk(file, func(node syntax.Node) bool {
		if what := unplain(node); what != "" && err == nil {
			err = errors.New(what)
		}
		if call, ok := node.(*syntax.CallExpr); ok {
			calls = append(calls, call)
		}
		return err == nil
	})
	if err != nil {
		return nil, err
	}
	for _, call := range calls {
		words, err := expand.Fields(&expand.Config{}, call.Args...) // with no variables and no files, it only unquotes
		if err != nil || len(words) != len(call.Args) {
			return nil, errors.New("a word that the shell expands")
		}
		commands = append(commands, words)
	}
	if commands == nil {
		return nil, errors.New("no program")
	}
	return commands, nil
}

// unplain names a node that makes a script do more than its words say.
func unplain(node syntax.Node) string {
	switch n := node.(type) {
	case nil, *syntax.File, *syntax.BinaryCmd, *syntax.CallExpr, *syntax.Lit:
	case *syntax.Stmt:
		return when(n.Background || n.Coprocess || n.Negated, "a & or a !")
	case *syntax.Word:
		return when(expandsBraces(n), "braces")
	case *syntax.SglQuoted:
		return when(n.Dollar, "a $ before a quote")
	case *syntax.DblQuoted:
		return when(n.Dollar, "a $ before a quote")
	case *syntax.Redirect:
		return when(!isHarmless(n), "a redirection")
	case *syntax.Assign:
		return "an assignment"
	case *syntax.Comment:
		return "a comment"
	case *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ParamExp, *syntax.ArithmExp:
		return "a substitution"
	default:
		return "more of the shell's syntax than && || ; and |"
	}
	return ""
}

func when(is bool, what string) string {
	if is {
		return what
	}
	return ""
}

func expandsBraces(word *syntax.Word) bool {
	parsed := *word
	syntax.SplitBraces(&parsed)
	return slices.ContainsFunc(parsed.Parts, func(part syntax.WordPart) bool {
		_, is := part.(*syntax.BraceExp)
		return is
	})
}

// isHarmless reports whether a redirection only joins the two outputs, or drops one.
func isHarmless(r *syntax.Redirect) bool {
	if r.N != nil && r.N.Value != "1" && r.N.Value != "2" {
		return false
	}
	switch target := r.Word.Lit(); r.Op {
	case syntax.DplOut:
		return target == "1" || target == "2"
	case syntax.RdrOut, syntax.AppOut:
		return target == "/dev/null"
	}
	return false // sh reads &> as the end of a command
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
	return "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + when(open, "(?:"+space+".*)?") + "$"
}

func matchesWildcard(pattern, text string) bool {
	matched, _ := regexp.MatchString(wildcard(pattern, " "), text) // it is quoted
	return matched
}

func (c command) matches(pattern string) bool {
	compiled, err := commandPattern(pattern)
	return err == nil && compiled.MatchString(strings.Join(c, wordBreak))
}
