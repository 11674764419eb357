// Package roles reads Claude Code's subagent definitions, for use as teammates.
//
// Many real role files are not valid YAML, so a file is read as its author
// meant it. Leniency never widens a role: a restriction that cannot be understood
// makes the role unusable, and no role of that name from a lower scope takes
// its place.
package roles

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"ciurma/internal/settings"
)

// Role is one definition. A text field that the file leaves out is empty.
type Role struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Path is the file. A built-in role has none.
	Path string `json:"path"`
	// Project says that the file is a project's, or an added folder's.
	Project bool `json:"project,omitempty"`

	Model          string `json:"model"` // may be "inherit"
	Effort         string `json:"effort,omitempty"`
	Color          string `json:"color,omitempty"`
	PermissionMode string `json:"permissionMode,omitempty"` // "manual" is given as "default"
	Isolation      string `json:"isolation,omitempty"`
	// AutoCompactWindow is in tokens. Zero leaves it to the agent.
	AutoCompactWindow int `json:"autoCompactWindow,omitempty"`
	// Prompt is the file's body. If it is empty, the agent keeps its own.
	Prompt string `json:"prompt,omitempty"`

	// Tools is nil for every tool, and empty for none.
	Tools           []string `json:"tools"`
	DisallowedTools []string `json:"disallowedTools,omitempty"`
	// MCPServers holds the servers that the file defines, and NamedServers
	// those of the user's that it only names.
	MCPServers   map[string]json.RawMessage `json:"mcpServers,omitempty"`
	NamedServers []string                   `json:"namedServers,omitempty"`
	Hooks        Hooks                      `json:"hooks,omitempty"`

	// Unapplied names, for whoever spawns the role, each part of the file that has no effect.
	Unapplied []string `json:"unapplied,omitempty"`
}

// Skip records that a part of the file has no effect, and why if that needs saying.
func (r *Role) Skip(what, why string) {
	if why != "" {
		what += " (" + why + ")"
	}
	r.Unapplied = append(r.Unapplied, what)
}

// dropCommands takes away what would run a command: the hooks and MCP servers.
func (r *Role) dropCommands(why string) {
	if r.Hooks != nil {
		r.Skip(r.Hooks.Describe(), why)
	}
	if r.MCPServers != nil {
		r.Skip("mcpServers", why)
	}
	r.Hooks, r.MCPServers, r.NamedServers = nil, nil, nil
}

// confineToPlugin leaves out what Claude Code does of a plugin's role.
func (r *Role) confineToPlugin() {
	const why = "not for a plugin's role"
	r.dropCommands(why)
	if r.PermissionMode != "" {
		r.Skip("permissionMode", why)
		r.PermissionMode = ""
	}
}

// Catalog is every role that a spawn can name.
type Catalog struct {
	// Roles is sorted by name.
	Roles []Role `json:"roles"`
	// Warnings names each file or field that could not be used.
	Warnings []string `json:"warnings,omitempty"`
	// Unusable says, by name, what is wrong with a role that is not in Roles.
	Unusable map[string]string `json:"unusable,omitempty"`
	// Untrusted says that the project has roles that were left out.
	Untrusted bool `json:"untrusted,omitempty"`
}

// Load reads the roles of every scope in use, and of the folders given with
// --add-dir. Of two with one name, the higher scope's stands.
func Load(s settings.Settings, addDirs []string) Catalog {
	l := loader{
		catalog: Catalog{Unusable: map[string]string{}, Untrusted: slices.Contains(s.LeftOut, "roles")},
		visited: map[string]bool{},
		owners:  map[string]nameOwner{},
	}
	for _, source := range s.RoleSources(addDirs) {
		l.walk(source, source.Path)
	}
	for _, role := range builtIn() {
		if _, taken := l.owners[role.Name]; !taken {
			l.catalog.Roles = append(l.catalog.Roles, role)
		}
	}
	slices.SortFunc(l.catalog.Roles, func(a, b Role) int { return strings.Compare(a.Name, b.Name) })
	return l.catalog
}

// Find returns the role of that name. Case, and a plugin's prefix, may be left
// out when only one role fits.
func (c Catalog) Find(name string) (Role, error) {
	if i := slices.IndexFunc(c.Roles, func(role Role) bool { return role.Name == name }); i >= 0 {
		return c.Roles[i], nil
	}
	if problem, ok := c.Unusable[name]; ok {
		return Role{}, fmt.Errorf("role %q cannot be used: %s", name, problem)
	}
	var names []string
	var near []Role
	for _, role := range c.Roles {
		names = append(names, role.Name)
		if strings.HasSuffix(":"+strings.ToLower(role.Name), ":"+strings.ToLower(name)) {
			near = append(near, role)
		}
	}
	if len(near) == 1 {
		return near[0], nil
	}
	hint := ""
	if c.Untrusted {
		hint = " (this project's own are left out until `ciurma trust` is run in it)"
	}
	return Role{}, fmt.Errorf("no role is named %q: the roles are %s%s", name, strings.Join(names, ", "), hint)
}
