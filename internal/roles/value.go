package roles

import (
	"encoding/json"
	"errors"
	"maps"
	"strings"

	"go.yaml.in/yaml/v3"
)

// decode reads the field on its own as YAML, so that one broken field does not
// spoil the others.
func decode[T any](f field) (T, error) {
	var document struct{ Value T }
	err := yaml.Unmarshal([]byte("value: "+f.raw()+"\n"), &document)
	return document.Value, err
}

func (f field) raw() string { return strings.Join(append([]string{f.first}, f.more...), "\n") }

func (f field) isBlock() bool {
	header := uncomment(f.first)
	return header != "" && strings.ContainsRune("|>", rune(header[0])) && strings.Trim(header[1:], "+-123456789") == ""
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
		if indent(line) > 0 {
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
	return unquote(uncomment(f.first))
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

// servers returns the MCP servers that the field defines. It is a map of them,
// or a list whose entries are maps or bare names.
func (f field) servers() (map[string]json.RawMessage, error) {
	node, err := decode[yaml.Node](f)
	if err != nil {
		return nil, errors.New("it is not valid YAML")
	}
	entries := []*yaml.Node{&node}
	if node.Kind == yaml.SequenceNode {
		entries = node.Content
	}
	servers := map[string]json.RawMessage{}
	for _, entry := range entries {
		if entry.Kind != yaml.MappingNode {
			continue
		}
		defined, err := toJSON(entry)
		if err != nil {
			return nil, errors.New("each server must be a name, or a name with its settings beneath")
		}
		maps.Copy(servers, defined)
	}
	return servers, nil
}

func toJSON(mapping *yaml.Node) (map[string]json.RawMessage, error) {
	var value any
	if err := mapping.Decode(&value); err != nil {
		return nil, err
	}
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	var objects map[string]json.RawMessage
	err = json.Unmarshal(data, &objects)
	for _, object := range objects {
		if object[0] != '{' {
			return nil, errors.New("not an object")
		}
	}
	return objects, err
}
