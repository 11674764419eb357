package roles

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"ciurma/internal/color"
	"ciurma/internal/plain"
)

// A parser turns one file's fields into a role.
type parser struct {
	role     Role
	seen     map[string]field // the first field with each known key
	unused   []string         // the names of the fields that mean nothing to a teammate
	warnings []string
	problem  error // the first thing that makes the role unusable
}

// parse reads the text of the role file at path. With an error, the role holds
// only its name, if it has one.
func parse(path, defaultName, text string) (Role, []string, error) {
	m := split(stem(path), text)
	p := parser{role: Role{Name: defaultName, Path: path, Prompt: m.body}, seen: map[string]field{}}
	if m.problem != nil {
		p.fail(m.line, m.problem)
	}
	hasTools := slices.ContainsFunc(m.fields, func(f field) bool { return fold(f.name) == "tools" })
	for _, f := range m.fields {
		switch {
		case !isKnown(f.key):
			p.readUnknown(f)
		case hasTools && f.key == "tools" && f.isAlias():
			p.skip(f.line, f.name, `"tools" decides`)
		case p.isFirst(f):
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

// skip is for a mistake that the role can be used with.
func (p *parser) skip(line int, what, why string) {
	p.warn(line, "%s is not applied: %s", what, why)
	p.role.Skip(what, why)
}

func (p *parser) fail(line int, err error) {
	if p.problem == nil {
		p.problem = fmt.Errorf("%s:%d: %w", p.role.Path, line, err)
	}
}

func (p *parser) isFirst(f field) bool {
	first, repeated := p.seen[f.key]
	switch {
	case !repeated:
		p.seen[f.key] = f
	case restricts(f.key) && strings.TrimSpace(f.raw()) != strings.TrimSpace(first.raw()):
		p.fail(f.line, fmt.Errorf("%s repeats the key on line %d: keep one", f.name, first.line))
	default:
		p.warn(f.line, "ignored, because it repeats the key on line %d", first.line)
	}
	return !repeated
}

func (p *parser) read(f field) {
	if f.isAlias() {
		p.warn(f.line, "%s is applied here, but Claude Code itself does not know that key", f.name)
	}
	role := &p.role
	switch f.key {
	case "name":
		role.Name = f.word()
	case "description":
		role.Description = f.text()
	case "tools":
		p.readTools(f)
	case "disallowedtools":
		p.readDisallowed(f)
	case "model":
		role.Model = p.model(f)
	case "effort":
		role.Effort = p.choice(f, "low", "medium", "high", "xhigh", "max")
	case "isolation":
		role.Isolation = p.isolation(f)
	case "permissionmode":
		role.PermissionMode = p.mode(f)
	case "color":
		role.Color = match(f.word(), color.Names()...)
	case "autocompactwindow":
		role.AutoCompactWindow = p.window(f)
	case "mcpservers":
		p.readServers(f)
	case "hooks":
		if !f.isEmpty() {
			p.readHooks(f)
		}
	default:
		p.readUnknown(f)
	}
}

// readUnknown deals with a key that means nothing to a teammate.
func (p *parser) readUnknown(f field) {
	if meant := f.mistakenFor(); meant != "" {
		p.fail(f.line, fmt.Errorf("%q is not a key of a role, so it would limit nothing: write it as %q, or remove it", f.name, meant))
	}
	if !f.isEmpty() {
		p.unused = append(p.unused, fmt.Sprintf("%.40s", f.name))
	}
}

// model accepts an alias, or anything shaped like a full model name.
func (p *parser) model(f field) string {
	word := f.word()
	if strings.ContainsAny(word, "0123456789-/") && !strings.HasPrefix(word, "-") && !strings.ContainsFunc(word, unicode.IsSpace) {
		return word
	}
	return p.choice(f, "inherit", "fable", "opus", "sonnet", "haiku", "opusplan")
}

// mode fails on a word that it does not know, which may stand for a narrow mode.
func (p *parser) mode(f field) string {
	switch word := f.word(); {
	case f.mode() != "", word == "", word == "inherit":
	case word == "delegate": // Claude Code had this one
		return p.choice(f, modes()...)
	default:
		p.fail(f.line, fmt.Errorf("%.40q is not a permission mode: use %s", word, strings.Join(modes(), ", ")))
	}
	return f.mode()
}

func (p *parser) isolation(f field) string {
	if isNear(f.word(), "worktree") {
		return "worktree"
	}
	return p.choice(f, "worktree")
}

func (p *parser) window(f field) int {
	const least, most = 100_000, 1_000_000 // as in Claude Code
	digits := strings.NewReplacer(",", "", "_", "", "k", "000", "m", "000000").Replace(strings.ToLower(f.word()))
	tokens, _ := strconv.Atoi(digits)
	if least <= tokens && tokens <= most {
		return tokens
	}
	p.skip(f.line, fmt.Sprintf("%s %.40q", f.name, f.word()), fmt.Sprintf("use %d to %d", least, most))
	return 0
}

func (p *parser) choice(f field, choices ...string) string {
	word := f.word()
	choice := match(word, choices...)
	if choice == "" && word != "" {
		p.skip(f.line, fmt.Sprintf("%s %.40q", f.name, word), "use "+strings.Join(choices, ", "))
	}
	return choice
}

func (p *parser) readServers(f field) {
	defined, named, err := f.servers()
	if err != nil {
		p.skip(f.line, f.name, err.Error())
	}
	if len(defined) > 0 {
		p.role.MCPServers = defined
	}
	p.role.NamedServers = named
}

func (p *parser) finish() {
	if p.unused != nil {
		p.role.Skip(plain.ListFirst(12, p.unused), "")
	}
	switch name := p.role.Name; {
	case name == "":
		p.fail(1, errors.New(`the front matter has no "name"`))
	case strings.HasPrefix(name, "-") || strings.Contains(name, ":") || strings.ContainsFunc(name, unicode.IsControl):
		p.fail(max(1, p.seen["name"].line), fmt.Errorf("the name %q is not valid: use lower-case words joined by hyphens", name))
	case p.role.Description == "":
		p.fail(1, errors.New(`the front matter has no "description"`))
	}
}
