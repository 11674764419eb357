package settings

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"ciurma/internal/hooks"
	"ciurma/internal/lenient"
)

// Plugin is a Claude Code plugin that is installed and enabled.
type Plugin struct {
	Name string
	Dir  string

	manifest manifest
}

// In a manifest, each of these is one value or a list of them.
type manifest struct {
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
		if plugin := (Plugin{Name: name, Dir: installDir(installed.Plugins[id], s.Sources.Dir)}); plugin.Dir != "" {
			s.readLeniently(plugin.manifestPath(), &plugin.manifest)
			s.Plugins = append(s.Plugins, plugin)
		}
	}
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
