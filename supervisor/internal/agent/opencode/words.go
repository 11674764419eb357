package opencode

import (
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent/flags"
)

// Parse implements agent.Driver.
func (Driver) Parse(words []string) (o team.Options, err error) {
	line := flags.Args(words)
	for _, flag := range []string{"--port", "--hostname", "--mdns", "--mdns-domain", "--cors"} {
		if line.Switch(flag) {
			return o, team.Usagef("ciurma keeps a member's OpenCode server private, so it cannot have %s", flag)
		}
	}
	if line.Switch("--fork") || line.Switch("--mini") {
		return o, team.UsageError("a member needs OpenCode's ordinary screen and session, so it cannot have --mini or --fork")
	}
	o.Model = line.Value("-m", "--model")
	if line.Switch("--auto") {
		o.Mode = team.ModeBypass
	}
	switch name := line.Value("--agent"); name {
	case "":
	case planAgent:
		o.Mode = team.ModePlan
	default:
		line = append(line, "--agent", name)
	}
	o.Args = line
	return o, nil
}

// wishes are the words that the driver carries out itself, through the API.
type wishes struct {
	agent, session, prompt string
	latest                 bool // carry on the folder's latest session
	rest                   []string
}

func readWishes(words []string) (w wishes) {
	line := flags.Args(words)
	w.agent, w.session, w.prompt = line.Value("--agent"), line.Value("-s", "--session"), line.Value("--prompt")
	w.latest = line.Switch("-c", "--continue")
	w.rest = line
	return w
}
