package codex

import (
	"slices"
	"strings"

	"ciurma/internal/roles"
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
	if limits.noEdits {
		remarks = append(remarks, "role "+spec.Role.Name+" may not edit, so Codex runs in its read-only sandbox and cannot ask for more")
	}
	if rules := slices.Concat(spec.Policy.Deny, options.Disallowed); len(rules) > 0 {
		remarks = append(remarks, "Codex does not enforce Claude Code's deny rules: "+strings.Join(rules, ", "))
	}
	if options.Tools != nil {
		remarks = append(remarks, "Codex does not keep to the lead's --tools")
	}
	return remarks, nil
}

// limits are those restrictions of a role that Codex can enforce.
type limits struct{ noEdits, noWeb bool }

func limitsOf(role roles.Role) (l limits, err error) {
	if role.Tools != nil {
		return l, team.Refusef("role %s lists the tools that it may use, and Codex cannot be held to such a list: choose another role or agent", role.Name)
	}
	for _, tool := range role.DisallowedTools {
		switch tool {
		case "Edit", "MultiEdit", "Write", "NotebookEdit":
			l.noEdits = true
		case "WebSearch", "WebFetch":
			l.noWeb = true
		case "Agent", "Task": // no member has Codex's subagents
		default:
			return l, team.Refusef("role %s disallows %s, and Codex cannot enforce that: choose another role or agent", role.Name, tool)
		}
	}
	return l, nil
}

func (l limits) narrow(p permissions) permissions {
	if l.noEdits {
		p.Sandbox, p.Approval, p.Reviewer = readOnly, never, userReview
	}
	return p
}
