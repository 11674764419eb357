// Package lenient decodes JSON that a person wrote, so that one bad entry does
// not spoil the rest.
//
// A value of the wrong type is read as it was meant if that is plain: "30" for
// 30, "true" for true, one item for a list of one. Any other is left out. Both
// are reported, by key.
//
// A field tagged `lenient:"guard"` holds something that must not be left out,
// and so does everything in it but the fields tagged `lenient:"optional"`. One
// tagged `lenient:"exact"` takes a guard away, and so is never read as meant.
package lenient

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"ciurma/internal/brackets"
	"ciurma/internal/plain"
)

// A Problem is an entry that could not be taken as it stands.
type Problem struct {
	Key   string // such as hooks.Stop[0].timeout; empty for the whole document
	Found string // its JSON, shortened
	Want  string // what belongs there, such as "a number"

	Skipped bool // it was left out; otherwise it was read as Want
	Guard   bool // it was left out, and is a guard
}

func (p Problem) String() string {
	switch {
	case p.Key == "":
		return fmt.Sprintf("it holds %s, and must hold %s", p.Found, p.Want)
	case p.Guard:
		return fmt.Sprintf("%s is %s, and to ignore it would drop a guard: write %s", p.Key, p.Found, p.Want)
	case p.Skipped:
		return fmt.Sprintf("%s is %s and is ignored: write %s", p.Key, p.Found, p.Want)
	}
	return fmt.Sprintf("%s is %s, and is read as %s", p.Key, p.Found, p.Want)
}

// Unmarshal decodes valid JSON into the struct that v points to.
func Unmarshal(data json.RawMessage, v any) []Problem {
	var d decoder
	d.decode(entry{value: bytes.TrimSpace(data)}, reflect.ValueOf(v).Elem())
	return d.problems
}

type decoder struct{ problems []Problem }

type entry struct {
	key   string
	value json.RawMessage
	rule  string // the nearest lenient tag
}

func (e entry) member(name string, value json.RawMessage) entry {
	return entry{strings.TrimPrefix(e.key+"."+name, "."), value, e.rule}
}

// decode sets v and reports true, or leaves v alone.
func (d *decoder) decode(e entry, v reflect.Value) bool {
	if len(e.value) == 0 || string(e.value) == "null" {
		return false
	}
	if decodesItself(v) {
		return d.scalar(e, v)
	}
	switch v.Kind() { //nolint:exhaustive // the other kinds hold one value
	case reflect.Pointer:
		target := reflect.New(v.Type().Elem())
		if !d.decode(e, target.Elem()) {
			return false
		}
		v.Set(target)
		return true
	case reflect.Struct, reflect.Map:
		return d.object(e, v)
	case reflect.Slice:
		return d.list(e, v)
	}
	return d.scalar(e, v)
}

func decodesItself(v reflect.Value) bool {
	_, ok := reflect.TypeAssert[json.Unmarshaler](v.Addr())
	return ok
}

func (d *decoder) object(e entry, v reflect.Value) bool {
	var members map[string]json.RawMessage
	switch {
	case e.key != "" && isEmptyList(e.value):
		return d.readAs(e, "{}")
	case json.Unmarshal(e.value, &members) != nil:
		return d.skip(e, "an object")
	case v.Kind() == reflect.Struct:
		d.fields(e, members, v)
		return true
	}
	v.Set(reflect.MakeMap(v.Type()))
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if value := reflect.New(v.Type().Elem()).Elem(); d.decode(e.member(name, members[name]), value) {
			v.SetMapIndex(reflect.ValueOf(name).Convert(v.Type().Key()), value)
		}
	}
	return true
}

// fields matches names in any case, as encoding/json does.
func (d *decoder) fields(e entry, members map[string]json.RawMessage, v reflect.Value) {
	names := slices.Sorted(maps.Keys(members))
	for field, value := range v.Fields() {
		want, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && want == "" {
			d.fields(e, members, value)
		}
		for _, name := range names {
			if want == "" || !strings.EqualFold(name, want) {
				continue
			}
			member := e.member(name, members[name])
			member.rule = cmp.Or(field.Tag.Get("lenient"), e.rule)
			d.decode(member, value)
		}
	}
}

func (d *decoder) list(e entry, v reflect.Value) bool {
	var items []json.RawMessage
	if json.Unmarshal(e.value, &items) != nil {
		if !isOneItem(e.value, v.Type().Elem()) {
			return d.skip(e, "a list")
		}
		d.readAs(e, "a list of one")
		items = []json.RawMessage{e.value}
	}
	v.Set(reflect.MakeSlice(v.Type(), 0, len(items)))
	for i, item := range items {
		if value := reflect.New(v.Type().Elem()).Elem(); d.decode(entry{fmt.Sprintf("%s[%d]", e.key, i), item, e.rule}, value) {
			v.Set(reflect.Append(v, value))
		}
	}
	return true
}

// isOneItem is false of a text such as "Read, Bash", which may be one item or two.
func isOneItem(value json.RawMessage, item reflect.Type) bool {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return value[0] == '{' && item.Kind() == reflect.Struct
	}
	words, _ := brackets.Round.Split(text, func(r rune) bool { return r == ',' || r == ' ' }) // an open bracket only joins words
	return len(words) == 1 && item.Kind() == reflect.String
}

func isEmptyList(value json.RawMessage) bool {
	var items []json.RawMessage
	return json.Unmarshal(value, &items) == nil && len(items) == 0
}

func (d *decoder) scalar(e entry, v reflect.Value) bool {
	if assign(e.value, v) {
		return true
	}
	var text string
	if e.rule != "exact" && json.Unmarshal(e.value, &text) == nil {
		if unquoted := strings.ToLower(strings.TrimSpace(text)); unquoted != "null" && assign([]byte(unquoted), v) {
			return d.readAs(e, unquoted)
		}
	}
	switch {
	case v.Kind() == reflect.Bool:
		return d.skip(e, "true or false")
	case v.CanInt():
		return d.skip(e, "a whole number")
	case v.CanFloat():
		return d.skip(e, "a number")
	}
	return d.skip(e, "text in quotes")
}

// assign is json.Unmarshal, but 20.0 and 2e6 are whole numbers, as in JavaScript.
func assign(value []byte, v reflect.Value) bool {
	if !v.CanInt() || decodesItself(v) {
		return json.Unmarshal(value, v.Addr().Interface()) == nil
	}
	var n float64
	if json.Unmarshal(value, &n) != nil || n != math.Trunc(n) || math.Abs(n) >= math.MaxInt64 {
		return false
	}
	v.SetInt(int64(n))
	return true
}

func (d *decoder) readAs(e entry, meant string) bool {
	d.problems = append(d.problems, Problem{Key: e.key, Found: quote(e.value), Want: meant})
	return true
}

func (d *decoder) skip(e entry, want string) bool {
	d.problems = append(d.problems, Problem{Key: e.key, Found: quote(e.value), Want: want, Skipped: true, Guard: e.rule == "guard"})
	return false
}

// quote returns a value for a message: on one line, and short.
func quote(value json.RawMessage) string {
	return plain.Short(strings.Join(strings.Fields(string(value)), " "), 60)
}
