package opencode

import (
	"fmt"
	"slices"
	"strings"

	"ciurma/internal/roles"
	"ciurma/internal/team"
)

// ruleName returns Claude Code's name for a permission that a rule of the team's takes as a whole.
func (s *session) ruleName(permission string) string {
	if permission == "websearch" {
		return "WebSearch"
	}
	var names []string
	for _, server := range s.servers() {
		if tool, found := strings.CutPrefix(permission, toolName(server)+"_"); found {
			names = append(names, roles.ServerRule(server)+"__"+tool)
		}
	}
	if len(slices.Compact(names)) != 1 { // a_b_c may be a tool of the server a, or of a_b
		return ""
	}
	return names[0]
}

// askedBy names the rule of the user's that opened a dialog, if one did. Otherwise
// the limits that ciurma adds for the member's mode did.
func (s *session) askedBy(d dialog) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.setup.profiles {
		mayBeAsking := p.Name == s.selected.Agent
		if s.subagents[d.SessionID] {
			mayBeAsking = p.Mode != "primary"
		}
		own := slices.DeleteFunc(slices.Clone(p.Permission), s.isManualMode)
		if mayBeAsking && slices.ContainsFunc(d.Patterns, func(subject string) bool { return own.decide(d.Permission, subject) == ask }) {
			return fmt.Sprintf("OpenCode's own permission %q has it asked", d.Permission)
		}
	}
	return ""
}

// isManualMode reports whether a rule says no more than that mode does, such as "bash": "ask".
// OpenCode has no modes, so such a rule is how its users ask for that one, and it singles nothing out.
func (l *launch) isManualMode(r rule) bool {
	isLimit := func(of limit) bool { return of.permission == r.Permission }
	return r.Action == ask && r.Pattern == everything &&
		(r.Permission == everything || slices.ContainsFunc(modeLimits(team.ModeManual, l.servers()), isLimit))
}
