// Package shell takes apart a script that does no more than its words say.
//
// It runs nothing and reads no file, so a wildcard stays as it is written.
package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Split returns the commands of a script that only chains and pipes plain ones, each as
// its words with their quotes removed. Otherwise the error names what else the script has.
func Split(script string) (commands [][]string, err error) {
	if strings.ContainsAny(script, "\r\x00") { // the parser drops some that a shell keeps
		return nil, errors.New("a carriage return or a NUL")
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
