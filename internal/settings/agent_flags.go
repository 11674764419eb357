package settings

import (
	"encoding/json"
	"errors"
	"fmt"

	"ciurma/internal/agentflags"
	"ciurma/internal/statefile"
)

// AgentsFlag defines roles on the command line, and stands for the path of such a role.
const AgentsFlag = "--agents"

// ReadConfig returns the JSON object that a flag's value holds or names. An
// empty value gives nil.
func ReadConfig(flag, value string) (json.RawMessage, error) {
	var config json.RawMessage
	var err error
	switch {
	case value == "":
		return nil, nil
	case agentflags.IsJSON(value):
		if syntax, bad := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(value), &config)); bad {
			err = fmt.Errorf("its JSON breaks off or goes wrong at byte %d: check the quotes, or give a file", syntax.Offset)
		}
	default:
		err = statefile.ReadJSON(value, fileLimit, &config)
		if err == nil && !agentflags.IsJSON(string(config)) {
			err = fmt.Errorf("%s must hold a JSON object", value)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return config, nil
}

// values returns those of one of the lead's flags, with absolute paths.
func (src Sources) values(flag string) []string { return src.AgentFlags.Within(src.Dir).Values(flag) }

func (src Sources) restricted() bool { return src.AgentFlags.Has("--restricted") }

// withoutRestricted leaves out the scopes whose settings.json Claude Code ignores under --restricted.
func (src Sources) withoutRestricted() Sources {
	if src.restricted() {
		src.Only = []string{}
	}
	return src
}

// loadAgentsFlag reads the roles of --agents. Of several, Claude Code keeps the last.
func (s *Settings) loadAgentsFlag() error {
	values := s.Sources.values(AgentsFlag)
	if len(values) == 0 {
		return nil
	}
	config, err := ReadConfig(AgentsFlag, values[len(values)-1])
	if config != nil && json.Unmarshal(config, &s.flagRoles) != nil {
		return fmt.Errorf(`%s: write each role as an object, as in {"reviewer": {"description": "…", "prompt": "…"}}`, AgentsFlag)
	}
	return err
}
