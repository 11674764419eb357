package statefile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Extra holds the keys of a JSON object that a struct has no field for, so
// that they survive a rewrite.
type Extra map[string]json.RawMessage

// Decode unmarshals a JSON object into the struct that v points to, and returns
// the keys left over: nil if there are none. It is meant for UnmarshalJSON
// methods, which pass a type with the same fields and no methods.
func Decode(data []byte, v any) (Extra, error) {
	if err := json.Unmarshal(data, v); err != nil {
		return nil, err
	}
	var extra Extra
	if err := json.Unmarshal(data, &extra); err != nil {
		return nil, err
	}
	known := keysOf(reflect.TypeOf(v).Elem())
	maps.DeleteFunc(extra, func(key string, _ json.RawMessage) bool {
		// encoding/json ignores case when it matches a key to a field.
		return slices.ContainsFunc(known, func(k string) bool { return strings.EqualFold(k, key) })
	})
	if len(extra) == 0 {
		extra = nil
	}
	return extra, nil
}

// Encode is the reverse of Decode: v's fields in their order, then extra's keys, sorted.
func Encode(v any, extra Extra) ([]byte, error) {
	fields, err := marshal(v, "")
	if err != nil || len(extra) == 0 {
		return fields, err
	}
	rest, err := marshal(extra, "")
	switch {
	case err != nil:
		return nil, err
	case fields[0] != '{':
		return nil, fmt.Errorf("cannot add keys to %T: it is not a JSON object", v)
	case string(fields) == "{}":
		return rest, nil
	}
	return slices.Concat(fields[:len(fields)-1], []byte(","), rest[1:]), nil
}

// knownKeys remembers keysOf, which a list would otherwise work out for each entry.
var knownKeys sync.Map

func keysOf(structType reflect.Type) []string {
	if keys, ok := knownKeys.Load(structType); ok {
		return keys.([]string)
	}
	var keys []string
	for _, field := range reflect.VisibleFields(structType) {
		tag := field.Tag.Get("json")
		name, _, _ := strings.Cut(tag, ",")
		flattened := field.Anonymous && name == ""
		if field.IsExported() && tag != "-" && !flattened {
			keys = append(keys, cmp.Or(name, field.Name))
		}
	}
	knownKeys.Store(structType, keys)
	return keys
}
