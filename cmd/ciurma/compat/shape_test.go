//go:build compat

package compat_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A shape is what some documents hold, less the values: for each key, such as
// "ciurma status --json .members[].name", the JSON types that it was seen with.
type shape map[string][]string

var arrayIndex = regexp.MustCompile(`\[\d+\]`)

// add takes in a decoded JSON value. Its keys begin with source, which says where it is from.
func (s shape) add(source string, value any) {
	for path, value := range flatten(value) {
		key := source + " " + arrayIndex.ReplaceAllString(path, "[]")
		if kind := jsonType(value); !slices.Contains(s[key], kind) {
			s[key] = append(s[key], kind)
		}
	}
}

func jsonType(value any) string {
	switch value := value.(type) {
	case container:
		return string(value)
	case string:
		return "a string"
	case float64:
		return "a number"
	case bool:
		return "a boolean"
	default:
		return "null"
	}
}

// assertShapeKept fails for each key of the release's that is gone, or has a type that it never had.
func assertShapeKept(t *testing.T, before, after shape) {
	t.Helper()
	for _, key := range slices.Sorted(maps.Keys(before)) {
		if after[key] == nil {
			t.Errorf("gone: %s", key)
		}
		for _, kind := range after[key] {
			if !slices.Contains(before[key], kind) {
				t.Errorf("changed: %s was %s, and is now %s", key, strings.Join(before[key], " or "), kind)
			}
		}
	}
}
