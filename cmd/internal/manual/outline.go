package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A manual is what every format says, in the order of 'ciurma --help'.
type manual struct {
	entry
	Groups []group
}

type group struct {
	Title   string
	Entries []entry
}

// An entry is one command's help.
type entry struct {
	Name, Usage, Short, Long, Example string
	Flags                             []option
}

type option struct{ Usage, Meaning string }

func outline(root *cobra.Command) manual {
	m := manual{entry: describe(root)}
	for _, g := range root.Groups() {
		section := group{Title: strings.TrimSuffix(g.Title, ":")}
		for _, cmd := range root.Commands() {
			if cmd.GroupID != g.ID {
				continue
			}
			for _, each := range visible(cmd) {
				section.Entries = append(section.Entries, describe(each))
			}
		}
		m.Groups = append(m.Groups, section)
	}
	return m
}

// visible returns cmd and the commands under it, without the hidden ones.
func visible(cmd *cobra.Command) []*cobra.Command {
	if cmd.Hidden {
		return nil
	}
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		all = append(all, visible(sub)...)
	}
	return all
}

func describe(cmd *cobra.Command) entry {
	e := entry{
		Name:    strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()+" "),
		Usage:   cmd.CommandPath() + strings.TrimPrefix(cmd.Use, cmd.Name()),
		Short:   cmd.Short,
		Long:    cmd.Long,
		Example: strings.TrimSpace(strings.ReplaceAll(cmd.Example, "\n  ", "\n")),
	}
	if e.Long == "" {
		e.Long = cmd.Short + "."
	}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			e.Flags = append(e.Flags, describeFlag(flag))
		}
	})
	return e
}

func describeFlag(flag *pflag.Flag) option {
	value, meaning := pflag.UnquoteUsage(flag)
	usage := strings.TrimSpace("--" + flag.Name + " " + strings.ToUpper(value))
	if flag.Shorthand != "" {
		usage = "-" + flag.Shorthand + ", " + usage
	}
	return option{usage, meaning}
}
