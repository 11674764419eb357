package crew

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ciurma/internal/plain"
	"ciurma/internal/team"
)

// A Param is a value that --set gives.
type Param struct {
	Line        int    `json:"line"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required"`
	Default     string `json:"default,omitempty"`
}

// envPrefix begins the name of each parameter's variable.
const envPrefix = "CIURMA_PARAM_"

// variable names a parameter's variable. Two names with one variable are one parameter.
func variable(name string) string {
	return envPrefix + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

func (t *Template) param(name string) (Param, bool) {
	wanted := variable(name)
	for _, param := range t.Parameters {
		if len(param.Name) == len(name) && variable(param.Name) == wanted {
			return param, true
		}
	}
	return Param{}, false
}

func (t *Template) describeParams() string {
	if len(t.Parameters) == 0 {
		return "the crew has no params"
	}
	names := make([]string, len(t.Parameters))
	for i, param := range t.Parameters {
		names[i] = param.Name
	}
	return "the crew's params are " + plain.List(names)
}

func (p *parser) readParam(e entry) {
	if err := team.CheckName(e.key); err != nil {
		p.fail(e.line, "%v", err)
	}
	if first, repeated := p.param(e.key); repeated {
		p.fail(e.line, "%s and the parameter on line %d would both be $%s: rename one", e.key, first.Line, variable(e.key))
	}
	if len(p.Parameters) == maxParams {
		p.fail(e.line, "a crew may have at most %d parameters", maxParams)
		return
	}
	param := Param{Line: e.line, Name: e.key, Required: true}
	if !e.isScalar() {
		p.readParamOptions(e, &param)
	} else if value := p.prose(e); value != "required" {
		param.Required, param.Default = false, value
	}
	p.Parameters = append(p.Parameters, param)
}

func (p *parser) readParamOptions(e entry, param *Param) {
	options, lines := p.options(e, "the parameter "+e.key, "required", "default", "description")
	for _, o := range options {
		switch o.key {
		case "required":
			param.Required = p.flag(o)
		case "default":
			param.Default = p.prose(o)
		case "description":
			param.Description = strings.TrimSpace(p.prose(o))
		}
	}
	param.Required = param.Required && lines["default"] == 0
}

// A placeholder is a {{name}} in a text.
type placeholder struct {
	written string // with its braces, and any backslash before them
	name    string
}

func (p placeholder) isEscaped() bool { return p.written[0] == '\\' }

var placeholderPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\?\{\{ *[[:alnum:]][\w-]* *\}\}`)
})

func newPlaceholder(written string) placeholder {
	return placeholder{written, strings.Trim(written, `\{ }`)}
}

// placeholders yields each one with its offset. Braces round anything but a name are none.
func placeholders(text string) iter.Seq2[int, placeholder] {
	return func(yield func(int, placeholder) bool) {
		if !strings.Contains(text, "{{") { // the pattern has no fixed start, and so is slow on long text
			return
		}
		for _, at := range placeholderPattern().FindAllStringIndex(text, -1) {
			if !yield(at[0], newPlaceholder(text[at[0]:at[1]])) {
				return
			}
		}
	}
}

func replacePlaceholders(text string, with func(placeholder) string) string {
	return placeholderPattern().ReplaceAllStringFunc(text, func(written string) string { return with(newPlaceholder(written)) })
}

// checkPlaceholders checks a text that begins on the line first.
func (p *parser) checkPlaceholders(text string, first int) {
	for at, found := range placeholders(text) {
		if _, declared := p.param(found.name); !declared && !found.isEscaped() {
			p.fail(first+strings.Count(text[:at], "\n"), `unknown parameter %s: %s; add it there, or write \%[1]s to keep the braces`, found.written, p.describeParams())
			return
		}
	}
}

// fill returns the crew with the values of --set in its text.
func (t Template) fill(set []string) (Crew, error) {
	p := parser{Template: t}
	p.Params = p.values(set)
	p.Members, p.Tasks = slices.Clone(t.Members), slices.Clone(t.Tasks)
	for i := range p.Members {
		m := &p.Members[i]
		m.Prompt = p.filled(m.Prompt, m.Lines["prompt"])
	}
	for i := range p.Tasks {
		task := &p.Tasks[i]
		task.Subject, task.Description = p.filled(task.Subject, task.Lines["subject"]), p.filled(task.Description, task.Lines["description"])
		if task.Subject == "" {
			p.fail(task.Lines["subject"], "the subject of %s is empty once its parameters are filled in: give them with --set", task.Key)
		}
	}
	p.Prompt = p.filled(p.Prompt, p.Lines["prompt"])
	if p.err != nil {
		return Crew{}, p.err
	}
	return p.Crew, nil
}

// values returns the value of each parameter. Of two for one parameter, the later counts.
func (p *parser) values(set []string) map[string]string {
	values, line := map[string]string{}, cmp.Or(p.Lines["params"], 1)
	for _, assignment := range set {
		name, value, hasValue := strings.Cut(assignment, "=")
		param, declared := p.param(strings.TrimSpace(name))
		switch {
		case !hasValue:
			p.fail(line, "--set %.70q has no value: write --set KEY=VALUE", assignment)
		case !declared:
			p.fail(line, "unknown parameter %.70q in --set: %s", name, p.describeParams())
		}
		values[param.Name] = value
	}
	size := 0
	for _, param := range p.Parameters {
		if _, given := values[param.Name]; !given {
			values[param.Name] = param.Default
			if param.Required {
				p.fail(param.Line, "the parameter %s is required: give it with --set %[1]s=VALUE%s", param.Name, plain.Labelled("; it is: ", plain.Short(param.Description, 200)))
			}
		}
		if size += len(values[param.Name]); size > maxValue {
			p.fail(param.Line, "the parameters' values may have at most %d KiB in all: put %s in a file, and give its name", maxValue>>10, param.Name)
		}
	}
	return values
}

// filled fills in a text. What a value brings is not looked at again.
func (p *parser) filled(text string, line int) string {
	if p.err != nil {
		return ""
	}
	added := 0
	text = replacePlaceholders(text, func(found placeholder) string {
		if found.isEscaped() {
			return found.written[1:]
		}
		if added > maxText { // it is refused below
			return ""
		}
		param, _ := p.param(found.name)
		added += len(p.Params[param.Name])
		return p.Params[param.Name]
	})
	if len(text) > maxText {
		p.fail(line, "this text may have at most %d KiB, with its parameters filled in: put the rest in a file, and name that", maxText>>10)
	}
	p.spend(line, len(text))
	return strings.TrimSpace(text)
}
