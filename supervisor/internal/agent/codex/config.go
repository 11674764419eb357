package codex

import (
	"strings"
	"time"

	"ciurma/internal/environ"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

const teamServer = "team"

// An mcpServer is an entry of Codex's mcp_servers.
type mcpServer struct {
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"http_headers,omitempty"`

	Forward  []string `json:"env_vars,omitempty"`
	Required bool     `json:"required,omitempty"`
	Approval string   `json:"default_tools_approval_mode,omitempty"`
	Startup  float64  `json:"startup_timeout_sec,omitempty"`
	Timeout  float64  `json:"tool_timeout_sec,omitempty"`

	toolFilter
}

// threadConfig returns the overrides of config.toml for each of the member's
// conversations. They may hold secrets, so they never go on a command line.
func threadConfig(spec agent.Spec, limits limits) (object, error) {
	servers, err := roleServers(spec)
	if err != nil {
		return nil, err
	}
	servers[teamServer] = teamTools(spec)
	config := object{
		// A message would otherwise cut off the reply in flight, and its tool call with it.
		"features.instant_interrupt": encode(false),
		// The team tools would otherwise be hidden, behind Codex's own of the same names.
		"features.code_mode.direct_only_tool_namespaces": encode([]string{"mcp__" + teamServer}),
		"agents.enabled": encode(false),
	}
	for name, server := range servers {
		config["mcp_servers."+name] = encode(server)
	}
	// The sandbox hides a command's ancestors, so these alone say who it is.
	for _, name := range identityVariables() {
		config["shell_environment_policy.set."+name] = encode(environ.Get(spec.Env, name))
	}
	limits.switchOff(config)
	return config, nil
}

func identityVariables() []string {
	return []string{team.EnvHome, team.EnvTeam, team.EnvMember, team.EnvSpawn}
}

// teamTools gets the member's whole environment, since the user's hooks run under it.
func teamTools(spec agent.Spec) mcpServer {
	const timeout = 7 * 24 * time.Hour // a spawn may wait for the user
	server := mcpServer{
		Command: spec.Policy.Ciurma(spec.Ciurma), Args: []string{"mcp"}, Required: true, Approval: "approve",
		Startup: startTimeout.Seconds(), Timeout: timeout.Seconds(),
	}
	for _, entry := range spec.Env {
		name, _, _ := strings.Cut(entry, "=")
		server.Forward = append(server.Forward, name)
	}
	return server
}

// roleServers translates a role's MCP servers from Claude Code's form.
func roleServers(spec agent.Spec) (map[string]mcpServer, error) {
	servers := map[string]mcpServer{}
	for name, raw := range spec.Role.MCPServers {
		s, err := agent.ParseMCPServer(raw, spec.Env)
		usable := s.Command != "" || s.URL != "" && s.Type != "sse" && s.Type != "ws"
		if err != nil || !usable || name == teamServer || strings.Contains(name, ".") {
			return nil, team.Refusef("Codex cannot run the MCP server %q of role %s: it takes stdio and http servers, with no dot in the name and not called %q",
				name, spec.Role.Name, teamServer)
		}
		servers[name] = mcpServer{Command: s.Command, Args: s.Args, Env: s.Env, URL: s.URL, Headers: s.Headers, toolFilter: toolFilter{}.narrow(spec.Role, name)}
	}
	return servers, nil
}
