package opencode

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"ciurma/internal/roles"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// toolLimits are a role's limits on tools, by OpenCode's names for them.
type toolLimits struct {
	only   []string // nil is all of them
	denied []string

	// Wildcards for commands. With any onlyCommands, the shell runs no others.
	onlyCommands, deniedCommands []string

	leftOut []string // rules for a part of a tool, which OpenCode then does not get
}

// roleLimits translates a role's lists of tools, or refuses one that OpenCode cannot keep to.
func roleLimits(role roles.Role) (t toolLimits, err error) {
	var allowed, denied []string
	for _, rule := range role.Allowed() {
		switch tool, pattern := roles.SplitRule(rule); {
		case pattern == "" || role.Lists(tool) || permissionFor(tool) == "":
			allowed = append(allowed, tool)
		case permissionFor(tool) == shell:
			allowed, t.onlyCommands = append(allowed, tool), append(t.onlyCommands, commandWildcard(pattern))
		default:
			t.leftOut = append(t.leftOut, rule)
		}
	}
	for _, rule := range role.DisallowedTools {
		switch tool, pattern := roles.SplitRule(rule); {
		case pattern == "" || permissionFor(tool) == "":
			denied = append(denied, tool)
		case permissionFor(tool) == shell:
			t.deniedCommands = append(t.deniedCommands, commandWildcard(pattern))
		default:
			return t, team.Refusef("role %s disallows %s, and OpenCode can only take or leave that tool as a whole: choose another role or agent", role.Name, rule)
		}
	}
	if role.Tools != nil {
		// These two are not tools, but guards on the others.
		t.only = append(permissionsFor(allowed), outside, "doom_loop")
	}
	t.denied = permissionsFor(denied)
	return t, nil
}

// commandWildcard translates a pattern of Claude Code's, such as "git diff:*".
func commandWildcard(pattern string) string {
	if prefix, found := strings.CutSuffix(pattern, ":*"); found {
		return prefix + " *"
	}
	return pattern
}

// narrow returns the rules that, put after an agent's own, hold it to the role and to the limits of a mode.
func (t toolLimits) narrow(own ruleset, mode []limit) ruleset {
	added := own.narrow(t.addTo(mode))
	if t.onlyCommands != nil {
		before := slices.Concat(own, added).about(shell)
		added = added.with(rule{shell, everything, deny})
		for _, command := range t.onlyCommands {
			added = added.with(rule{shell, command, ask})
		}
		// Every denial stands, and so does a rule for some of the role's commands.
		for _, r := range before {
			if r.Action == deny || slices.ContainsFunc(t.onlyCommands, func(command string) bool { return matches(command, r.Pattern) }) {
				added = added.with(r)
			}
		}
	}
	for _, command := range t.deniedCommands {
		added = added.with(rule{shell, command, deny})
	}
	return added
}

// addTo returns the limits of a mode with the role's added.
func (t toolLimits) addTo(mode []limit) (limits []limit) {
	if t.only == nil {
		limits = slices.Clone(mode)
	} else {
		limits = append(limits, limit{permission: everything, widest: deny})
	}
	for _, name := range t.only {
		l := limit{permission: name, widest: allow}
		if i := slices.IndexFunc(mode, func(m limit) bool { return matches(m.permission, name) }); i >= 0 {
			l.widest, l.exceptions = mode[i].widest, mode[i].exceptions
		}
		limits = append(limits, l)
	}
	for _, name := range t.denied {
		limits = append(limits, limit{permission: name, widest: deny})
	}
	return limits
}

func permissionsFor(tools []string) (names []string) {
	for _, tool := range tools {
		if name := permissionFor(tool); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// permissionFor returns what guards OpenCode's counterpart of one of Claude
// Code's tools, or "" if it has none.
func permissionFor(tool string) string {
	if rest, found := strings.CutPrefix(tool, roles.MCPPrefix); found {
		server, name, _ := strings.Cut(rest, "__")
		return toolName(server + "_" + cmp.Or(name, everything))
	}
	switch name := strings.ToLower(tool); name {
	case "read", "glob", "grep", "bash", "edit", "task", "webfetch", "websearch", "todowrite", "skill", "lsp":
		return name
	case "write", "multiedit":
		return editing
	case "agent":
		return "task"
	case "askuserquestion":
		return "question"
	}
	return ""
}

// serverTools is the wildcard for the tools of an MCP server.
func serverTools(server string) string { return toolName(server) + "_*" }

// toolName spells a name as OpenCode does in the name of a tool.
func toolName(name string) string {
	return regexp.MustCompile(`[^\w*-]`).ReplaceAllString(name, "_")
}

// An mcpServer is one entry of the configuration's "mcp".
type mcpServer struct {
	Type        string            `json:"type"`
	Command     []string          `json:"command,omitempty"`
	Environment map[string]string `json:"environment,omitempty"`
	URL         string            `json:"url,omitempty"`
	Headers     map[string]string `json:"headers,omitempty"`
	Enabled     bool              `json:"enabled"`
	Timeout     int64             `json:"timeout,omitempty"` // in milliseconds
}

func localServer(command []string, env map[string]string) mcpServer {
	environment := map[string]string{passwordVariable: ""}
	maps.Copy(environment, env)
	return mcpServer{Type: "local", Command: command, Environment: environment, Enabled: true}
}

// roleServers translates a role's MCP servers from Claude Code's format.
func roleServers(role roles.Role, env []string) (map[string]mcpServer, error) {
	servers := map[string]mcpServer{}
	for name, definition := range role.MCPServers {
		switch s, err := agent.ParseMCPServer(definition, env); {
		case err == nil && s.Command != "":
			servers[name] = localServer(append([]string{s.Command}, s.Args...), s.Env)
		case err == nil && strings.HasPrefix(s.URL, "http"):
			servers[name] = mcpServer{Type: "remote", URL: s.URL, Headers: s.Headers, Enabled: true}
		default:
			return nil, team.Refusef("OpenCode cannot run the MCP server %s of role %s: give it a command or an http url", name, role.Name)
		}
	}
	return servers, nil
}
