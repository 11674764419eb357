//go:build compat

package compat_test

import (
	"fmt"
	"regexp"
)

// A document is decoded JSON as a table from paths, such as ".members[0].name",
// to values. Objects and arrays have entries too, so that empty ones count.
type document map[string]any

func flatten(value any) document {
	d := document{}
	d.add("", value)
	delete(d, "")
	return d
}

func (d document) add(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		d[path] = "an object"
		for key, child := range value {
			d.add(path+"."+key, child)
		}
	case []any:
		d[path] = "an array"
		for i, child := range value {
			d.add(fmt.Sprintf("%s[%d]", path, i), child)
		}
	default:
		d[path] = value
	}
}

var arrayIndex = regexp.MustCompile(`\[\d+\]`)

// keys returns the paths of the objects' keys, with no indexes: ".members[].name".
func (d document) keys() (keys []string) {
	for path := range d {
		if path[len(path)-1] != ']' {
			keys = append(keys, arrayIndex.ReplaceAllString(path, "[]"))
		}
	}
	return keys
}
