package effect

import (
	"bytes"
	"encoding/json"
	"slices"
)

// A Field is one part of a tool's input.
type Field struct {
	Name  string          `json:"name"`
	Value json.RawMessage `json:"value"`
}

// Fields are a tool's input, in its own order. A driver takes out those that
// it understands, so that what is left can be shown as it is.
type Fields []Field

// Split returns the fields of a JSON object. Any other value is one field, named "input".
func Split(input json.RawMessage) Fields {
	if len(input) == 0 {
		return nil
	}
	whole := Fields{{"input", input}}
	object := json.NewDecoder(bytes.NewReader(input))
	if open, _ := object.Token(); open != json.Delim('{') {
		return whole
	}
	var fields Fields
	for object.More() {
		var value json.RawMessage
		token, err := object.Token()
		name, ok := token.(string)
		if err != nil || !ok || object.Decode(&value) != nil {
			return whole
		}
		fields = append(fields, Field{name, value})
	}
	return fields
}

// Add appends a field whose value is text.
func (f *Fields) Add(name, text string) {
	value, _ := json.Marshal(text) // strings always encode
	*f = append(*f, Field{name, value})
}

// Take decodes a field into value and removes it, unless it is missing or of
// another type. The name must match exactly, as it must for the agent:
// encoding/json would take "Command" for "command".
func (f *Fields) Take(name string, value any) bool {
	i := slices.IndexFunc(*f, func(field Field) bool { return field.Name == name })
	if i < 0 || json.Unmarshal((*f)[i].Value, value) != nil {
		return false
	}
	*f = slices.Concat((*f)[:i], (*f)[i+1:])
	return true
}

// Cut removes the fields with these names, and returns them.
func (f *Fields) Cut(names ...string) Fields {
	var cut, kept Fields
	for _, field := range *f {
		if slices.Contains(names, field.Name) {
			cut = append(cut, field)
		} else {
			kept = append(kept, field)
		}
	}
	*f = kept
	return cut
}
