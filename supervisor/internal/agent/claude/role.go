package claude

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"ciurma/supervisor/internal/agent/flags"
)

// limitTools applies the lead's limits and the role's. --tools knows only
// whole built-in tools, and the rest of a role's list is enforced by the hook.
func (l *launch) limitTools() {
	tools := l.Member.Options.Tools
	if l.Role.Tools != nil {
		own := []string{}
		for _, rule := range l.Role.Tools {
			name := toolName(rule)
			if !strings.HasPrefix(name, "mcp__") && !slices.Contains(own, name) && (tools == nil || slices.Contains(tools, name)) {
				own = append(own, name)
			}
		}
		tools = own
	}
	if tools != nil {
		l.argv = append(l.argv, "--tools", strings.Join(tools, ","))
	}
	denied := slices.Concat(l.Member.Options.Disallowed, l.Role.DisallowedTools)
	l.flag("--disallowedTools", slices.DeleteFunc(denied, isTeamTool)...)
}

func toolName(rule string) string {
	name, _, _ := strings.Cut(rule, "(")
	return strings.TrimSpace(name)
}

func isTeamTool(name string) bool {
	return name == teamServer || strings.HasPrefix(name, teamServer+"__")
}

// addSystemPrompt gives the role's body in place of the system prompt, and adds the
// briefing to whatever the user adds.
func (l *launch) addSystemPrompt(args *flags.Args) {
	if l.Role.Prompt != "" {
		l.file("--system-prompt-file", "role.md", []byte(l.Role.Prompt))
	}
	parts := append([]string{l.Briefing}, args.Values("--append-system-prompt")...)
	if path := args.Value("--append-system-prompt-file"); path != "" {
		text, err := os.ReadFile(path)
		parts, l.err = append(parts, string(text)), errors.Join(l.err, err)
	}
	l.file("--append-system-prompt-file", "briefing.md", []byte(strings.Join(parts, "\n\n")))
}

// checkRole keeps a role with a list of tools from the MCP tools that are not on it.
func (s *session) checkRole(tool string) error {
	role := s.spec.Role
	if role.Tools == nil || !strings.HasPrefix(tool, "mcp__") || isTeamTool(tool) {
		return nil
	}
	if slices.ContainsFunc(role.Tools, func(rule string) bool {
		prefix, wild := strings.CutSuffix(rule, "*")
		return rule == tool || strings.HasPrefix(tool, rule+"__") || wild && strings.HasPrefix(tool, prefix)
	}) {
		return nil
	}
	return fmt.Errorf("your role %s does not have the tool %s", role.Name, tool)
}
