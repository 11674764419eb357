package codex

import (
	"slices"
	"strings"

	"ciurma/internal/roles"
)

// A toolFilter is the part of an entry of mcp_servers that picks its tools.
type toolFilter struct {
	Enabled *bool    `json:"enabled,omitempty"`
	Only    []string `json:"enabled_tools,omitempty"` // nil is all of them
	Denied  []string `json:"disabled_tools,omitempty"`
}

// narrow holds a server's filter to the role. Codex takes no wildcard in a
// tool's name, so one allows nothing, and denies the whole server.
func (f toolFilter) narrow(role roles.Role, server string) toolFilter {
	whole := roles.ServerRule(server)
	listed, denied := role.Lists(whole), toolsOf(whole, role.DisallowedTools)
	if !listed {
		f.Only = slices.DeleteFunc(toolsOf(whole, role.Tools), func(tool string) bool { return f.Only != nil && !slices.Contains(f.Only, tool) })
	}
	if !listed && len(f.Only) == 0 || role.Denies(whole) || strings.Contains(strings.Join(denied, ""), "*") {
		return toolFilter{Enabled: new(false)}
	}
	return toolFilter{Only: f.Only, Denied: slices.Concat(f.Denied, denied)}
}

// toolsOf returns the tools that the rules name of one server, given by its roles.ServerRule.
func toolsOf(server string, rules []string) (tools []string) {
	for _, rule := range rules {
		name, _ := roles.SplitRule(rule)
		if tool, found := strings.CutPrefix(name, server+"__"); found {
			tools = append(tools, tool)
		}
	}
	return tools
}

// userServerLimits returns the overrides that hold the user's own MCP servers to the role.
func userServerLimits(servers map[string]toolFilter, role roles.Role) object {
	if !limitsMCP(role) {
		return nil
	}
	overrides := object{}
	for name, own := range servers {
		if name == teamServer || role.MCPServers[name] != nil {
			continue
		}
		// One key at a time, since a table would replace a server that is defined by a flag.
		filter, key := own.narrow(role, name), "mcp_servers."+name+"."
		if filter.Enabled != nil {
			overrides[key+"enabled"] = encode(filter.Enabled)
		}
		if filter.Only != nil {
			overrides[key+"enabled_tools"] = encode(filter.Only)
		}
		if filter.Denied != nil {
			overrides[key+"disabled_tools"] = encode(filter.Denied)
		}
	}
	return overrides
}
