// Package drivers lists the agents that ciurma can host. It is the only
// package that imports a driver.
package drivers

import (
	"slices"
	"strings"

	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/claude"
	"ciurma/supervisor/internal/agent/codex"
	"ciurma/supervisor/internal/agent/command"
	"ciurma/supervisor/internal/agent/opencode"
	"ciurma/supervisor/internal/agent/worker"
)

// table has a line for each driver, with the hidden commands that run as its
// helpers. With no --agent, the lead is the first whose CLI is on PATH.
var table = []struct {
	driver  agent.Driver
	helpers []string
}{
	{claude.Driver{}, []string{"hook"}},
	{codex.Driver{}, nil},
	{opencode.Driver{}, nil},
	{worker.Driver{}, []string{"worker"}},
	{Command, nil},
}

// Command is the driver that hosts any program, and with none the user's shell.
var Command agent.Driver = command.Driver{}

// All returns every driver.
func All() (all []agent.Driver) {
	for _, row := range table {
		all = append(all, row.driver)
	}
	return all
}

// Names returns the values of --agent.
func Names() (names []string) {
	for _, d := range All() {
		names = append(names, d.Traits().Name)
	}
	return names
}

// Helpers returns the names of the commands that RunHelper serves.
func Helpers() (names []string) {
	for _, row := range table {
		names = append(names, row.helpers...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Named returns the driver for a value of --agent.
func Named(name string) (agent.Driver, error) {
	if i := slices.Index(Names(), name); i >= 0 {
		return table[i].driver, nil
	}
	return nil, team.Usagef("%.70q is not an agent: use one of %s", name, strings.Join(Names(), ", "))
}

// Installed returns the first driver whose CLI is on env's PATH, or else Command.
func Installed(env []string) agent.Driver {
	for _, d := range All() {
		if path, _ := d.Traits().Locate(env); path != "" {
			return d
		}
	}
	return Command
}

// Check refuses a member that could not run, or not within its restrictions.
// Its remarks name what will be ignored.
func Check(driver agent.Driver, spec agent.Spec) (remarks []string, err error) {
	if _, err := driver.Traits().Locate(spec.Env); err != nil {
		return nil, err
	}
	if err := spec.Policy.Err(); err != nil {
		return nil, err
	}
	remarks, err = driver.Check(spec)
	return slices.Concat(spec.Policy.Losses, remarks), err
}

// Policy returns what the settings say about a member.
func Policy(s settings.Settings, m team.Member) (p agent.Policy) {
	driver, _ := Named(m.Agent) // an agent that is not known has no settings of its own
	if reader, ok := driver.(agent.PolicyReader); ok {
		p = reader.ReadPolicy(s, m)
	}
	p.Trusted, p.Deny, p.Model = s.Trusted, s.Deny, s.Model
	return p
}
