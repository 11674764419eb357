package settings

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ciurma/internal/hooks"
	"ciurma/internal/lenient"
)

// Plugin is a Claude Code plugin that is installed and enabled, or given with --plugin-dir.
type Plugin struct {
	Name string
	Dir  string

	manifest manifest
}

type manifest struct {
	Name string `json:"name"`

	// Each of these is one value or a list of them.
	Agents json.RawMessage `json:"agents"` // paths
	Hooks  json.RawMessage `json:"hooks"`  // paths, or the hooks themselves
}

// An install is an entry of Claude Code's installed_plugins.json.
type install struct {
	InstallPath string `json:"installPath"`
	ProjectPath string `json:"projectPath"` // empty if it serves every project
}

// loadPlugins finds the enabled plugins. Their files are not the user's to
// fix, so a broken one is only a warning.
func (s *Settings) loadPlugins(layers []layer) {
	enabled := map[string]json.RawMessage{}
	for _, l := range layers {
		maps.Copy(enabled, l.EnabledPlugins)
	}
	s.loadFlagPlugins(enabled)
	given := s.Plugins
	maps.DeleteFunc(enabled, func(_ string, value json.RawMessage) bool { return text(value) == "false" })
	if len(enabled) == 0 {
		return
	}
	var installed struct {
		Plugins map[string]json.RawMessage `json:"plugins"`
	}
	s.readLeniently(within(s.Sources.claudeDir(), "plugins", "installed_plugins.json"), &installed)
	for _, id := range slices.Sorted(maps.Keys(enabled)) {
		name, _, _ := strings.Cut(id, "@")
		if plugin := (Plugin{Name: name, Dir: installDir(installed.Plugins[id], s.Sources.Dir)}); plugin.Dir != "" && !slices.ContainsFunc(given, plugin.sameName) {
			s.readLeniently(plugin.manifestPath(), &plugin.manifest)
			s.Plugins = append(s.Plugins, plugin)
		}
	}
}

func (p Plugin) sameName(other Plugin) bool { return p.Name == other.Name }

// loadFlagPlugins finds the plugins of --plugin-dir, each of which takes the
// place of an installed one of its name.
func (s *Settings) loadFlagPlugins(enabled map[string]json.RawMessage) {
	const unread = "ciurma reads a plugin's roles and task hooks only from a folder: unpack it, and give that with --plugin-dir"
	if s.Sources.AgentFlags.Has("--plugin-url") {
		s.warn("--plugin-url", unread)
	}
	for _, path := range s.Sources.values("--plugin-dir") {
		if info, err := os.Stat(path); err != nil {
			s.warn(path, "--plugin-dir names a folder that is not there")
		} else if !info.IsDir() {
			s.warn(path, unread)
		}
		for _, plugin := range pluginsIn(path) {
			s.readLeniently(plugin.manifestPath(), &plugin.manifest)
			plugin.Name = cmp.Or(plugin.manifest.Name, filepath.Base(plugin.Dir))
			if text(enabled[plugin.Name+"@inline"]) != "false" && !slices.ContainsFunc(s.Plugins, plugin.sameName) {
				s.Plugins = append(s.Plugins, plugin)
			}
		}
	}
}

// pluginsIn returns the plugin that a folder is, or else those of its children that have a manifest.
func pluginsIn(dir string) (plugins []Plugin) {
	if own := (Plugin{Dir: dir}); exists(own.manifestPath()) || exists(filepath.Join(dir, "agents")) || exists(filepath.Join(dir, "hooks")) {
		return []Plugin{own}
	}
	entries, _ := os.ReadDir(dir) // what cannot be read has no plugins
	for _, entry := range entries {
		if child := (Plugin{Dir: filepath.Join(dir, entry.Name())}); exists(child.manifestPath()) {
			plugins = append(plugins, child)
		}
	}
	return plugins
}

// installDir picks the copy installed for this project, else the one for all.
func installDir(installs json.RawMessage, project string) (dir string) {
	for _, item := range oneOrMany(installs) {
		var candidate install
		switch {
		case json.Unmarshal(item, &candidate) != nil:
		case candidate.ProjectPath == "":
			dir = candidate.InstallPath
		case sameFile(candidate.ProjectPath, project):
			return candidate.InstallPath
		}
	}
	return dir
}

func (p Plugin) manifestPath() string { return filepath.Join(p.Dir, ".claude-plugin", "plugin.json") }

// rolePaths lists the files and folders that hold the plugin's roles.
func (p Plugin) rolePaths() []string {
	var paths []string
	for _, item := range oneOrMany(p.manifest.Agents) {
		paths = append(paths, filepath.Join(p.Dir, text(item)))
	}
	if paths == nil {
		return []string{filepath.Join(p.Dir, "agents")}
	}
	return paths
}

// pluginHooks has the events under a "hooks" key or, in a manifest, without one.
type pluginHooks struct {
	hooks.Config
	Hooks hooks.Config `json:"hooks"`
}

func (s *Settings) addPluginHooks(p Plugin) error {
	for _, item := range slices.Concat([]json.RawMessage{[]byte(`"hooks/hooks.json"`)}, oneOrMany(p.manifest.Hooks)) {
		var found pluginHooks
		path := p.manifestPath()
		if item[0] == '"' {
			path, item = filepath.Join(p.Dir, text(item)), nil
			s.readLeniently(path, &item)
		}
		for _, problem := range lenient.Unmarshal(item, &found) {
			if problem.Guard {
				return fmt.Errorf("%s: %s, or disable the plugin %s", path, problem, p.Name)
			}
			s.warn(path, problem.String())
		}
		s.addHooks(path, found.Config, claudeEvents(), p.Dir)
		s.addHooks(path, found.Hooks, claudeEvents(), p.Dir)
	}
	return nil
}

func (s *Settings) readLeniently(path string, target any) {
	if err := readOptional(path, target); err != nil {
		s.Warnings = appendNew(s.Warnings, err.Error())
	}
}

func oneOrMany(value json.RawMessage) []json.RawMessage {
	var many []json.RawMessage
	if len(value) > 0 && json.Unmarshal(value, &many) != nil {
		return []json.RawMessage{value}
	}
	return many
}
