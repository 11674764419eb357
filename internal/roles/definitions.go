package roles

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ciurma/internal/settings"
)

// loadDefinitions adds the roles of --agents.
func (l *loader) loadDefinitions(source settings.RoleSource) {
	for _, name := range slices.Sorted(maps.Keys(source.Definitions)) {
		l.add(source, source.Path, name, asFile(source.Definitions[name]))
	}
}

// asFile writes a definition as the role file that says the same. JSON on one line is YAML too.
func asFile(definition settings.Definition) string {
	var fields strings.Builder
	var body string
	for _, key := range slices.Sorted(maps.Keys(definition)) {
		var value any
		_ = json.Unmarshal(definition[key], &value) // it is part of a document that was decoded
		if text, isText := value.(string); isText && key == "prompt" {
			body = text
		} else if value != nil && key != "name" {
			line, _ := json.Marshal(value) // and without the surrogate pairs that YAML lacks
			fmt.Fprintf(&fields, "%q: %s\n", key, line)
		}
	}
	return "---\n" + fields.String() + "---\n" + body
}
