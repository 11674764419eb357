// Package lossless is JSON that keeps the bytes of strings that are not UTF-8,
// as a variable, an argument or a folder's name may be.
//
// JSON replaces each such byte with U+FFFD. An object that holds one gets a
// further key, which has those strings in base64, by their place in it:
//
//	{"env": ["A=1", "B=caf\ufffd"], "rawStrings": {"/env/1": "Qj1jYWbp"}}
//
// Any other value is encoded exactly as by encoding/json, and a reader that does
// not know the key passes over it. The keys of maps are not kept.
package lossless

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"unicode/utf8"
)

const key = `"rawStrings"`

// Marshal is json.Marshal, and then [Amend].
func Marshal(v any) ([]byte, error) {
	data, err := json.Marshal(v)
	return Amend(data, v), err
}

// Unmarshal is json.Unmarshal, and then restores the strings that [Amend] kept.
func Unmarshal(data []byte, v any) error {
	if err := json.Unmarshal(data, v); err != nil {
		return err
	}
	var kept struct {
		Strings map[string][]byte `json:"rawStrings"`
	}
	if !bytes.Contains(data, []byte(key)) || json.Unmarshal(data, &kept) != nil {
		return nil //nolint:nilerr // a key of that name with another shape is not ours
	}
	eachString(reflect.ValueOf(v), "", func(place string, s reflect.Value) {
		// A string that someone has edited since stands as they left it.
		if raw, ok := kept.Strings[place]; ok && s.CanSet() && s.String() == AsDecoded(string(raw)) {
			s.SetString(string(raw))
		}
	})
	return nil
}

// Amend adds to data, which is v as a JSON object, the strings that it changed.
func Amend(data []byte, v any) []byte {
	if !bytes.Contains(data, []byte(`\ufffd`)) || !bytes.HasSuffix(data, []byte("}")) {
		return data
	}
	changed := map[string][]byte{}
	eachString(reflect.ValueOf(v), "", func(place string, s reflect.Value) {
		if !utf8.ValidString(s.String()) {
			changed[place] = []byte(s.String())
		}
	})
	if len(changed) == 0 {
		return data
	}
	kept, _ := json.Marshal(changed) // bytes always encode
	fields := bytes.TrimSpace(data[:len(data)-1])
	return slices.Concat(fields, []byte(","+key+":"), kept, []byte("}"))
}

// AsDecoded returns what s becomes on its way through plain JSON.
func AsDecoded(s string) string { return string([]rune(s)) }
