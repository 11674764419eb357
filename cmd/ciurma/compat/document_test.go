//go:build compat

package compat_test

import "fmt"

// A document is decoded JSON as a table from paths, such as ".members[0].name",
// to values. Objects and arrays have entries too, so that empty ones count.
type document map[string]any

// A container stands in a document for an object or an array.
type container string

func flatten(value any) document {
	d := document{}
	d.add("", value)
	delete(d, "")
	return d
}

func (d document) add(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		d[path] = container("an object")
		for key, child := range value {
			d.add(path+"."+key, child)
		}
	case []any:
		d[path] = container("an array")
		for i, child := range value {
			d.add(fmt.Sprintf("%s[%d]", path, i), child)
		}
	default:
		d[path] = value
	}
}
