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
			s.addHooks(file.path, file.Hooks, ciurmaEvents(), "")
		} else {
			s.warnOfHooksOff(file.path, file.Hooks, ciurmaEvents(), cause)
		}
	}
	return nil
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
