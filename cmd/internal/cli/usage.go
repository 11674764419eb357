package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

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
		problem = unknownFlag(cmd, unknown)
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

// unknownFlag gives the right spelling of such as -team and --max_tokens.
func unknownFlag(cmd *cobra.Command, err *pflag.NotExistError) string {
	given := "--" + err.GetSpecifiedName()
	if letters := err.GetSpecifiedShortnames(); letters != "" {
		given, _, _ = strings.Cut("-"+letters, "=")
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	if meant := typed.Choice(given, names...); meant != given {
		return fmt.Sprintf("unknown flag: %s; write %s", given, meant)
	}
	if strings.Contains(given, " ") {
		return fmt.Sprintf("%.70q was taken for a flag: put -- before a text that begins with a dash", given)
	}
	return "unknown flag: " + given
}

// takes checks the number of a command's arguments, and says what they should be.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		usage := fmt.Sprintf("usage: %s %s", cmd.Parent().CommandPath(), cmd.Use)
		switch {
		case len(args) < least && strings.Contains(cmd.Use, " ID"):
			return fmt.Errorf("%s; %s", usage, hashHint)
		case len(args) > most && (strings.Contains(cmd.Use, "PROMPT") || strings.Contains(cmd.Use, "SUBJECT")):
			return fmt.Errorf("%s; put a text or a list with spaces in quotes", usage)
		case len(args) < least || len(args) > most:
			return errors.New(usage)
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
