package opencode

import (
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent/flags"
)

// Parse implements agent.Driver.
func (Driver) Parse(args []string) (o team.Options, err error) {
	line := flags.Args(args)
	o.Model = line.Value("-m", "--model")
	if line.Switch("--auto") {
		o.Mode = team.ModeBypass
	}
	switch name := line.Value("--agent"); name {
	case "":
	case planAgent:
		o.Mode = team.ModePlan
	default:
		line = append(flags.Args{"--agent=" + name}, line...) // first, since nothing after a -- is read again
	}
	o.Args = line
	return o, nil
}

// sessionFlags are the agent flags that the driver carries out itself, through the API.
type sessionFlags struct {
	agent, session, prompt string
	latest                 bool     // carry on the folder's latest session
	rest                   []string // the other flags, for OpenCode itself
}

func takeSessionFlags(args []string) (given sessionFlags) {
	line := flags.Args(args)
	given.agent, given.session, given.prompt = line.Value("--agent"), line.Value("-s", "--session"), line.Value("--prompt")
	given.latest = line.Switch("-c", "--continue")
	given.rest = line
	return given
}
