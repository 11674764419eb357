package codex

import (
	"slices"
	"strings"

	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// Check implements agent.Driver.
func (Driver) Check(spec agent.Spec) (remarks []string, err error) {
	options := spec.Member.Options
	if model, _ := (settings.Settings{}).ChooseModel(settings.ModelRequest{Spawn: options.Model}); model != options.Model {
		return nil, team.Refusef("%q is not a model name for Codex: name one of its own, or none", options.Model)
	}
	limits, err := limitsOf(spec.Role)
	if err != nil {
		return nil, err
	}
	if _, err := roleServers(spec); err != nil {
		return nil, err
	}
	if differences := limits.differences(); differences != "" {
		remarks = append(remarks, "Codex's tools are not those of role "+spec.Role.Name+": "+differences)
	}
	if rules := slices.Concat(spec.Policy.Deny, options.Disallowed); len(rules) > 0 {
		remarks = append(remarks, "Codex does not enforce Claude Code's deny rules: "+strings.Join(rules, ", "))
	}
	if options.Tools != nil {
		remarks = append(remarks, "Codex does not keep to the lead's --tools")
	}
	return remarks, nil
}
