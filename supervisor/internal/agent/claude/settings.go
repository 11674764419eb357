package claude

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// teamServer is what Claude Code calls our MCP server.
const teamServer = "mcp__team"

// competingTools are Claude Code's own mailbox and task list, which would be a second of each.
var competingTools = []string{"SendMessage", "ListAgents", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate"}

// editTools are the tools that change a file.
var editTools = []string{"Edit", "MultiEdit", "Write", "NotebookEdit"}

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
	Type      string `json:"type"`
	Timeout   int    `json:"timeout,omitempty"`
	OnFailure string `json:"onFailure,omitempty"`

	// For the type command.
	Command       string   `json:"command,omitempty"`
	Args          []string `json:"args,omitempty"`
	AsyncRewake   bool     `json:"asyncRewake,omitempty"`
	RewakeMessage string   `json:"rewakeMessage,omitempty"`
	RewakeSummary string   `json:"rewakeSummary,omitempty"`

	// For the type mcp_tool.
	Server string            `json:"server,omitempty"`
	Tool   string            `json:"tool,omitempty"`
	Input  map[string]string `json:"input,omitempty"`
}

func (h hookHandler) matching(matcher string) hookGroup {
	return hookGroup{Matcher: matcher, Hooks: []hookHandler{h}}
}

type ownSettings struct {
	Env              map[string]string      `json:"env"`
	DisableAgentView bool                   `json:"disableAgentView"`
	Permissions      map[string][]string    `json:"permissions"`
	Hooks            map[string][]hookGroup `json:"hooks"`
}

// wakeFile is the file whose change runs the waking hook.
func wakeFile(spec agent.Spec) string { return filepath.Join(spec.Scratch, "ciurma-wake") }

// ownHooks sends the hooks of prompts and tool calls through our MCP server. The
// others, which are few, each start a process, and so work while that server is
// down: a final answer and a request for permission still get through.
//
// Hooks of the type http would need a port that other users can reach, and a
// proxy, the sandbox or allowedHttpHookUrls can each come between.
func ownHooks(spec agent.Spec) map[string][]hookGroup {
	const day = 24 * 60 * 60
	process := hookHandler{Type: "command", Command: spec.Ciurma, Args: []string{"hook"}}
	tool := hookHandler{Type: "mcp_tool", Server: "team", Tool: team.HookTool, Input: hookToolArguments()}
	if spec.Policy.ToolsOff {
		tool = process
	}
	hooks := map[string][]hookGroup{}
	for _, event := range hookedEvents {
		handler := process
		if event == "UserPromptSubmit" || strings.Contains(event, "Tool") {
			handler = tool
		}
		hooks[event] = []hookGroup{handler.matching("")}
	}
	hooks["PermissionRequest"][0].Hooks[0].Timeout = 7 * day

	guard, guarded := tool, guardedTools(spec)
	guard.OnFailure = "block"
	hooks["PreToolUse"] = []hookGroup{guard.matching("^" + guarded), tool.matching("^(?!" + guarded + ")")}

	wake := process
	wake.AsyncRewake, wake.RewakeMessage, wake.RewakeSummary = true, "Team message:", "Message from a teammate"
	hooks["FileChanged"] = []hookGroup{wake.matching(filepath.Base(wakeFile(spec)))}
	if probes := probeFiles(spec); probes != nil {
		hooks["FileChanged"] = append(hooks["FileChanged"], tool.matching(probeMatcher(probes)))
	}
	return hooks
}

// guardedTools returns a pattern for the tools that beforeTool may refuse. They
// are refused too while it cannot be asked.
func guardedTools(spec agent.Spec) string {
	names := editTools
	if spec.Role.Tools != nil {
		names = append(slices.Clone(names), "mcp__.*")
	}
	return "(" + strings.Join(names, "|") + ")$"
}

// mergedSettings returns the user's --settings with ours added.
func mergedSettings(spec agent.Spec) ([]byte, error) {
	own := ownSettings{
		Env:              map[string]string{"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "0"},
		DisableAgentView: true,
		Permissions:      map[string][]string{"allow": {teamServer}, "deny": competingTools},
		Hooks:            ownHooks(spec),
	}
	ours, err := json.Marshal(own)
	if err != nil {
		return nil, err
	}
	theirs, err := settings.ReadFlag(spec.Member.Options.Settings)
	if err != nil {
		return nil, err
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
		baseList = append(baseList, topList...)
		merged = baseList
	case base != nil && json.Unmarshal(top, &topList) == nil && topList != nil: // one rule or hook, written without its list
		merged = append([]json.RawMessage{base}, topList...)
	}
	data, _ := json.Marshal(merged) // what was decoded encodes
	return data
}
