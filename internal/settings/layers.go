package settings

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ciurma/internal/hooks"
	"ciurma/internal/lenient"
)

// A layerFile is the part of a settings.json that concerns a team.
type layerFile struct {
	TeammateMode        *string                    `json:"teammateMode"`
	Model               *string                    `json:"model"`
	AvailableModels     []string                   `json:"availableModels" lenient:"guard"`
	CleanupPeriodDays   *int                       `json:"cleanupPeriodDays"`
	CrossSessionInbound *string                    `json:"crossSessionInbound" lenient:"guard"`
	Env                 map[string]json.RawMessage `json:"env"`
	EnabledPlugins      map[string]json.RawMessage `json:"enabledPlugins"`
	Hooks               hooks.Config               `json:"hooks" lenient:"guard"`
	DisableAllHooks     *bool                      `json:"disableAllHooks" lenient:"exact"`
	Permissions         permissions                `json:"permissions" lenient:"guard"`

	restrictingKeys
}

type permissions struct {
	DefaultMode   *string  `json:"defaultMode"`
	Deny          []string `json:"deny"`
	Ask           []string `json:"ask" lenient:"optional"`
	Allow         []string `json:"allow" lenient:"optional"`
	DisableBypass *lock    `json:"disableBypassPermissionsMode"`
	DisableAuto   *lock    `json:"disableAutoMode"`
}

type layer struct {
	layerFile
	path  string
	scope scope
	flag  string // the value of --settings, in that scope
}

// layers lists the settings files in use and some values of --settings, lowest first.
func (src Sources) layers(flags ...string) []layer {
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
	for _, flag := range flags {
		layers = append(layers, layer{path: settingsFlag, scope: flagScope, flag: flag})
	}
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

func (s *Settings) readLayers(checks []Check) ([]layer, error) {
	layers := s.Sources.layers(s.Sources.Flag)
	for i := range layers {
		l := &layers[i]
		data, err := l.read(s.Sources.Dir)
		if err != nil {
			return nil, err
		}
		problems := lenient.Unmarshal(data, &l.layerFile)
		if l.scope.inProject() && !s.Trusted {
			s.LeftOut = appendNew(s.LeftOut, l.dropUntrusted()...)
			problems = slices.DeleteFunc(problems, func(p lenient.Problem) bool { return strings.HasPrefix(p.Key, "hooks") })
		}
		s.warnUnlessUTF8(l.path, data)
		warnings := len(s.Warnings)
		if err := s.report(l.path, problems); err != nil {
			return nil, err
		}
		s.checkLayer(l, problems, checks)
		if len(s.Warnings) > warnings {
			s.warn(l.path, "until it is mended, Claude Code may ask about this file as each member starts, and may leave all of it out")
		}
		if l.scope == managedScope && l.AvailableModels != nil {
			dropModelLists(layers[:i])
		}
	}
	return layers, nil
}

// read returns the layer's JSON, or nil if it has none. A relative path starts at dir.
func (l *layer) read(dir string) (json.RawMessage, error) {
	if l.scope == flagScope {
		return readFlag(l.flag, dir)
	}
	var data json.RawMessage
	err := readOptional(l.path, &data)
	return data, err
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
	override(&s.DefaultMode, l.Permissions.DefaultMode)
	s.Deny = appendNew(s.Deny, l.Permissions.Deny...)
	if l.AvailableModels != nil {
		s.AvailableModels = appendNew(append([]string{}, s.AvailableModels...), l.AvailableModels...)
	}
	override(&s.CleanupPeriodDays, l.CleanupPeriodDays)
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
