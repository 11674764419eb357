// Package settings reads Claude Code's settings files and ciurma's own
// ciurma.json, and never writes either.
//
// Until a project's folder is trusted, nothing in it can make ciurma run a
// command, switch off a hook, widen a permission or delete history.
package settings

import (
	"maps"
	"slices"
	"time"

	"ciurma/internal/environ"
	"ciurma/internal/hooks"
)

// Settings is the result of merging all the layers.
type Settings struct {
	// From settings.json.
	TeammateMode      string
	Env               map[string]string
	AvailableModels   []string // nil allows every model
	CleanupPeriodDays int      // 0 keeps history for ever
	DefaultMode       string
	Model             string
	Deny              []string // permissions.deny of every layer, trusted or not

	// From ciurma.json.
	MaxTeammates  int
	OrphanGrace   time.Duration
	StallAfter    time.Duration // 0 reports no stall
	WakeAfter     time.Duration // 0 lets no answer wait for another
	NotifyCommand string
	WorktreeSetup string
	CheckCommand  string
	CheckTimeout  time.Duration // 0 is no limit
	BoardKey      string
	MaxTokens     int64 // 0 is no cap

	// Hooks are those that should run: what switches some off is already applied.
	Hooks hooks.Set

	// Trusted says whether the project's folder is trusted. If it is not,
	// LeftOut names what it would have added.
	Trusted bool
	LeftOut []string
	// CheckLeftOut says that a checkCommand is, or may be, among that.
	CheckLeftOut bool
	// Warnings are for the user. Each names its file.
	Warnings []string

	// Plugins are the enabled ones.
	Plugins []Plugin `json:"-"`
	// Sources is what these settings were loaded from.
	Sources Sources `json:"-"`

	flagRoles    map[string]Definition // those of --agents
	projectHooks hooks.Set             // those of Hooks that the project's ciurma.json has

	// What forbids the role files of users and projects, and the MCP servers that they define.
	rolesOff, roleServersOff string
}

// Load reads every layer. A missing file is an empty one; a broken file is an
// error that gives its path, the line and the cause. A bad entry is a warning,
// unless going on without it would drop a guard.
func Load(src Sources, checks ...Check) (Settings, error) {
	if err := src.check(); err != nil {
		return Settings{}, err
	}
	s := Settings{
		Env:               map[string]string{},
		CleanupPeriodDays: 30,
		MaxTeammates:      64,
		OrphanGrace:       time.Minute,
		StallAfter:        10 * time.Minute,
		WakeAfter:         time.Minute,
		CheckTimeout:      30 * time.Minute,
		BoardKey:          "ctrl+]",
		Trusted:           Trusted(src),
		Sources:           src,
	}
	layers, err := s.readLayers(checks)
	if err != nil {
		return Settings{}, err
	}
	for _, layer := range layers {
		s.apply(layer)
	}
	s.loadPlugins(layers)
	if err := s.loadAgentsFlag(); err != nil {
		return Settings{}, err
	}
	ciurmaFiles, err := s.loadCiurmaFiles(checks)
	if err != nil {
		return Settings{}, err
	}
	if err := s.loadHooks(layers, ciurmaFiles); err != nil {
		return Settings{}, err
	}
	s.noteUntrustedRoles()
	s.restrictRoles(Restrictions{layers: layers})
	return s, nil
}

// Environ returns the environment that the settings were loaded in, with their own on top.
func (s Settings) Environ() []string {
	env := s.Sources.Env
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		env = environ.With(env, name+"="+s.Env[name])
	}
	return env
}

func (s *Settings) warn(path, problem string) {
	s.Warnings = appendNew(s.Warnings, path+": "+problem)
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// override replaces a setting if the layer has a value for it.
func override[T any](setting, value *T) {
	if value != nil {
		*setting = *value
	}
}
