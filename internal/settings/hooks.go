package settings

import (
	"fmt"
	"maps"
	"slices"

	"ciurma/internal/hooks"
)

// claudeEvents are configured in settings.json and in plugins.
func claudeEvents() []hooks.Event {
	return []hooks.Event{hooks.TeammateIdle, hooks.TaskCreated, hooks.TaskCompleted}
}

// ciurmaEvents are configured in ciurma.json, where Claude Code does not trip over them.
func ciurmaEvents() []hooks.Event {
	return []hooks.Event{hooks.TeammateSpawn, hooks.MessageSend}
}

// loadHooks gathers the hooks that are switched on, and names the rest.
func (s *Settings) loadHooks(layers []layer, ciurmaFiles []ciurmaFile) error {
	r := Restrictions{layers: layers}
	for _, l := range layers {
		if cause := r.hooksOff(l.scope); cause == "" {
			s.addLayerHooks(l)
		} else {
			s.warnOfHooksOff(l.path, l.Hooks, claudeEvents(), cause)
		}
	}
	for _, plugin := range s.Plugins {
		if !r.runsHooksOf(plugin) {
			continue
		}
		if err := s.addPluginHooks(plugin); err != nil {
			return err
		}
	}
	for _, file := range ciurmaFiles {
		if cause := r.hooksOff(userScope); cause == "" {
			s.addCiurmaHooks(file)
		} else {
			s.warnOfHooksOff(file.path, file.Hooks, ciurmaEvents(), cause)
		}
	}
	return nil
}

func (s *Settings) addCiurmaHooks(file ciurmaFile) {
	s.addHooks(file.path, file.Hooks, ciurmaEvents(), "")
	if file.inProject {
		for _, event := range ciurmaEvents() {
			s.projectHooks.Add(file.Hooks, event, "")
		}
	}
}

// HooksInTeam returns the hooks for this folder's members in a team that was started in
// another. The team's own that screen spawns and messages run too, in the team's folder.
func (s Settings) HooksInTeam(team Settings) hooks.Set {
	set := hooks.Set{}
	maps.Copy(set, s.Hooks)
	for _, event := range ciurmaEvents() {
		screens := slices.Clone(team.Hooks[event])
		for i := range screens {
			screens[i].Dir = team.Sources.Dir
		}
		set[event] = append(screens, s.projectHooks[event]...)
	}
	return set
}

func (s *Settings) warnOfHooksOff(path string, config hooks.Config, events []hooks.Event, cause string) {
	for _, event := range events {
		if config.Declares(event) {
			s.warn(path, fmt.Sprintf("its %s hooks are not run, because of %s", event, cause))
		}
	}
}

func (s *Settings) addLayerHooks(l layer) {
	s.addHooks(l.path, l.Hooks, claudeEvents(), "")
	for _, event := range ciurmaEvents() {
		if l.Hooks.Declares(event) {
			s.warn(l.path, fmt.Sprintf("%s hooks are not run from here: move them to %s", event, ciurmaFileName))
		}
	}
}

func (s *Settings) addHooks(path string, config hooks.Config, events []hooks.Event, pluginRoot string) {
	for _, event := range events {
		for _, remark := range s.Hooks.Add(config, event, pluginRoot) {
			s.warn(path, remark)
		}
	}
}
