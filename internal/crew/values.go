package crew

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"ciurma/internal/brackets"
	"ciurma/internal/typed"
)

// An entry is a key of the file with its value.
type entry struct {
	key   string
	line  int
	value *yaml.Node
}

func newEntry(key string, line int, value *yaml.Node) entry {
	return entry{key, line, cmp.Or(value.Alias, value)}
}

func (e entry) isEmpty() bool  { return e.value.IsZero() || e.value.Tag == "!!null" }
func (e entry) isScalar() bool { return e.value.Kind == yaml.ScalarNode && !e.isEmpty() }

// entries reads a map, with what it takes from others by "<<".
func (p *parser) entries(e entry) []entry { return p.entriesAt(e, 0) }

func (p *parser) entriesAt(e entry, depth int) []entry {
	if depth > maxMerges { // a map can take from itself
		p.fail(e.line, `"<<" may go at most %d deep: write the keys out`, maxMerges)
	}
	var own, merged []entry
	seen := map[string]int{}
	for _, next := range p.pairs(e) {
		if first, repeated := seen[next.key]; repeated {
			p.fail(next.line, "%.70q repeats the key on line %d: keep one", next.key, first)
		}
		seen[next.key] = next.line
		if next.key == "<<" {
			merged = p.entriesAt(next, depth+1)
		} else {
			own = append(own, next)
		}
	}
	return append(own, slices.DeleteFunc(merged, func(m entry) bool { return seen[m.key] != 0 })...)
}

func (p *parser) pairs(e entry) (pairs []entry) {
	if e.isEmpty() || p.err != nil {
		return nil
	}
	if e.value.Kind != yaml.MappingNode {
		p.fail(e.line, "%.70s must be keys with their values, as in {key: value}", e.key)
		return nil
	}
	for pair := range slices.Chunk(e.value.Content, 2) {
		pairs = append(pairs, newEntry(p.scalar(newEntry("a key", pair[0].Line, pair[0])), pair[0].Line, pair[1]))
	}
	return pairs
}

// options reads a map whose keys are among the known ones, in any spelling:
// permissionMode may be written as the flag is.
func (p *parser) options(e entry, whose string, known ...string) ([]entry, Lines) {
	options, lines := p.entries(e), Lines{}
	for i, o := range options {
		key := typed.Choice(o.key, known...)
		switch {
		case slices.Contains(known, key):
		case o.isEmpty() && e.value.Style == yaml.FlowStyle:
			p.fail(o.line, "unknown key %.70q in %s: put text with a comma in quotes, and a space after each key's colon", o.key, whose)
		default:
			p.fail(o.line, "unknown key %.70q in %s: use %s", o.key, whose, strings.Join(known, ", "))
		}
		if first, repeated := lines[key]; repeated {
			p.fail(o.line, "%.70q repeats the key on line %d: keep one", o.key, first)
		}
		options[i].key, lines[key] = key, o.line
	}
	return options, lines
}

// named reads things by their names. They are a map, or a list in which each is
// a name, a map of one name, or a map that has the key "name".
func (p *parser) named(e entry) (things []entry) {
	if e.value.Kind != yaml.SequenceNode {
		return p.entries(e)
	}
	for _, item := range p.items(e) {
		if item.isScalar() {
			things = append(things, entry{p.word(item), item.line, &yaml.Node{}})
			continue
		}
		pairs := p.pairs(item)
		at := slices.IndexFunc(pairs, func(pair entry) bool { return pair.key == "name" })
		switch {
		case at >= 0:
			rest := *item.value
			rest.Content = slices.Delete(slices.Clone(rest.Content), 2*at, 2*at+2)
			things = append(things, entry{p.word(pairs[at]), item.line, &rest})
		case len(pairs) == 1 && !pairs[0].isScalar():
			things = append(things, pairs[0])
		default:
			p.fail(item.line, `each of the %s needs a name: add "name: NAME"`, e.key)
		}
	}
	return things
}

