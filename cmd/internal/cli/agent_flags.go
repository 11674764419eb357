package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ciurma/internal/agentflags"
	"ciurma/internal/team"
)

// correctsAgentFlags has a command answer an agent's flag before -- with the line
// that was meant. defaultAgent is the agent that it runs without --agent, if that is known.
func correctsAgentFlags(cmd *cobra.Command, defaultAgent func(teamName string) string) {
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if correction := correctAgentFlags(cmd, os.Args[1:], defaultAgent); correction != nil {
			printError(correction) // here, so that nothing is added to the line
			return exitStatus(exitUsage)
		}
		return cmd.Parent().FlagErrorFunc()(cmd, err)
	})
}

// correctAgentFlags returns nil unless some agent has all the flags that the command does not.
func correctAgentFlags(cmd *cobra.Command, args []string, defaultAgent func(teamName string) string) error {
	named := valueIn(args, "--agent")
	agent := cmp.Or(named, defaultAgent(valueIn(args, "--team")))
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
func installedAgent(string) string {
	for _, table := range agentflags.Tables() {
		if _, err := exec.LookPath(table.Agent); err == nil {
			return table.Agent
		}
	}
	return ""
}

// leadAgent returns the agent of a team's lead, if there is such a team.
func leadAgent(teamName string) string {
	lead, _ := (&app{teamName: teamName}).lead() // without one, any agent's flags will do
	return lead.Agent
}

// lead returns the record of the lead of the team that the command names, or that runs here.
func (a *app) lead() (team.Member, error) {
	t, err := a.findTeam(team.Identify(), readWrite)
	if err != nil {
		return team.Member{}, err
	}
	return t.Member(team.Lead)
}
