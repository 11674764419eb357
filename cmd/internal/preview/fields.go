package preview

import (
	"encoding/json"
	"strings"

	"ciurma/internal/effect"
)

// maxDepth is where a value is left as JSON, since its indent would fill the screen.
const maxDepth = 8

// fields lays out a tool's input in its own order.
func (b *builder) fields(s style, fields effect.Fields) {
	for _, f := range fields {
		b.field(s, 0, f)
	}
}

func (b *builder) field(s style, depth int, f effect.Field) {
	indent, label := strings.Repeat("  ", depth), "-"
	if f.Name != "" {
		label = f.Name + ":"
	}
	parts, text := open(f.Value, depth)
	switch {
	case parts != nil:
		b.add(s, indent, label)
		for _, part := range parts {
			b.field(s, depth+1, part)
		}
	case strings.Contains(text, "\n"):
		b.add(s, indent, label)
		for text := range strings.SplitSeq(text, "\n") {
			b.add(s, indent+"│ ", text)
		}
	default:
		b.add(s, indent, label+" "+text)
	}
}

// open returns the parts of an object or a list, or else the value as text. A list's have no names.
func open(value json.RawMessage, depth int) (parts effect.Fields, text string) {
	var list []json.RawMessage
	switch raw := string(value); {
	case !json.Valid(value) || depth >= maxDepth:
	case raw[0] == '"' && json.Unmarshal(value, &text) == nil:
		return nil, text
	case raw[0] == '{':
		parts = effect.Split(value)
	case json.Unmarshal(value, &list) == nil:
		for _, item := range list {
			parts = append(parts, effect.Field{Value: item})
		}
	}
	return parts, string(value)
}

// summarize gives the gist of an input that no driver has described.
func summarize(kind effect.Kind, input effect.Fields) string {
	if kind != effect.Question {
		return inline(input)
	}
	for depth := 0; len(input) > 0; depth++ { // a question comes before its choices
		parts, text := open(input[0].Value, depth)
		if parts == nil {
			return text
		}
		input = parts
	}
	return ""
}

// inline puts fields on one line.
func inline(fields effect.Fields) string { return inlineAt(0, fields) }

func inlineAt(depth int, fields effect.Fields) string {
	texts := make([]string, len(fields))
	for i, f := range fields {
		parts, text := open(f.Value, depth)
		if parts != nil {
			text = "(" + inlineAt(depth+1, parts) + ")"
		}
		if f.Name != "" {
			text = f.Name + ": " + text
		}
		texts[i] = text
	}
	return strings.Join(texts, ", ")
}
