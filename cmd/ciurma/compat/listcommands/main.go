//go:build compat

// Listcommands prints every command of ciurma with its flags, as JSON. It is
// built inside each release's source, because a released binary shows neither
// its hidden commands nor its hidden flags.
package main

import (
	"encoding/json"
	"log"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ciurma/cmd/internal/cli"
)

type command struct {
	Path  []string // the words after "ciurma"
	Flags []string // each spelling of each flag, as an argument that it accepts
}

func main() {
	root := cli.Root()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	if err := json.NewEncoder(os.Stdout).Encode(list(root, nil)); err != nil {
		log.Fatal(err)
	}
}

// list returns cmd and the commands below it, once for each name that they have.
func list(cmd *cobra.Command, path []string) []command {
	cmd.InitDefaultHelpFlag()
	commands := []command{{path, slices.Concat(spellings(cmd.LocalFlags()), spellings(cmd.InheritedFlags()))}}
	for _, child := range cmd.Commands() {
		for _, name := range append([]string{child.Name()}, child.Aliases...) {
			commands = append(commands, list(child, append(slices.Clone(path), name))...)
		}
	}
	return commands
}

func spellings(flags *pflag.FlagSet) (args []string) {
	flags.VisitAll(func(flag *pflag.Flag) {
		var value string
		if flag.NoOptDefVal == "" { // it needs a value
			value = "=" + flag.DefValue
		}
		args = append(args, "--"+flag.Name+value)
		if flag.Shorthand != "" {
			args = append(args, "-"+flag.Shorthand+value)
		}
	})
	return args
}
