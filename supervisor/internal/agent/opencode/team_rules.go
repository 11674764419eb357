package opencode

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"ciurma/internal/roles"
)

// ruleName returns Claude Code's name for a permission that a rule of the team's takes as a whole.
func (s *session) ruleName(permission string) string {
	if permission == "websearch" {
		return "WebSearch"
	}
	servers := map[string]struct{}{}
	maps.Copy(servers, s.setup.config.MCP)
	for server := range s.spec.Role.MCPServers {
		servers[server] = struct{}{}
	}
	var names []string
	for server := range servers {
		if tool, found := strings.CutPrefix(permission, toolName(server)+"_"); found {
			names = append(names, roles.ServerRule(server)+"__"+tool)
		}
	}
	if len(names) != 1 { // a_b_c may be a tool of the server a, or of a_b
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
		if mayBeAsking && slices.ContainsFunc(d.Patterns, func(subject string) bool { return p.Permission.decide(d.Permission, subject) == ask }) {
			return fmt.Sprintf("OpenCode's own permission %q has it asked", d.Permission)
		}
	}
	return ""
}
