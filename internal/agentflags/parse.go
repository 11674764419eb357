package agentflags

import (
	"fmt"
	"slices"
	"strings"
)

// Parse reads agent flags as the user gave them, and refuses what no member can have.
func (t Table) Parse(args []string) (line Line, prompt string, err error) {
	line, words := t.Split(args)
	for _, use := range line {
		switch {
		case use.Refused != "":
			return nil, "", fmt.Errorf("a member cannot have %s's %s, because %s", t.Agent, use.Name(), use.Refused)
		case use.Takes == None && use.Values != nil && use.Unknown == "":
			return nil, "", fmt.Errorf("%s takes no value", use.Name())
		case use.Takes >= One && use.Values == nil:
			return nil, "", fmt.Errorf("%s needs a value", use.Name())
		}
	}
	switch {
	case len(words) == 0, slices.Equal(words, []string{"."}): // which is the folder that it has anyway
		return line, "", nil
	case len(words) == 1 && t.Prompt && words[0] != "-" && !slices.Contains(strings.Fields(t.Commands), words[0]):
		return line, words[0], nil
	}
	return nil, "", fmt.Errorf("%.40q is not a flag, and a member runs none of %s's subcommands: give a prompt before --, and to go back to a conversation use %s",
		words[0], t.Agent, t.Resume)
}

// Split divides a command line into its flags and its other words, and judges neither.
func (t Table) Split(args []string) (line Line, words []string) {
	for len(args) > 0 && args[0] != "--" {
		if IsFlag(args[0]) {
			var uses Line
			uses, args = t.Next(args)
			for _, use := range uses {
				line = line.with(use)
			}
		} else {
			words, args = append(words, args[0]), args[1:]
		}
	}
	if len(args) > 0 {
		words = append(words, args[1:]...)
	}
	return line, words
}

// with adds a use to a line that is being read. A switch may be written
// --name=true, and --name=false takes it back.
func (l Line) with(use Use) Line {
	if use.Takes == None && use.Unknown == "" && use.Values != nil {
		switch use.Values[0] {
		case "true":
			use.Values = nil
		case "false":
			return slices.DeleteFunc(l, func(earlier Use) bool { return earlier.Names == use.Names })
		}
	}
	return append(l, use)
}

// Next reads the flag that args begins with, and its values. Short flags that
// are written together, as in -cd, give a use each.
func (t Table) Next(args []string) (uses Line, rest []string) {
	arg, rest := args[0], args[1:]
	name, value, attached := strings.Cut(arg, "=")
	if short := !strings.HasPrefix(arg, "--"); short && len(name) > 2 {
		name, value, attached = arg[:2], arg[2:], true
		if f, known := t.Find(name); known && f.Takes == None && value[0] != '-' {
			uses, rest = t.Next(append([]string{"-" + value}, rest...))
			return append(Line{{Flag: f}}, uses...), rest
		}
	}
	f, known := t.Find(name)
	use, n := Use{Flag: f}, 0
	if !known {
		use.Unknown = arg
	}
	switch {
	case attached && known:
		use.Values = []string{value}
	case attached || len(rest) == 0:
	case !known:
		n = untilFlag(rest)
	case f.Takes == Optional:
		n = untilFlag(rest[:1])
	case f.Takes == List:
		n = 1 + untilFlag(rest[1:])
	case f.Takes != None:
		n = 1 // even if it begins with a dash
	}
	use.Values = append(use.Values, rest[:n]...)
	return Line{use}, rest[n:]
}

// untilFlag counts the arguments before the first flag.
func untilFlag(args []string) (n int) {
	for n < len(args) && !IsFlag(args[n]) {
		n++
	}
	return n
}

// IsFlag tells a flag from a text that begins with a dash, such as "- be brief".
func IsFlag(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return len(name) > 1 && name[0] == '-' && !strings.ContainsAny(name, " \t\n")
}
