package agent

import "ciurma/internal/team"

// CtrlC is the key that interrupts an ordinary program.
const CtrlC = "\x03"

// CheckWithoutModel is Check for an agent that has no model to restrain.
func CheckWithoutModel(spec Spec) (remarks []string, err error) {
	m := spec.Member
	if spec.Role.Tools != nil || len(spec.Role.DisallowedTools) > 0 {
		return nil, team.Refusef("role %s limits the tools, and a %s member cannot enforce that: choose another role or agent", spec.Role.Name, m.Agent)
	}
	if m.Options.Mode == team.ModePlan && m.Name != team.Lead {
		return nil, team.Refusef("a %s member cannot be made to plan first: choose a model-driven agent", m.Agent)
	}
	return nil, nil
}
