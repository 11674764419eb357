package tmux

import (
	"fmt"
	"regexp"
	"strings"
)

// A command is one tmux command, in the syntax of a configuration file.
type command string

// A script is commands that run in order, up to the first that fails.
type script []command

func (s script) String() string {
	parts := make([]string, len(s))
	for i, c := range s {
		parts[i] = string(c)
	}
	return strings.Join(parts, " ; ")
}

// cmd builds a command that gets each argument exactly as given. Some commands
// then expand an argument as a format: pass those through literal first.
func cmd(name string, args ...string) command {
	words := []string{name}
	for _, arg := range args {
		words = append(words, quote(arg))
	}
	return command(strings.Join(words, " "))
}

func quote(s string) string {
	var b strings.Builder
	for _, c := range []byte(s) {
		switch {
		case c == '"' || c == '\\' || c == '$' || c == '~':
			b.Write([]byte{'\\', c})
		case c < ' ' || c > '~':
			fmt.Fprintf(&b, `\%03o`, c)
		default:
			b.WriteByte(c)
		}
	}
	return `"` + b.String() + `"`
}

// literal keeps text from being read as a format, a style or a #(command).
func literal(text string) string { return strings.ReplaceAll(text, "#", "##") }

// answerPrefix tells our output from what a user's hooks may print.
const answerPrefix = "ciurma="

// show prints a format as an answer.
func show(format string) command { return cmd("display-message", "-p", answerPrefix+format) }

func answers(output string) []string {
	var found []string
	for line := range strings.Lines(output) {
		if answer, ok := strings.CutPrefix(line, answerPrefix); ok {
			found = append(found, strings.TrimSuffix(answer, "\n"))
		}
	}
	return found
}

// A condition is a format that expands to something other than "" or "0" if it holds.
type condition string

func has(variable string) condition { return condition("#{" + variable + "}") }

var escapeOperand = strings.NewReplacer("#", "##", ",", "#,", "}", "#}").Replace

func equal(variable, value string) condition {
	return condition("#{==:#{" + variable + "}," + escapeOperand(value) + "}")
}

func (c condition) and(other condition) condition { return "#{&&:" + c + "," + other + "}" }

func (c condition) or(other condition) condition { return "#{||:" + c + "," + other + "}" }

func (c condition) not() condition { return "#{?" + c + ",0,1}" }

// when runs commands if the condition holds for the target. A target that has
// gone is no error, but tmux may then look at another in its place.
func when(target string, c condition, then ...command) command {
	if target == "" {
		return cmd("if-shell", "-F", string(c), script(then).String())
	}
	return cmd("if-shell", "-F", "-t", target, string(c), script(then).String())
}

// either is when, with commands for the other case too.
func either(target string, c condition, then, otherwise script) command {
	return cmd("if-shell", "-F", "-t", target, string(c), then.String(), otherwise.String())
}

func unsetPane(target, option string) command {
	return cmd("set-option", "-pu", "-t", target, option)
}

func unsetWindow(target, option string) command {
	return cmd("set-option", "-wu", "-t", target, option)
}

func setPane(target, option, value string) command {
	return cmd("set-option", "-p", "-t", target, option, value)
}

func setWindow(target, option, value string) command {
	return cmd("set-option", "-w", "-t", target, option, value)
}

func setSession(target, option, value string) command {
	return cmd("set-option", "-t", target, option, value)
}

// isPaneID guards against targets such as "", which means the current pane.
var isPaneID = regexp.MustCompile(`^%\d+$`).MatchString
