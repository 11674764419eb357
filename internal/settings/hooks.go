package settings

import (
	"fmt"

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

// loadHooks gathers the hooks that are switched on. Only managed settings can
// switch off managed hooks.
func (s *Settings) loadHooks(layers []layer, ciurmaFiles []ciurmaFile) {
	var none, managedOnly bool
	for _, l := range layers {
		if l.scope == managedScope {
			override(&none, l.DisableAllHooks)
			override(&managedOnly, l.AllowManagedHooksOnly)
		}
	}
	managedOnly = managedOnly || s.DisableAllHooks

	for _, l := range layers {
		if !none && (l.scope == managedScope || !managedOnly) {
			s.addLayerHooks(l)
		}
	}
	if managedOnly {
		return
	}
	for _, plugin := range s.Plugins {
		s.addPluginHooks(plugin)
	}
	for _, file := range ciurmaFiles {
		s.addHooks(file.path, file.Hooks, ciurmaEvents(), "")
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
		for _, skipped := range s.Hooks.Add(config, event, pluginRoot) {
			s.warn(path, skipped)
		}
	}
}
