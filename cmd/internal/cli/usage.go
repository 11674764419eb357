package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ciurma/internal/agentflags"
	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/internal/typed"
)

// hashHint is for an id that never arrived.
const hashHint = "a shell drops everything from an unquoted #"

// usageError says what is wrong with a command line that could not be parsed.
func usageError(cmd *cobra.Command, err error) error {
	problem := err.Error()
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		problem = invalidValue(invalid)
	} else if missing, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		problem = missingValue(missing.GetFlag())
	} else if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		given := spelling(unknown)
		if problem = misspelledFlag(cmd, given); problem == "" {
			if correction := correctAgentFlags(cmd, os.Args[1:]); correction != nil {
				return team.UsageError(correction.Error()) // with nothing after the line to copy
			}
			problem = "unknown flag: " + given
		}
	}
	return team.Usagef("%s (see '%s --help')", plain.Line(problem), cmd.CommandPath())
}

func invalidValue(err *pflag.InvalidValueError) string {
	flag := err.GetFlag()
	if flag.Value.Type() == "bool" {
		return fmt.Sprintf("--%s takes no value: give it alone, or leave it out", flag.Name)
	}
	return fmt.Sprintf("--%s cannot be %.70q: %v", flag.Name, err.GetValue(), err.Unwrap())
}

func missingValue(flag *pflag.Flag) string {
	value, _ := pflag.UnquoteUsage(flag)
	if strings.HasPrefix(value, "ID") {
		return fmt.Sprintf("--%s needs its %s; %s", flag.Name, value, hashHint)
	}
	return fmt.Sprintf("--%s needs its %s", flag.Name, value)
}

// spelling returns an unknown flag as it was typed.
func spelling(err *pflag.NotExistError) string {
	if letters, _, _ := strings.Cut(err.GetSpecifiedShortnames(), "="); letters != "" {
		return "-" + letters
	}
	return "--" + err.GetSpecifiedName()
}

// misspelledFlag says how to write something of the command's own, for such as
// -team, --max_tokens, an agent's -m for --model, and --prompt for PROMPT.
func misspelledFlag(cmd *cobra.Command, given string) string {
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	meant := typed.Choice(given, names...)
	for _, table := range agentflags.Tables() {
		if flag, _ := table.Find(given); slices.Contains(names, flag.Name()) {
			meant = flag.Name()
		}
	}
	argument := strings.ToUpper(strings.TrimPrefix(given, "--"))
	switch {
	case meant != given:
		return fmt.Sprintf("unknown flag: %s; write %s", given, meant)
	case slices.Contains(strings.FieldsFunc(cmd.Use, func(r rune) bool { return !unicode.IsUpper(r) }), argument):
		return fmt.Sprintf("%s is given with no flag; %s", argument, usage(cmd))
	case strings.Contains(given, " "), strings.Trim(given, "-0123456789.") == "":
		return fmt.Sprintf("%.70q was taken for a flag: put -- before a text that begins with a dash", given)
	}
	return ""
}

func usage(cmd *cobra.Command) string {
	return fmt.Sprintf("usage: %s %s", cmd.Parent().CommandPath(), cmd.Use)
}

// takes checks the number of a command's arguments, and says what they should be.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least && strings.Contains(cmd.Use, " ID"):
			return fmt.Errorf("%s; %s", usage(cmd), hashHint)
		case len(args) > most && (strings.Contains(cmd.Use, "PROMPT") || strings.Contains(cmd.Use, "SUBJECT")):
			return fmt.Errorf("%s; put a text or a list with spaces in quotes", usage(cmd))
		case len(args) == 1 && most == 0 && team.CheckName(args[0]) == nil:
			return fmt.Errorf("%s; for a team, write --team %s", usage(cmd), args[0])
		case len(args) < least || len(args) > most:
			return errors.New(usage(cmd))
		}
		return nil
	}
}

// takesBeforeDash is takes for a command that passes on whatever follows --.
func takesBeforeDash(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		own, _ := splitAtDash(cmd, args)
		return takes(least, most)(cmd, own)
	}
}
