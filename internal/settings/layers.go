package settings

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ciurma/internal/hooks"
)

// A layerFile is the part of a settings.json that concerns a team.
type layerFile struct {
	TeammateMode          *string                    `json:"teammateMode"`
	Model                 *string                    `json:"model"`
	AvailableModels       []string                   `json:"availableModels"`
	CleanupPeriodDays     *int                       `json:"cleanupPeriodDays"`
	CrossSessionInbound   *string                    `json:"crossSessionInbound"`
	Env                   map[string]json.RawMessage `json:"env"`
	EnabledPlugins        map[string]json.RawMessage `json:"enabledPlugins"`
	Hooks                 hooks.Config               `json:"hooks"`
	DisableAllHooks       *bool                      `json:"disableAllHooks"`
	AllowManagedHooksOnly *bool                      `json:"allowManagedHooksOnly"`
	Permissions           struct {
		DefaultMode *string  `json:"defaultMode"`
		Deny        []string `json:"deny"`
	} `json:"permissions"`
}

type layer struct {
	layerFile
	path  string
	scope scope
}

// layers lists the settings files in use, lowest first.
func (src Sources) layers() []layer {
	src = src.withoutRestricted()
	var layers []layer
	add := func(s scope, path string) { layers = append(layers, layer{path: path, scope: s}) }
	for _, dir := range src.userDirs() {
		add(userScope, filepath.Join(dir, "settings.json"))
	}
	add(projectScope, within(src.projectDir(src.Dir), "settings.json"))
	if src.uses(localScope) {
		add(localScope, within(src.Dir, ".claude", "settings.local.json"))
	}
	add(flagScope, "--settings")
	add(managedScope, filepath.Join(src.managedDir(), "managed-settings.json"))
	dropIns := filepath.Join(src.managedDir(), "managed-settings.d")
	entries, _ := os.ReadDir(dropIns) // few systems have the folder
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, ".") {
			add(managedScope, filepath.Join(dropIns, name))
		}
	}
	return layers
}

func (s *Settings) readLayers() ([]layer, error) {
	layers := s.Sources.layers()
	for i := range layers {
		l := &layers[i]
		if err := l.read(s.Sources); err != nil {
			return nil, err
		}
		s.warnUnlessUTF8(l.path, l.text(s.Sources))
		if l.scope.inProject() && !s.Trusted {
			s.LeftOut = appendNew(s.LeftOut, l.dropUntrusted()...)
		}
		if l.scope == managedScope && l.AvailableModels != nil {
			dropModelLists(layers[:i])
		}
	}
	return layers, nil
}

func (l *layer) read(src Sources) error {
	if l.scope == flagScope {
		return readFlag(src.Flag, src.Dir, &l.layerFile)
	}
	return readOptional(l.path, &l.layerFile)
}

// text returns the layer's JSON as it was written.
func (l *layer) text(src Sources) []byte {
	if l.scope != flagScope {
		return textOf(l.path)
	}
	var flag json.RawMessage
	_ = readFlag(src.Flag, src.Dir, &flag) // read has reported any failure
	return flag
}

// dropModelLists keeps lower layers from widening an administrator's list.
func dropModelLists(layers []layer) {
	for i := range layers {
		if layers[i].scope != managedScope {
			layers[i].AvailableModels = nil
		}
	}
}

// dropUntrusted keeps only what is harmless in an untrusted project, and names the rest.
func (l *layer) dropUntrusted() (leftOut []string) {
	for _, key := range []struct {
		name string
		set  bool
	}{
		{"hooks", slices.ContainsFunc(claudeEvents(), l.Hooks.Declares)},
		{"env", len(l.Env) > 0},
		{"enabledPlugins", len(l.EnabledPlugins) > 0},
		{"disableAllHooks", l.DisableAllHooks != nil},
		{"cleanupPeriodDays", l.CleanupPeriodDays != nil},
		{"crossSessionInbound", l.CrossSessionInbound != nil},
		{"permissions.defaultMode", l.Permissions.DefaultMode != nil},
	} {
		if key.set {
			leftOut = append(leftOut, key.name)
		}
	}
	harmless := layerFile{TeammateMode: l.TeammateMode, Model: l.Model, AvailableModels: l.AvailableModels}
	harmless.Permissions.Deny = l.Permissions.Deny
	l.layerFile = harmless
	return leftOut
}

// apply puts a layer on top: its single values win, and its lists add up.
func (s *Settings) apply(l layer) {
	override(&s.TeammateMode, l.TeammateMode)
	override(&s.Model, l.Model)
	override(&s.CrossSessionInbound, l.CrossSessionInbound)
	override(&s.DefaultMode, l.Permissions.DefaultMode)
	override(&s.DisableAllHooks, l.DisableAllHooks)
	s.Deny = appendNew(s.Deny, l.Permissions.Deny...)
	if l.AvailableModels != nil {
		s.AvailableModels = appendNew(append([]string{}, s.AvailableModels...), l.AvailableModels...)
	}
	if days := l.CleanupPeriodDays; days != nil && *days < 1 {
		s.warn(l.path, fmt.Sprintf("cleanupPeriodDays is %d and is ignored: it must be at least 1", *days))
	} else {
		override(&s.CleanupPeriodDays, days)
	}
	for name, value := range l.Env {
		s.Env[name] = text(value)
	}
}

// text reads a JSON string, or a number or boolean written without quotes.
func text(value json.RawMessage) string {
	var quoted string
	if json.Unmarshal(value, &quoted) != nil {
		return string(value)
	}
	return quoted
}
