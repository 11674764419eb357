package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"ciurma/internal/brackets"
	"ciurma/internal/plain"
)

// unlisted is the description of a parameter that is accepted, and left out of the tool's schema.
const unlisted = "unlisted"

// listed returns a schema as the agent is given it.
func listed(schema *jsonschema.Schema) *jsonschema.Schema {
	shown := schema.CloneSchemas()
	maps.DeleteFunc(shown.Properties, func(_ string, property *jsonschema.Schema) bool { return property.Description == unlisted })
	shown.PropertyOrder = slices.DeleteFunc(slices.Clone(shown.PropertyOrder), func(name string) bool { return shown.Properties[name] == nil })
	return shown
}

// signature names a tool's parameters, with a ? after those that may be left out.
func signature(schema *jsonschema.Schema) string {
	names := listed(schema).PropertyOrder
	for i, name := range names {
		if !slices.Contains(schema.Required, name) {
			names[i] += "?"
		}
	}
	return cmp.Or(strings.Join(names, ", "), "no arguments")
}

// arguments are those of one call, by name.
type arguments map[string]json.RawMessage

// take removes an argument, and returns its text.
func (given arguments) take(name string) (text string) {
	if value := given[name]; value != nil {
		text, _ = scalar(value)
	}
	delete(given, name)
	return text
}

// readArguments decodes a call's arguments as models write them: an id as a number,
// a list as a text, null for what is left out, and the names of another tool's. Each
// refusal of such a call would cost the user a request. The remark names what was ignored.
func readArguments[In any](schema *jsonschema.Schema, h habit, call json.RawMessage) (in In, remark string, err error) {
	ours, ignored, err := translate(schema, h, call)
	if err != nil {
		return in, "", fmt.Errorf("%w; the tool takes %s", err, signature(schema))
	}
	if call, err = json.Marshal(ours); err == nil {
		err = json.Unmarshal(call, &in)
	}
	return in, plain.Labelled("Ignored, as this tool has no such thing: ", plain.List(ignored)), err
}

// translate gives a call's arguments the names and types that the schema has.
func translate(schema *jsonschema.Schema, h habit, call json.RawMessage) (ours arguments, ignored []string, err error) {
	given := arguments{}
	if len(call) > 0 && json.Unmarshal(call, &given) != nil {
		return nil, nil, errors.New("the arguments must be an object")
	}
	maps.DeleteFunc(given, func(name string, value json.RawMessage) bool {
		return string(value) == "null" || spells(name, h.needless...)
	})
	if h.rewrite != nil && given != nil {
		if err := h.rewrite(given); err != nil {
			return nil, nil, err
		}
	}
	ours = arguments{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if parameter, known := h.parameter(name, schema.PropertyOrder); known {
			err = ours.add(parameter, schema.Properties[parameter], h.value(parameter, given[name]))
		} else if spells(name, h.ignored...) {
			ignored = append(ignored, name)
		} else {
			err = fmt.Errorf("there is no argument %.40q", name)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	for _, name := range schema.Required {
		if ours[name] == nil {
			return nil, nil, fmt.Errorf("%s is missing", name)
		}
	}
	return ours, ignored, nil
}

// add sets an argument, unless another of its names has given it a different value.
func (given arguments) add(name string, property *jsonschema.Schema, value json.RawMessage) error {
	value, err := conform(property, value)
	if err != nil {
		return fmt.Errorf("%s %w", name, err)
	}
	if earlier := given[name]; earlier != nil && !bytes.Equal(earlier, value) {
		return fmt.Errorf("%s is given twice, with different values", name)
	}
	given[name] = value
	return nil
}

// conform gives a value the type of its property: a list of strings, a boolean or a string.
func conform(property *jsonschema.Schema, value json.RawMessage) (json.RawMessage, error) {
	text, isText := scalar(value)
	switch {
	case property.Items != nil:
		if items, isList := list(value); isList {
			return json.Marshal(items)
		}
		return nil, errors.New("must be a list of strings")
	case property.Type == "boolean":
		if text = strings.ToLower(text); text == "true" || text == "false" {
			return json.RawMessage(text), nil
		}
		return nil, errors.New("must be true or false")
	case !isText:
		return nil, errors.New("must be a string")
	}
	return json.Marshal(text)
}

// scalar returns a string's text, or a number or a boolean as it is written.
func scalar(value json.RawMessage) (text string, ok bool) {
	if json.Unmarshal(value, &text) == nil {
		return text, true
	}
	return string(value), value[0] != '{' && value[0] != '['
}

// list reads a JSON list, even one inside a string, or else a text with commas.
func list(value json.RawMessage) (items []string, ok bool) {
	text, isText := scalar(value)
	var values []json.RawMessage
	if json.Unmarshal([]byte(text), &values) != nil {
		items, _ = brackets.Curly.Split(text, func(r rune) bool { return r == ',' }) // globs are checked later
		for i, item := range items {
			items[i] = strings.TrimSpace(item)
		}
		return items, isText
	}
	items = make([]string, len(values))
	for i, value := range values {
		if items[i], ok = scalar(value); !ok {
			return nil, false
		}
	}
	return items, true
}
