package cli

import (
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ciurma/internal/agentflags"
	"ciurma/internal/team"
	"ciurma/internal/typed"
	"ciurma/supervisor"
)

// correctAgentFlags answers an agent's flag before -- with the line that was
// meant. It returns nil unless some agent has all the flags that the command does not.
func correctAgentFlags(cmd *cobra.Command, args []string) error {
	if !cmd.HasParent() {
		cmd, args = asStart(cmd, args)
	}
	named := typed.Choice(valueIn(args, "--agent"), supervisor.Agents()...)
	var agent string
	switch cmd.Name() {
	case "start":
		agent = cmp.Or(named, installedAgent())
	case "spawn":
		lead, _ := (&app{teamName: valueIn(args, "--team")}).lead() // without one, any agent's flags will do
		agent = cmp.Or(named, lead.Agent)
	default:
		return nil
	}
	var tables []agentflags.Table
	if table, found := agentflags.For(agent); found {
		tables = append(tables, table)
	}
	if named == "" {
		tables = append(tables, agentflags.Tables()...)
	}
	for _, table := range tables {
		own, moved, after := sortArgs(cmd, args, table)
		line, _ := table.Split(moved)
		if len(line) == 0 || line.Unknown() != nil {
			continue
		}
		if _, _, err := table.Parse(moved); err != nil {
			return err
		}
		if agent != "" && agent != table.Agent {
			own = append(own, "--agent", table.Agent)
		}
		corrected := slices.Concat([]string{cmd.Root().Name()}, own, []string{"--"}, moved, after)
		name, _, _ := strings.Cut(moved[0], "=")
		return fmt.Errorf("%s is a flag of %s, and goes after --: %s", name, table.Agent, shellescape.QuoteCommand(corrected))
	}
	return nil
}

// asStart reads a line such as "ciurma --continue" as one of start, unless it names another command.
func asStart(root *cobra.Command, args []string) (*cobra.Command, []string) {
	named := func(cmd *cobra.Command) bool { return cmd.Name() != "start" && slices.Contains(args, cmd.Name()) }
	start, _, err := root.Find([]string{"start"})
	if err != nil || slices.ContainsFunc(root.Commands(), named) {
		return root, args
	}
	return start, append([]string{"start"}, slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "start" })...)
}

// sortArgs divides a command line into the command's own arguments, the other
// flags before -- with their values, and what is after --.
func sortArgs(cmd *cobra.Command, args []string, table agentflags.Table) (own, moved, after []string) {
	for len(args) > 0 && args[0] != "--" {
		n := 1
		switch flag := ownFlag(cmd, args[0]); {
		case flag == nil && agentflags.IsFlag(args[0]):
			_, rest := table.Next(args)
			if n = len(args) - len(rest); n > 2 && readsAsPrompt(args[n-1]) {
				n-- // a list of values does not say where it ends
			}
			moved = append(moved, args[:n]...)
		case flag != nil && flag.NoOptDefVal == "" && !strings.Contains(args[0], "="):
			n = min(2, len(args))
			fallthrough
		default:
			own = append(own, args[:n]...)
		}
		args = args[n:]
	}
	return own, moved, args[min(1, len(args)):]
}

func ownFlag(cmd *cobra.Command, arg string) *pflag.Flag {
	name, _, _ := strings.Cut(arg, "=")
	if long, isLong := strings.CutPrefix(name, "--"); isLong {
		return cmd.Flag(long)
	}
	return nil
}

// readsAsPrompt tells a sentence from a tool's rule, JSON and a path.
func readsAsPrompt(arg string) bool {
	first, _, several := strings.Cut(arg, " ")
	return several && !strings.ContainsAny(first, "({/")
}

// valueIn returns a flag's value before --, in a command line that could not be parsed.
func valueIn(args []string, flag string) (value string) {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if attached, found := strings.CutPrefix(args[i], flag+"="); found {
			value = attached
		} else if args[i] == flag && i+1 < len(args) {
			value = args[i+1]
		}
	}
	return value
}

// installedAgent returns the agent that a new team's lead would be, if that is a CLI.
func installedAgent() string {
	for _, agent := range supervisor.Agents() {
		_, isCLI := agentflags.For(agent)
		if _, err := exec.LookPath(agent); isCLI && err == nil {
			return agent
		}
	}
	return ""
}

// lead returns the record of the lead of the team that the command names, or that runs here.
func (a *app) lead() (team.Member, error) {
	t, err := a.findTeam(team.Identify(), readWrite)
	if err != nil {
		return team.Member{}, err
	}
	return t.Member(team.Lead)
}
