package opencode

import (
	"slices"
	"strings"

	"ciurma/internal/team"
)

// Parse implements agent.Driver.
func (Driver) Parse(words []string) (o team.Options, err error) {
	line := commandLine(slices.Clone(words))
	for _, flag := range []string{"--port", "--hostname", "--mdns", "--mdns-domain", "--cors"} {
		if line.takeSwitch(flag) {
			return o, team.Usagef("ciurma keeps a member's OpenCode server private, so it cannot have %s", flag)
		}
	}
	if line.takeSwitch("--fork") || line.takeSwitch("--mini") {
		return o, team.UsageError("a member needs OpenCode's ordinary screen and session, so it cannot have --mini or --fork")
	}
	o.Model = line.takeValue("-m", "--model")
	if line.takeSwitch("--auto") {
		o.Mode = team.ModeBypass
	}
	switch name := line.takeValue("--agent"); name {
	case "":
	case planAgent:
		o.Mode = team.ModePlan
	default:
		line = append(line, "--agent", name)
	}
	o.Args = line
	return o, nil
}

// wishes are the words that the driver carries out itself, through the API.
type wishes struct {
	agent, session, prompt string
	latest                 bool // carry on the folder's latest session
	rest                   []string
}

func readWishes(words []string) (w wishes) {
	line := commandLine(slices.Clone(words))
	w.agent, w.session, w.prompt = line.takeValue("--agent"), line.takeValue("-s", "--session"), line.takeValue("--prompt")
	w.latest = line.takeSwitch("-c", "--continue")
	w.rest = line
	return w
}

// A commandLine is words that flags can be taken out of.
type commandLine []string

// takeSwitch removes every use of a flag with no value, and reports whether it ends up on.
func (c *commandLine) takeSwitch(names ...string) (on bool) {
	*c = slices.DeleteFunc(*c, func(word string) bool {
		name, value, _ := strings.Cut(word, "=")
		found := slices.Contains(names, name)
		if found {
			on = value != "false"
		}
		return found
	})
	return on
}

// takeValue removes every use of a flag with a value, and returns the last value.
func (c *commandLine) takeValue(names ...string) (value string) {
	var rest commandLine
	for words := *c; len(words) > 0; words = words[1:] {
		name, inline, hasInline := strings.Cut(words[0], "=")
		switch {
		case !slices.Contains(names, name):
			rest = append(rest, words[0])
		case hasInline:
			value = inline
		case len(words) > 1:
			words = words[1:]
			value = words[0]
		}
	}
	*c = rest
	return value
}
