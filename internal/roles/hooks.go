package roles

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// guardEvent is the event whose hooks can keep a tool from running.
const guardEvent = "PreToolUse"

// Hooks are a role's hooks by event, in the form of Claude Code's settings.
type Hooks map[string][]HookGroup

// A HookGroup is the handlers that share a matcher.
type HookGroup struct {
	Matcher  string        `json:"matcher,omitempty"`
	Handlers []HookHandler `json:"hooks"`
}

// A HookHandler is passed on as it is written, since Claude Code runs it.
type HookHandler map[string]json.RawMessage

// Guard reports whether the hooks can keep a tool from running.
func (h Hooks) Guard() bool { return len(h[guardEvent]) > 0 }

// Describe names the hooks for a remark that they are not applied.
func (h Hooks) Describe() string {
	if h.Guard() {
		return "hooks, with the " + guardEvent + " guard"
	}
	return "hooks"
}

func mentionsGuard(text string) bool { return strings.Contains(fold(text), fold(guardEvent)) }

// sessionEvent returns Claude Code's spelling of an event that a teammate's
// session has, or "". The team's own events are not among them.
func sessionEvent(name string) string {
	return match(name,
		"SessionStart", "SessionEnd", "Setup", "InstructionsLoaded", "UserPromptSubmit", "UserPromptExpansion", "MessageDisplay",
		guardEvent, "PermissionRequest", "PermissionDenied", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "Notification",
		"SubagentStart", "SubagentStop", "Stop", "StopFailure", "ConfigChange", "CwdChanged", "DirectoryAdded", "FileChanged",
		"WorktreeCreate", "WorktreeRemove", "PreCompact", "PostCompact", "PreModelSwitch", "PostModelSwitch", "Elicitation", "ElicitationResult",
		"Interrupt", "PreSkillShellCommand")
}

// readHooks keeps the events that it can read. A guard that it cannot read
// makes the role unusable.
func (p *parser) readHooks(f field) {
	skip := func(what string, isGuard bool, err error) {
		if isGuard {
			p.fail(f.line, fmt.Errorf("cannot read the %s hook: %w", guardEvent, err))
		}
		p.skip(f.line, what, err.Error())
	}
	events, err := f.hookEvents()
	if err != nil {
		skip("hooks", mentionsGuard(f.raw()), err)
	}
	hooks := Hooks{}
	for _, name := range slices.Sorted(maps.Keys(events)) {
		event, value := sessionEvent(name), events[name]
		groups, err := readGroups(value)
		if event == "" {
			err = errors.New("not an event that a teammate's Claude Code has")
		}
		if err != nil {
			skip(fmt.Sprintf("hooks.%.40s", name), isNear(name, guardEvent) || value[0] == '{' && mentionsGuard(string(value)), err)
		} else if len(groups) > 0 {
			hooks[event] = append(hooks[event], groups...)
		}
	}
	// In a role's file both names mean its own end, and a teammate's is Stop.
	if hooks["Stop"] == nil && hooks["SubagentStop"] != nil {
		hooks["Stop"] = hooks["SubagentStop"]
		delete(hooks, "SubagentStop")
	}
	if len(hooks) > 0 {
		p.role.Hooks = hooks
	}
}

func (f field) hookEvents() (map[string]json.RawMessage, error) {
	node, err := decode[yaml.Node](f)
	if err != nil {
		return nil, errNotYAML
	}
	events, err := toJSON(&node)
	if err != nil {
		return nil, errors.New("put each event's name on a line of its own, once, with its list beneath")
	}
	return events, nil
}

// readGroups accepts only what Claude Code does: given one hook that it finds
// wrong, it stops at a dialog, or leaves out all the settings that the hook came with.
func readGroups(list json.RawMessage) (groups []HookGroup, err error) {
	if json.Unmarshal(list, &groups) != nil || slices.ContainsFunc(groups, func(g HookGroup) bool { return g.Handlers == nil }) {
		return nil, errors.New(`write a list whose entries each have a "hooks" list`)
	}
	for _, group := range groups {
		for _, handler := range group.Handlers {
			if err := handler.check(); err != nil {
				return nil, err
			}
		}
	}
	return slices.DeleteFunc(groups, func(g HookGroup) bool { return len(g.Handlers) == 0 }), nil
}

func (h HookHandler) check() error {
	required, known := map[string][]string{
		"command": {"command"}, "http": {"url"}, "mcp_tool": {"server", "tool"}, "prompt": {"prompt"}, "agent": {"prompt"},
	}[strings.Trim(string(h["type"]), `"`)]
	if !known {
		return errors.New(`each handler needs a "type": command, http, mcp_tool, prompt or agent`)
	}
	for _, key := range required {
		if h[key] == nil {
			return fmt.Errorf("a handler has no %q", key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(h)) {
		if !fitsHandler(key, h[key]) {
			return fmt.Errorf("a handler's %q cannot be %.40s", key, h[key])
		}
	}
	return nil
}

// fitsHandler reports whether a value is of the kind that a handler's key takes.
func fitsHandler(key string, value json.RawMessage) bool {
	var (
		text    string
		seconds float64
	)
	is := func(target any) bool { return string(value) != "null" && json.Unmarshal(value, target) == nil }
	switch key {
	case "command", "prompt", "server", "tool", "model", "if", "statusMessage":
		return is(&text) && text != ""
	case "url":
		return is(&text) && strings.HasPrefix(text, "http")
	case "shell":
		return is(&text) && (text == "bash" || text == "powershell")
	case "timeout":
		return is(&seconds) && seconds > 0
	case "async", "asyncRewake", "once":
		return is(new(bool))
	case "args", "allowedEnvVars":
		return is(new([]string))
	case "headers":
		return is(new(map[string]string))
	case "input":
		return is(new(map[string]json.RawMessage))
	}
	return true
}
