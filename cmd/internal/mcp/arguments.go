package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"ciurma/internal/brackets"
)

// readArguments decodes a call's arguments as models write them: an id as a
// number, a list as a text, and null for what is left out. Each refusal of such
// a call would cost the user a request.
func readArguments[In any](schema *jsonschema.Schema, arguments json.RawMessage) (in In, err error) {
	var given map[string]json.RawMessage
	if len(arguments) > 0 && json.Unmarshal(arguments, &given) != nil {
		return in, errors.New("the arguments must be an object")
	}
	maps.DeleteFunc(given, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	for _, name := range slices.Sorted(maps.Keys(given)) {
		property, known := schema.Properties[name]
		if !known {
			return in, fmt.Errorf("there is no argument %.40q: the tool takes %v", name, schema.PropertyOrder)
		}
		if given[name], err = conform(property, given[name]); err != nil {
			return in, fmt.Errorf("%s %w", name, err)
		}
	}
	for _, name := range schema.Required {
		if given[name] == nil {
			return in, fmt.Errorf("%s is missing", name)
		}
	}
	if arguments, err = json.Marshal(given); err == nil {
		err = json.Unmarshal(arguments, &in)
	}
	return in, err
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
