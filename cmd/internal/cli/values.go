package cli

import (
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ciurma/internal/typed"
)

// A duration is a flag's value that may be typed as 30, 30s or "2 min".
type duration time.Duration

func (d *duration) Set(text string) error {
	parsed, err := typed.Duration(text)
	*d = duration(parsed)
	return err
}

func (d *duration) String() string {
	if *d == 0 {
		return "0" // which help takes for no default
	}
	return time.Duration(*d).String()
}

func (*duration) Type() string { return "duration" }

// A count is a flag's value that may be typed as 2000000 or 2M.
type count int64

func (c *count) Set(text string) error {
	parsed, err := typed.Count(text)
	*c = count(parsed)
	return err
}

func (c *count) String() string { return strconv.FormatInt(int64(*c), 10) }
func (*count) Type() string     { return "uint64" }

// A choice is a flag's value that is one of a few words, in any case.
type choice struct {
	value   *string
	choices func() []string
}

func (c choice) Set(text string) error {
	*c.value = typed.Choice(text, c.choices()...)
	return nil
}

func (c choice) String() string { return *c.value }
func (choice) Type() string     { return "string" }

// choiceFlag adds a flag that takes one of choices, and completes them.
func choiceFlag(cmd *cobra.Command, value *string, name string, choices func() []string, usage string) {
	cmd.Flags().Var(choice{value, choices}, name, usage)
	complete(cmd, name, choices)
}

// recipientsAndText splits send's arguments. A list of names goes on after a
// comma, as in "alice, bob", and from one mention to the next, as in "@alice @bob".
func recipientsAndText(args []string) (names []string, text string) {
	isMention := func(arg string) bool { return strings.HasPrefix(arg, "@") && len(strings.Fields(arg)) == 1 }
	n := 1
	for n < len(args)-1 && (strings.HasSuffix(args[n-1], ",") || isMention(args[n-1]) && isMention(args[n])) {
		n++
	}
	return typed.List(args[:n]...), strings.Join(args[n:], " ")
}
