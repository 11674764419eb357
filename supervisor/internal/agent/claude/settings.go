package claude

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"ciurma/internal/settings"
	"ciurma/supervisor/internal/agent"
)

// teamServer is what Claude Code calls our MCP server.
const teamServer = "mcp__team"

// competingTools are Claude Code's own mailbox and task list, which would be a second of each.
var competingTools = []string{"SendMessage", "ListAgents", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate"}

var hookedEvents = []string{
	"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure",
	"PermissionRequest", "Stop", "StopFailure", "PostModelSwitch", "PostToolBatch",
}

type object = map[string]json.RawMessage

type hookGroup struct {
	Matcher string        `json:"matcher,omitempty"`
	Hooks   []hookHandler `json:"hooks"`
}

type hookHandler struct {
	Type          string   `json:"type"`
	Command       string   `json:"command"`
	Args          []string `json:"args"`
	Timeout       int      `json:"timeout,omitempty"`
	AsyncRewake   bool     `json:"asyncRewake,omitempty"`
	RewakeMessage string   `json:"rewakeMessage,omitempty"`
	RewakeSummary string   `json:"rewakeSummary,omitempty"`
}

type ownSettings struct {
	Env              map[string]string      `json:"env"`
	DisableAgentView bool                   `json:"disableAgentView"`
	Permissions      map[string][]string    `json:"permissions"`
	Hooks            map[string][]hookGroup `json:"hooks"`
}

// wakeFile is the file whose change runs the waking hook.
func wakeFile(spec agent.Spec) string { return filepath.Join(spec.Scratch, "ciurma-wake") }

// mergedSettings returns the user's --settings with ours added.
func mergedSettings(spec agent.Spec) ([]byte, error) {
	const day = 24 * 60 * 60
	own := ownSettings{
		Env:              map[string]string{"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "0"},
		DisableAgentView: true,
		Permissions:      map[string][]string{"allow": {teamServer}, "deny": competingTools},
		Hooks:            map[string][]hookGroup{},
	}
	handler := hookHandler{Type: "command", Command: spec.Ciurma, Args: []string{"hook"}}
	for _, event := range hookedEvents {
		own.Hooks[event] = []hookGroup{{Hooks: []hookHandler{handler}}}
	}
	own.Hooks["PermissionRequest"][0].Hooks[0].Timeout = 7 * day
	handler.AsyncRewake, handler.RewakeMessage, handler.RewakeSummary = true, "Team message:", "Message from a teammate"
	own.Hooks["FileChanged"] = []hookGroup{{Hooks: []hookHandler{handler}}}

	ours, err := json.Marshal(own)
	if err != nil {
		return nil, err
	}
	theirs, err := settings.ReadFlag(spec.Member.Options.Settings)
	if err != nil {
		return nil, fmt.Errorf("--settings: %w", err)
	}
	return merge(merge(theirs, roleSettings(spec)), ours), nil
}

// merge joins objects key by key and lists end to end. Otherwise top wins.
func merge(base, top json.RawMessage) json.RawMessage {
	var merged any = top
	var baseObject, topObject object
	var baseList, topList []json.RawMessage
	switch {
	case json.Unmarshal(base, &baseObject) == nil && json.Unmarshal(top, &topObject) == nil && baseObject != nil:
		for key, value := range topObject {
			baseObject[key] = merge(baseObject[key], value)
		}
		merged = baseObject
	case json.Unmarshal(base, &baseList) == nil && json.Unmarshal(top, &topList) == nil:
		merged = slices.Concat(baseList, topList)
	case base != nil && json.Unmarshal(top, &topList) == nil: // one rule or hook, written without its list
		merged = append([]json.RawMessage{base}, topList...)
	}
	data, _ := json.Marshal(merged) // what was decoded encodes
	return data
}
