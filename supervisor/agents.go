package supervisor

import (
	"strings"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/claude"
	"ciurma/supervisor/internal/agent/codex"
	"ciurma/supervisor/internal/agent/command"
	"ciurma/supervisor/internal/agent/opencode"
	"ciurma/supervisor/internal/agent/worker"
)

// drivers are the agents that ciurma can host. With no --agent, the lead is
// the first of them whose CLI is on PATH.
var drivers = []agent.Driver{
	claude.Driver{},
	codex.Driver{},
	opencode.Driver{},
	worker.Driver{},
	command.Driver{},
}

// Agents returns the values of --agent.
func Agents() []string {
	names := make([]string, len(drivers))
	for i, d := range drivers {
		names[i] = d.Traits().Name
	}
	return names
}

func driverNamed(name string) (agent.Driver, error) {
	for _, d := range drivers {
		if d.Traits().Name == name {
			return d, nil
		}
	}
	return nil, team.Usagef("%.70q is not an agent: use one of %s", name, strings.Join(Agents(), ", "))
}

// installedDriver returns the first agent whose CLI is on env's PATH, or else
// the one that runs the user's shell.
func installedDriver(env []string) agent.Driver {
	for _, d := range drivers {
		if path, _ := d.Traits().Locate(env); path != "" {
			return d
		}
	}
	return command.Driver{}
}
