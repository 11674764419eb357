package roles

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"ciurma/internal/frontmatter"
)

var errNotYAML = errors.New("it is not valid YAML")

// decode reads the field on its own as YAML, so that one broken field does not
// spoil the others.
func decode[T any](f field) (T, error) {
	var document struct{ Value T }
	decoder := yaml.NewDecoder(strings.NewReader("value: " + f.raw() + "\n"))
	decoder.KnownFields(true) // it takes some indented keys for neighbours of "value", and would drop them
	err := decoder.Decode(&document)
	return document.Value, err
}

func (f field) raw() string { return strings.Join(append([]string{f.first}, f.more...), "\n") }

func (f field) isBlock() bool {
	header := uncomment(f.first)
	return header != "" && strings.ContainsRune("|>", rune(header[0])) && strings.Trim(header[1:], "+-123456789") == ""
}

// isQuoted reports whether the whole field is one string in quotes.
func (f field) isQuoted() bool {
	if !strings.HasPrefix(f.first, `"`) && !strings.HasPrefix(f.first, "'") {
		return false
	}
	_, err := decode[string](f)
	return err == nil
}

// isEmpty reports whether the field says nothing at all.
func (f field) isEmpty() bool {
	return slices.Contains([]string{"", "[]", "{}", `""`, "null"}, uncomment(f.raw()))
}

// text reads the field as prose. Unless it is quoted or a block, ": " and " #"
// are part of it.
func (f field) text() string {
	raw := strings.TrimSpace(f.raw())
	if f.isBlock() || strings.HasPrefix(raw, `"`) || strings.HasPrefix(raw, "'") {
		if text, err := decode[string](f); err == nil {
			return strings.TrimSpace(text)
		}
	}
	var text strings.Builder
	if !f.isBlock() {
		text.WriteString(f.first)
	}
	for _, line := range f.more {
		separator := "\n"
		if frontmatter.Indent(line) > 0 {
			separator = " "
		}
		text.WriteString(separator + strings.TrimSpace(line))
	}
	return unquote(strings.TrimSpace(text.String()))
}

// word reads the field as one short value, which a comment may follow.
func (f field) word() string {
	if word, err := decode[string](f); err == nil {
		return strings.TrimSpace(word)
	}
	line, _, _ := strings.Cut(strings.TrimSpace(f.raw()), "\n")
	return unquote(uncomment(line))
}

func uncomment(line string) string {
	line, _, _ = strings.Cut(" "+line, " #")
	return strings.TrimSpace(line)
}

func unquote(text string) string {
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		return text[1:last]
	}
	return text
}

// mode reads the field as a permission mode, or returns "".
func (f field) mode() string {
	return strings.Replace(match(f.word(), modes()...), "manual", "default", 1)
}

func modes() []string {
	return []string{"default", "manual", "acceptEdits", "auto", "dontAsk", "bypassPermissions", "plan"}
}

// servers returns the MCP servers that the field defines, and those that it
// only names. It is a map of them, or a list whose entries are maps or names.
func (f field) servers() (defined map[string]json.RawMessage, named []string, err error) {
	node, err := decode[yaml.Node](f)
	if err != nil {
		return nil, nil, errNotYAML
	}
	entries := []*yaml.Node{&node}
	if node.Kind == yaml.SequenceNode {
		entries = node.Content
	}
	defined = map[string]json.RawMessage{}
	for _, entry := range entries {
		if entry.Kind != yaml.MappingNode {
			named = append(named, strings.Fields(strings.ReplaceAll(entry.Value, ",", " "))...)
			continue
		}
		servers, err := toJSON(entry)
		if err != nil || slices.ContainsFunc(slices.Collect(maps.Values(servers)), isNotObject) {
			return nil, nil, errors.New("each server must be a name, or a name with its settings beneath")
		}
		maps.Copy(defined, servers)
	}
	return defined, named, nil
}

func isNotObject(value json.RawMessage) bool { return value[0] != '{' }

func toJSON(mapping *yaml.Node) (object map[string]json.RawMessage, err error) {
	var value any
	if err := mapping.Decode(&value); err != nil {
		return nil, err
	}
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(data, &object)
	return object, err
}
