package crew

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"ciurma/internal/frontmatter"
	"ciurma/internal/typed"
)

// A Template is a crew as its file has it, with {{name}} still in its text.
type Template struct {
	Crew
	Description string  `json:"description"`
	Parameters  []Param `json:"params"`
	Text        string  `json:"-"` // the whole file, with plain line ends but for the last
}

// A parser reads one file. It keeps its first error, so that its methods need return none.
type parser struct {
	Template
	groups map[string][]string // the members that each name with a count makes, by that name in lower case
	size   int                 // of the values so far
	err    error
}

func (p *parser) fail(line int, format string, args ...any) {
	if p.err == nil {
		p.err = p.Errorf(line, format, args...)
	}
}

func (p *parser) warn(line int, format string, args ...any) {
	const enough = 20
	if len(p.Warnings) < enough {
		p.Warnings = append(p.Warnings, p.Errorf(line, format, args...).Error())
	}
}

// spend counts bytes against the limit that keeps a small file from making a huge crew.
func (p *parser) spend(line, bytes int) {
	if p.size += bytes; p.size > maxTotal {
		p.fail(line, "a crew may come to at most %d MiB, with its aliases, counts and parameters written out", maxTotal>>20)
	}
}

func parse(f File, text string) (Template, error) {
	p := parser{groups: map[string][]string{}}
	p.Name, p.File, p.Text, p.Parameters = f.Name, f.label, strings.Join(frontmatter.Lines(strings.TrimRight(text, "\r\n")), "\n"), []Param{}
	head, body := p.cut(text)
	p.readHead(newEntry("the front matter", head.First, p.decode(head)))
	p.readBody(body)
	p.resolveOwners()
	p.orderTasks()
	if p.err != nil {
		return Template{}, p.err
	}
	return p.Template, nil
}

func crewKeys() []string {
	return []string{"description", "params", "lead", "members", "tasks", "allow", "allowTeammates", "maxTokens", "name"}
}

// cut takes the file apart. One without front matter is a prompt alone.
func (p *parser) cut(text string) (head, body frontmatter.Part) {
	head, body, err := frontmatter.Cut(text)
	for _, part := range []frontmatter.Part{head, body} {
		if at := slices.IndexFunc(part.Lines, isNotText); at >= 0 {
			p.fail(part.First+at, "this line is not UTF-8 text: save the file as UTF-8")
		}
	}
	switch {
	case strings.TrimSpace(text) == "":
		p.fail(1, "the file is empty: 'ciurma crew show review' prints a crew to begin with")
	case errors.Is(err, frontmatter.ErrNone):
		if at := slices.IndexFunc(body.Lines, startsSetting); at >= 0 {
			p.fail(body.First+at, "%v", frontmatter.ErrNotFirst)
		}
	case err != nil:
		p.fail(head.First-1, "%v", err)
	}
	return head, body
}

func isNotText(line string) bool { return !utf8.ValidString(line) || strings.ContainsRune(line, 0) }

// startsSetting reports whether a line begins with a key of a crew.
func startsSetting(line string) bool {
	key, _, found := strings.Cut(line, ":")
	return found && slices.Contains(crewKeys(), key)
}

func (p *parser) readHead(head entry) {
	var options []entry
	options, p.Lines = p.options(head, "the crew", crewKeys()...)
	if at := slices.IndexFunc(options, func(o entry) bool { return o.key == "params" }); at >= 0 { // the rest refers to them
		for _, param := range p.named(options[at]) {
			p.readParam(param)
		}
	}
	for _, o := range options {
		switch o.key {
		case "description":
			p.Description = strings.TrimSpace(p.prose(o))
		case "lead":
			p.readLead(o)
		case "members":
			for _, member := range p.named(o) {
				p.readMember(member)
			}
		case "tasks":
			for _, task := range p.named(o) {
				p.readTask(task)
			}
		case "allow", "allowTeammates":
			for _, rule := range p.items(o) {
				p.Allow = append(p.Allow, Rule{Line: rule.line, Text: p.command(rule), TeammatesOnly: o.key != "allow"})
			}
		case "maxTokens":
			p.readMaxTokens(o)
		}
	}
}

func (p *parser) readMaxTokens(e entry) {
	if e.isEmpty() {
		return
	}
	limit, err := typed.Count(p.word(e))
	if err != nil {
		p.fail(e.line, "maxTokens: %v", err)
	}
	p.MaxTokens = &limit
}

func (p *parser) readBody(body frontmatter.Part) {
	text := body.String()
	p.checkPlaceholders(text, body.First)
	if p.Prompt = strings.TrimSpace(text); p.Prompt == "" {
		return
	}
	blank := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
	p.Lines["prompt"] = body.First + strings.Count(text[:blank], "\n")
	if key, _, _ := strings.Cut(p.Prompt, ":"); startsSetting(p.Prompt) && p.Lines[key] == 0 {
		p.fail(p.Lines["prompt"], `%s comes after the closing "---", where it is only a word to the lead: move it up, or begin it with a capital`, key)
	}
}
