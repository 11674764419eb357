package claude

import (
	"cmp"
	"strings"

	"ciurma/internal/environ"
	"ciurma/supervisor/internal/agent"
)

// reportSettings reports what a hook shows of the user's choices. Most hooks name
// the model that served the last request, which may be a fallback or a skill's own.
func (s *session) reportSettings(call hookCall) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.modes.told(call.Mode)
	changed := agent.SettingsChanged{Mode: call.Mode}
	switch {
	case call.Event == "PostModelSwitch" && call.Source != "auto":
		changed.Model = chosenModel(call.AskedModel, call.ToModel)
	case call.Event == "SessionStart" && call.Source == "startup",
		call.Model != "" && s.model == "": // a continued conversation names its model no sooner
		changed.Model = chosenModel(cmp.Or(s.model, environ.Get(s.spec.Env, "ANTHROPIC_MODEL"), s.spec.Policy.Model), call.Model)
	}
	s.model = cmp.Or(changed.Model, s.model)
	if call.Model == "" || isPair(s.model) || strings.Contains(call.Model, strings.TrimSuffix(s.model, "[1m]")) {
		changed.Effort = call.Effort.Level
	}
	s.host.Report(changed)
}

// chosenModel returns the name under which a later run, or a teammate, gets the same.
func chosenModel(asked, resolved string) string {
	if isPair(asked) {
		return asked
	}
	return resolved
}

// isPair reports whether a name stands for one model in plan mode, and another out of it.
func isPair(model string) bool { return strings.HasPrefix(strings.ToLower(model), "opusplan") }
