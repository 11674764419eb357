package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"ciurma/internal/diag"
	"ciurma/internal/environ"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/flags"
)

// parentSessionVariables are the variables of a Claude Code that ciurma itself may have been started from.
var parentSessionVariables = []string{"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", socketVariable, tokenVariable}

// A launch builds one command line, and the files that it names.
type launch struct {
	agent.Spec
	argv []string
	err  error
}

func (l *launch) flag(name string, values ...string) {
	if len(values) > 0 && values[0] != "" {
		l.argv = append(append(l.argv, name), values...)
	}
}

// file passes content by a private file, since it may be long or hold secrets.
func (l *launch) file(flag, name string, content []byte) {
	path := filepath.Join(l.Scratch, name)
	l.err = errors.Join(l.err, os.WriteFile(path, content, 0o600))
	l.flag(flag, path)
}

func (l *launch) encode(v any) []byte {
	data, err := json.Marshal(v)
	l.err = errors.Join(l.err, err)
	return data
}

func (s *session) prepare() (agent.Command, error) {
	l := &launch{Spec: s.spec, argv: []string{s.spec.Program}}
	o := l.Member.Options
	args := flags.Args(o.Args)
	s.chooseConversation(l, &args)
	l.flag("--name", cmp.Or(args.Value("--name", "-n"), l.Member.Name))
	l.flag("--model", o.Model)
	l.flag("--effort", o.Effort)
	l.flag("--permission-mode", string(o.Mode))
	l.flag("--add-dir", o.AddDirs...)
	l.flag("--allowedTools", o.Allowed...)
	if o.Sources != nil {
		l.argv = append(l.argv, "--setting-sources", strings.Join(o.Sources, ","))
	}
	l.limitTools()
	l.addSystemPrompt(&args)
	l.addMCPServers(&args)
	settings, err := mergedSettings(l.Spec)
	l.file("--settings", "settings.json", settings) // last, since it ends the list of any flag before it
	l.argv = append(l.argv, args...)
	if l.Prompt != "" {
		// A single word could be taken for a subcommand, even after --.
		if !strings.ContainsAny(l.Prompt, " \n") {
			l.Prompt += " "
		}
		l.argv = append(l.argv, "--", l.Prompt)
	}
	return agent.Command{Argv: l.argv, Env: environ.Without(l.Env, parentSessionVariables...)}, errors.Join(l.err, err)
}

// chooseConversation resumes the member's own if Claude Code still has it,
// or else starts the one that the user named, or else a new one.
func (s *session) chooseConversation(l *launch, args *flags.Args) {
	others := *args
	named := others.Values("--resume", "-r", "--session-id", "--from-pr") != nil
	named = others.AnySwitch("--continue", "-c", "--fork-session") || named
	switch {
	case s.transcript.open(l.Resume):
		*args = others
		l.flag("--resume", l.Resume.ID)
		l.flag("--system-prompt-snapshot", "off") // or the old briefing would be used again
	case named && l.Resume.ID == "":
		l.flag("--system-prompt-snapshot", "off")
	default:
		if l.Resume.ID != "" {
			diag.Fallback("a new conversation", "Claude Code has no turn of "+l.Resume.ID)
		}
		*args = others
		fresh := team.Conversation{ID: uuid.NewString()}
		s.transcript.open(fresh)
		l.flag("--session-id", fresh.ID)
	}
}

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

func (l *launch) addMCPServers(args *flags.Args) {
	type server struct {
		Command    string   `json:"command"`
		Args       []string `json:"args"`
		AlwaysLoad bool     `json:"alwaysLoad"`
	}
	config := struct {
		Servers object `json:"mcpServers"`
	}{object{}}
	maps.Copy(config.Servers, l.Role.MCPServers)
	config.Servers["team"] = l.encode(server{Command: l.Ciurma, Args: []string{"mcp"}, AlwaysLoad: true})
	l.file("--mcp-config", "mcp.json", l.encode(config))
	l.argv = append(l.argv, args.List("--mcp-config")...)
}
