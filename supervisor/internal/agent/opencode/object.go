package opencode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// An object is a JSON object that keeps its keys in order, since OpenCode's
// permission rules mean something else in another.
type object []field

type field struct {
	key   string
	value any // a *object, or anything else that encodes
}

func (o *object) find(key string) int {
	return slices.IndexFunc(*o, func(f field) bool { return f.key == key })
}

// set puts a key last, with the value.
func (o *object) set(key string, value any) {
	*o = append(slices.DeleteFunc(*o, func(f field) bool { return f.key == key }), field{key, value})
}

// child returns the object under a key, which it makes if there is none.
func (o *object) child(key string) *object {
	if i := o.find(key); i >= 0 {
		if child, ok := (*o)[i].value.(*object); ok {
			return child
		}
	}
	child := &object{}
	o.set(key, child)
	return child
}

// decode reads the value under a key into v, and reports whether it is there and fits.
func (o *object) decode(key string, v any) bool {
	i := o.find(key)
	if i < 0 {
		return false
	}
	data, err := json.Marshal((*o)[i].value)
	return err == nil && json.Unmarshal(data, v) == nil
}

func (o *object) MarshalJSON() ([]byte, error) {
	fields := make([][]byte, len(*o))
	for i, f := range *o {
		key, _ := json.Marshal(f.key) // a string always encodes
		value, err := json.Marshal(f.value)
		if err != nil {
			return nil, err
		}
		fields[i] = fmt.Appendf(nil, "%s:%s", key, value)
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(fields, []byte(","))), nil
}

func (o *object) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return errors.New("it is not an object")
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return err
		}
		child := new(object)
		if json.Unmarshal(raw, child) == nil {
			o.set(fmt.Sprint(key), child)
		} else {
			o.set(fmt.Sprint(key), raw)
		}
	}
	return nil
}
