package claude

import (
	"slices"
	"strings"

	"ciurma/internal/brackets"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent/flags"
)

// Parse implements agent.Driver. Of a flag given twice Claude Code keeps the
// last, so those that the driver also sets are taken out here and merged.
func (Driver) Parse(args []string) (o team.Options, err error) {
	line := flags.Args(args)
	o.Model, o.Effort, o.Settings = line.Value("--model"), line.Value("--effort"), line.Value("--settings")
	if o.Mode, err = team.ParseMode(line.Value("--permission-mode")); err != nil {
		return o, err
	}
	if line.Switch("--dangerously-skip-permissions") {
		o.Mode = team.ModeBypass
	}
	o.Sources = splitList(line.Values("--setting-sources"))
	o.Tools = splitList(line.List("--tools"))
	if slices.Equal(o.Tools, []string{"default"}) {
		o.Tools = nil
	}
	o.Allowed = splitList(line.List("--allowedTools", "--allowed-tools"))
	o.Disallowed = splitList(line.List("--disallowedTools", "--disallowed-tools"))
	o.AddDirs = line.List("--add-dir")
	if line.AnySwitch("-p", "--print", "--bare") {
		return o, team.UsageError("a member needs Claude Code's ordinary session, so it cannot have --print or --bare")
	}
	o.Args = line
	return o, nil
}

// splitList splits at commas and spaces, but not inside a rule such as "Bash(git log, git diff)".
func splitList(values []string) []string {
	if values == nil {
		return nil
	}
	list, _ := brackets.Round.Split(strings.Join(values, ","), func(r rune) bool { return r == ',' || r == ' ' }) // Claude Code judges the rules
	return list
}
