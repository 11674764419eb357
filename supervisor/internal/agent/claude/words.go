package claude

import (
	"slices"
	"strings"

	"ciurma/internal/team"
)

// Parse implements agent.Driver. Of a flag given twice Claude Code keeps the
// last, so those that the driver also sets are taken out here and merged.
func (Driver) Parse(words []string) (o team.Options, err error) {
	line := commandLine(slices.Clone(words))
	o.Model, o.Effort, o.Settings = line.takeValue("--model"), line.takeValue("--effort"), line.takeValue("--settings")
	if o.Mode, err = team.ParseMode(line.takeValue("--permission-mode")); err != nil {
		return o, err
	}
	if line.take(0, "--dangerously-skip-permissions") != nil {
		o.Mode = team.ModeBypass
	}
	o.Sources = splitList(line.take(1, "--setting-sources"))
	o.Tools = splitList(line.take(many, "--tools"))
	if slices.Equal(o.Tools, []string{"default"}) {
		o.Tools = nil
	}
	o.Allowed = splitList(line.take(many, "--allowedTools", "--allowed-tools"))
	o.Disallowed = splitList(line.take(many, "--disallowedTools", "--disallowed-tools"))
	o.AddDirs = line.take(many, "--add-dir")
	if line.take(0, "-p", "--print", "--bare") != nil {
		return o, team.UsageError("a member needs Claude Code's ordinary session, so it cannot have --print or --bare")
	}
	o.Args = line
	return o, nil
}

// A commandLine is words that flags can be taken out of.
type commandLine []string

// many is the number of values of a flag that takes all up to the next flag.
const many = 1 << 20

// take removes every use of a flag, each with up to limit values, and returns
// the values. It returns nil only if the flag is not there.
func (c *commandLine) take(limit int, names ...string) (values []string) {
	var rest commandLine
	for words := *c; len(words) > 0; {
		word := words[0]
		name, inline, hasInline := strings.Cut(word, "=")
		if word == "--" {
			rest = append(rest, words...)
			break
		}
		if words = words[1:]; !slices.Contains(names, name) {
			rest = append(rest, word)
			continue
		}
		n := 0
		for !hasInline && n < min(limit, len(words)) && !strings.HasPrefix(words[n], "-") {
			n++
		}
		values, words = append(append([]string{}, values...), words[:n]...), words[n:]
		if hasInline {
			values = append(values, inline)
		}
	}
	*c = rest
	return values
}

// takeValue is take for a flag with one value, of which the last counts.
func (c *commandLine) takeValue(names ...string) string {
	values := c.take(1, names...)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// splitList splits at commas and spaces, but not inside a rule such as "Bash(git log, git diff)".
func splitList(values []string) []string {
	if values == nil {
		return nil
	}
	depth := 0
	return strings.FieldsFunc(strings.Join(values, ","), func(r rune) bool {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		return depth <= 0 && (r == ',' || r == ' ')
	})
}