// items reads a list, for which one value may stand.
func (p *parser) items(e entry) (items []entry) {
	if e.isEmpty() || p.err != nil {
		return nil
	}
	if e.value.Kind != yaml.SequenceNode {
		return []entry{e}
	}
	for _, item := range e.value.Content {
		items = append(items, newEntry("an entry of "+e.key, item.Line, item))
	}
	return items
}

// scalar reads one value as it is written, so that 1.10 and no stay what they are.
func (p *parser) scalar(e entry) string {
	text := e.value.Value
	p.spend(e.line, len(text)+1)
	switch {
	case p.err != nil, e.value.IsZero():
		return ""
	case e.value.Kind != yaml.ScalarNode:
		p.fail(e.line, "%s must be one value: if it is text, put it in quotes", e.key)
	case e.value.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(e.value.Tag, "!!"):
		p.fail(e.line, "%s begins with !, which YAML would drop: put it in quotes", e.key)
	case e.value.Tag == "!!binary" && e.value.Decode(&text) != nil: // as a command that is not UTF-8 is saved
		p.fail(e.line, "%s is not base64", e.key)
	case strings.ContainsRune(text, 0):
		p.fail(e.line, "%s has a NUL character: remove it", e.key)
	}
	return unmask(text)
}

// prose is scalar, but takes the "#12" of "Fix bug #12" for text and not for a comment.
func (p *parser) prose(e entry) string {
	text, comment := p.scalar(e), e.value.LineComment
	switch {
	case e.isEmpty():
		return ""
	case e.value.Style == 0 && strings.IndexAny(comment, "0123456789") == 1:
		return text + " " + unmask(comment)
	}
	return text
}

// text reads what parameters fill.
func (p *parser) text(e entry) string {
	text, first := p.prose(e), e.value.Line
	if e.value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		first++
	}
	p.checkPlaceholders(text, first)
	return strings.TrimSpace(text)
}

// exact reads what parameters do not fill, where braces may be another program's.
func (p *parser) exact(e entry) string {
	text := p.scalar(e)
	if e.value.Style == 0 && strings.IndexAny(text, curlyQuotes) == 0 {
		p.fail(e.line, `%s begins with a curly quote: write " or '`, e.key)
	}
	for _, found := range placeholders(text) {
		if _, declared := p.param(found.name); declared {
			p.warn(e.line, `%s is not filled in here, where it is no text: a command gets it as "$%s"`, found.written, variable(found.name))
			break
		}
	}
	return text
}

// command reads a command or a rule.
func (p *parser) command(e entry) string {
	if e.isEmpty() {
		return ""
	}
	return strings.TrimSpace(p.exact(e))
}

// word reads a name, a number or a path, in which braces can only be a mistake.
func (p *parser) word(e entry) string {
	word := p.command(e)
	for _, found := range placeholders(word) {
		p.fail(e.line, "%s fills only a prompt, a subject or a description, and not %s", found.written, e.key)
	}
	return word
}

func (p *parser) flag(e entry) bool {
	switch word := p.word(e); strings.ToLower(word) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off", "":
	default:
		p.fail(e.line, "%s must be true or false, not %.70q", e.key, word)
	}
	return false
}

// list reads a list. As in a flag's value, commas divide an entry, but not those in "*.{go,md}".
func (p *parser) list(e entry) (list []string) {
	for _, item := range p.items(e) {
		parts, _ := brackets.Curly.Split(p.word(item), func(r rune) bool { return r == ',' }) // whoever uses a glob checks it
		for _, part := range parts {
			list = append(list, strings.TrimSpace(part))
		}
	}
	return list
}

// args reads a command line: a list of its words, or one line that needs no shell.
func (p *parser) args(e entry) (args []string) {
	if e.isScalar() {
		line := p.exact(e)
		if strings.ContainsAny(line, "\"'`\\$|&;<>") {
			p.fail(e.line, "no shell reads args: write its words as a list, as in [sh, -c, 'make && make test']")
		}
		return strings.Fields(line)
	}
	for _, item := range p.items(e) {
		args = append(args, p.exact(item))
	}
	return args
}
