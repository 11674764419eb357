package settings

import (
	"cmp"
	"path/filepath"
	"slices"
)

// A serverRule is an entry of allowedMcpServers or deniedMcpServers.
type serverRule struct {
	Name    string   `json:"serverName"`
	Command []string `json:"serverCommand"`
	URL     string   `json:"serverUrl"`
}

// A Server is an MCP server.
type Server struct {
	Name    string
	Command []string // nil if it is reached by a URL
}

// runs reports whether a command is the server's, wherever its program is installed.
func (s Server) runs(command []string) bool {
	return len(command) > 0 && len(s.Command) > 0 && filepath.Base(command[0]) == filepath.Base(s.Command[0]) && slices.Equal(command[1:], s.Command[1:])
}

func (r Restrictions) managedServersPath() string {
	return filepath.Join(r.settings.Sources.managedDir(), "managed-mcp.json")
}

// MCPFlagOff says why --mcp-config is an error.
func (r Restrictions) MCPFlagOff() string {
	if exists(r.managedServersPath()) {
		return r.managedServersPath()
	}
	return on(r.managed(), "disableSideloadFlags", func(l layer) *lock { return l.NoSideloading })
}

// ServerOff says why a server will not load, from --mcp-config or from an administrator's managed-mcp.json.
func (r Restrictions) ServerOff(server Server) string {
	for _, l := range slices.Backward(r.layers) {
		if slices.ContainsFunc(l.DeniedServers, func(rule serverRule) bool { return rule.Name == server.Name || server.runs(rule.Command) }) {
			return l.cause("deniedMcpServers")
		}
	}
	if r.provides(server) {
		return ""
	}
	_, unlisted := r.allowList(server)
	return cmp.Or(r.MCPFlagOff(), unlisted)
}

// AllowsCommand reports whether allowedMcpServers lists the server's command,
// which must then be given word for word.
func (r Restrictions) AllowsCommand(server Server) bool {
	byCommand, _ := r.allowList(server)
	return byCommand
}

// allowList looks for a server in allowedMcpServers. Once that has a command in it,
// the names of commands no longer count. Any pattern for URLs is taken to match.
func (r Restrictions) allowList(server Server) (byCommand bool, unlisted string) {
	if on(r.managed(), "allowManagedMcpServersOnly", func(l layer) *lock { return l.ManagedServersOnly }) != "" {
		r = r.managed()
	}
	var rules []serverRule
	for _, l := range r.layers {
		if l.AllowedServers != nil {
			rules, unlisted = append(rules, l.AllowedServers...), l.cause("allowedMcpServers")
		}
	}
	matches := func(rule serverRule) bool { return rule.Name == server.Name || server.Command == nil && rule.URL != "" }
	byCommand = server.Command != nil && slices.ContainsFunc(rules, func(rule serverRule) bool { return rule.Command != nil })
	if byCommand {
		matches = func(rule serverRule) bool { return slices.Equal(rule.Command, server.Command) }
	}
	if slices.ContainsFunc(rules, matches) {
		return byCommand, ""
	}
	return false, unlisted
}

func (r Restrictions) provides(server Server) bool {
	var file struct {
		Servers map[string]struct {
			Command string   `json:"command"`
			Args    []string `json:"args"`
		} `json:"mcpServers"`
	}
	err := readOptional(r.managedServersPath(), &file)
	entry := file.Servers[server.Name]
	return err == nil && server.runs(append([]string{entry.Command}, entry.Args...))
}
