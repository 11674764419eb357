package settings

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
)

// RoleSource is a folder of role files, or a single one. It may not exist.
type RoleSource struct {
	Path string
	// Project is set for the project's folders and for added ones.
	Project bool
	// Untrusted is set for an added folder that is not trusted.
	Untrusted bool
	// Plugin names the plugin that it belongs to, if any.
	Plugin string
	// Definitions holds the roles of --agents by name, which have no files.
	Definitions map[string]Definition
	// Off names the flag or setting that shuts its roles out, if one does.
	Off string
	// ServersOff likewise names what forbids the MCP servers that they define.
	ServersOff string
}

// A Definition is a role as JSON: the fields of a role file, and its body as "prompt".
type Definition map[string]json.RawMessage

// RoleSources lists where roles come from, highest precedence first: managed,
// --agents, project (if trusted), the folders of --add-dir, user, plugins.
func (s Settings) RoleSources(addDirs []string) []RoleSource {
	src := s.Sources
	sources := []RoleSource{{Path: filepath.Join(src.managedDir(), ".claude", "agents")}}
	if s.flagRoles != nil {
		sources = append(sources, RoleSource{Path: AgentsFlag, Definitions: s.flagRoles})
	}
	addOwn := func(source RoleSource) {
		source.Off, source.ServersOff = s.rolesOff, s.roleServersOff
		sources = append(sources, source)
	}
	if s.Trusted {
		for _, path := range src.projectDirs("agents") {
			addOwn(RoleSource{Path: path, Project: true})
		}
	}
	for _, dir := range addDirs {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(src.Dir, dir)
		}
		if folder := src.projectDir(dir); folder != "" {
			addOwn(RoleSource{Path: filepath.Join(folder, "agents"), Project: true, Untrusted: !src.trusts(dir)})
		}
	}
	for _, dir := range slices.Backward(src.userDirs()) {
		addOwn(RoleSource{Path: filepath.Join(dir, "agents")})
	}
	for _, plugin := range s.Plugins {
		for _, path := range plugin.rolePaths() {
			sources = append(sources, RoleSource{Path: path, Plugin: plugin.Name})
		}
	}
	return sources
}

func (s *Settings) noteUntrustedRoles() {
	hasFiles := func(dir string) bool {
		entries, _ := os.ReadDir(dir) // a folder that cannot be read adds no roles
		return len(entries) > 0
	}
	if !s.Trusted && slices.ContainsFunc(s.Sources.projectDirs("agents"), hasFiles) {
		s.LeftOut = append(s.LeftOut, "roles")
	}
}

// restrictRoles notes what forbids the role files of users and projects, or their servers.
func (s *Settings) restrictRoles(r Restrictions) {
	s.rolesOff, s.roleServersOff = r.pluginsOnly("agents"), r.pluginsOnly("mcp")
	switch {
	case s.rolesOff != "":
		s.Warnings = append(s.Warnings, s.rolesOff+" leaves out your own and the project's roles")
	case s.Sources.restricted():
		s.rolesOff = "the lead's --restricted"
	}
}
