package roles

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"ciurma/internal/color"
)

// A parser turns one file's fields into a role.
type parser struct {
	role     Role
	lines    map[string]int // where each known key was
	warnings []string
	problem  error // the first thing that makes the role unusable
}

// parse reads the text of the role file at path. With an error, the role holds
// only its name, if it has one.
func parse(path, defaultName, text string) (Role, []string, error) {
	fields, body, err := split(text)
	p := parser{role: Role{Name: defaultName, Path: path, Prompt: body}, lines: map[string]int{}}
	if err != nil {
		p.fail(1, err)
	}
	for _, f := range fields {
		if isKnown(f.key) && p.isFirst(f) {
			p.read(f)
		}
	}
	p.finish()
	if p.problem != nil {
		return Role{Name: p.role.Name}, nil, p.problem
	}
	return p.role, p.warnings, nil
}

func (p *parser) warn(line int, format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf("%s:%d: %s", p.role.Path, line, fmt.Sprintf(format, args...)))
}

func (p *parser) fail(line int, err error) {
	if p.problem == nil {
		p.problem = fmt.Errorf("%s:%d: %w", p.role.Path, line, err)
	}
}

func (p *parser) isFirst(f field) bool {
	first, repeated := p.lines[f.key]
	switch {
	case !repeated:
		p.lines[f.key] = f.line
	case restricts(f.key):
		p.fail(f.line, fmt.Errorf("this tool list repeats the one on line %d: keep one", first))
	default:
		p.warn(f.line, "ignored, because it repeats the key on line %d", first)
	}
	return !repeated
}

func (p *parser) read(f field) {
	role := &p.role
	switch f.key {
	case "name":
		role.Name = f.word()
	case "description":
		role.Description = f.text()
	case "tools":
		role.Tools = p.tools(f)
	case "disallowedtools":
		role.DisallowedTools = p.tools(f)
		if role.DisallowedTools == nil {
			p.fail(f.line, errors.New(`to deny every tool, write "tools: []"`))
		}
	case "model":
		role.Model = p.model(f)
	case "effort":
		role.Effort = p.choice(f, "effort", "low", "medium", "high", "xhigh", "max")
	case "isolation":
		role.Isolation = p.choice(f, "isolation", "worktree")
	case "permissionmode":
		mode := p.choice(f, "permissionMode", "default", "manual", "acceptEdits", "auto", "dontAsk", "bypassPermissions", "plan")
		role.PermissionMode = strings.Replace(mode, "manual", "default", 1)
	case "color":
		role.Color = match(f.word(), color.Names()...)
	case "mcpservers":
		p.readServers(f)
	}
}

func (p *parser) tools(f field) []string {
	tools, err := f.tools()
	if err != nil {
		p.fail(f.line, fmt.Errorf("cannot read the tool list: %w; write it like `Read, Grep, Bash(git diff:*)`", err))
	}
	return tools
}

// model accepts an alias, or anything shaped like a full model name.
func (p *parser) model(f field) string {
	word := f.word()
	if strings.ContainsAny(word, "0123456789-/") && !strings.HasPrefix(word, "-") && !strings.ContainsFunc(word, unicode.IsSpace) {
		return word
	}
	return p.choice(f, "model", "inherit", "fable", "opus", "sonnet", "haiku", "opusplan")
}

func (p *parser) choice(f field, key string, choices ...string) string {
	word := f.word()
	choice := match(word, choices...)
	if choice == "" && word != "" {
		p.warn(f.line, "unknown %s %q is ignored: use %s", key, word, strings.Join(choices, ", "))
	}
	return choice
}

func match(word string, choices ...string) string {
	if i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, word) }); i >= 0 {
		return choices[i]
	}
	return ""
}

func (p *parser) readServers(f field) {
	servers, err := f.servers()
	if err != nil {
		p.warn(f.line, "mcpServers is ignored: %v", err)
	}
	if len(servers) > 0 {
		p.role.MCPServers = servers
	}
}

func (p *parser) finish() {
	switch name := p.role.Name; {
	case name == "":
		p.fail(1, errors.New(`the front matter has no "name"`))
	case strings.HasPrefix(name, "-") || strings.Contains(name, ":") || strings.ContainsFunc(name, unicode.IsControl):
		p.fail(max(1, p.lines["name"]), fmt.Errorf("the name %q is not valid: use lower-case words joined by hyphens", name))
	case p.role.Description == "":
		p.fail(1, errors.New(`the front matter has no "description"`))
	}
	if line := p.lines["allowedtools"]; line != 0 && p.lines["tools"] == 0 {
		p.warn(line, `allowedTools restricts nothing, so this role has every tool: rename it to "tools"`)
	}
}
