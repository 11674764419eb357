package claude

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"ciurma/internal/roles"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/flags"
)

// limitTools applies the lead's limits and the role's. --tools knows only
// whole built-in tools, and the rest of a role's list is enforced by the hook.
func (l *launch) limitTools() {
	tools := l.Member.Options.Tools
	if l.Role.Tools != nil {
		own := []string{}
		for _, rule := range l.Role.Tools {
			name, _ := roles.SplitRule(rule)
			if !strings.HasPrefix(name, roles.MCPPrefix) && !slices.Contains(own, name) && (tools == nil || slices.Contains(tools, name)) {
				own = append(own, name)
			}
		}
		tools = own
	}
	if tools != nil {
		l.argv = append(l.argv, "--tools", strings.Join(tools, ","))
	}
	// Our settings deny competingTools too, but allowManagedPermissionRulesOnly leaves only this flag.
	denied := slices.Concat(l.Member.Options.Disallowed, l.Role.DisallowedTools, competingTools)
	l.flag("--disallowedTools", slices.DeleteFunc(denied, isTeamTool)...)
}

func isTeamTool(name string) bool {
	return name == teamServer || strings.HasPrefix(name, teamServer+"__")
}

// addSystemPrompt adds the briefing to whatever the user adds. As in Claude Code's
// own teams, a role's body is added too, but in a pane it replaces the system prompt.
func (l *launch) addSystemPrompt(args *flags.Args) {
	parts := append([]string{l.Briefing}, args.Values("--append-system-prompt")...)
	switch body := l.Role.Prompt; {
	case body == "":
	case l.SharedTerminal:
		parts = slices.Insert(parts, 0, body)
	default:
		l.file("--system-prompt-file", "role.md", []byte(body))
	}
	if path := args.Value("--append-system-prompt-file"); path != "" {
		text, err := os.ReadFile(path)
		parts, l.err = append(parts, string(text)), errors.Join(l.err, err)
	}
	l.file("--append-system-prompt-file", "briefing.md", []byte(strings.Join(parts, "\n\n")))
}

// roleSettings returns what the member's role adds to its settings.
func roleSettings(spec agent.Spec) json.RawMessage {
	settings := struct {
		Hooks  roles.Hooks `json:"hooks,omitempty"`
		Window int         `json:"autoCompactWindow,omitempty"`
	}{Hooks: spec.Role.Hooks}
	if spec.SharedTerminal {
		settings.Window = spec.Role.AutoCompactWindow
	}
	data, _ := json.Marshal(settings) // what was decoded encodes
	return data
}

// checkRole keeps a role with a list of tools from the MCP tools that are not on it.
func (s *session) checkRole(tool string) error {
	if role := s.spec.Role; strings.HasPrefix(tool, roles.MCPPrefix) && !isTeamTool(tool) && !role.Lists(tool) {
		return fmt.Errorf("your role %s does not have the tool %s", role.Name, tool)
	}
	return nil
}
