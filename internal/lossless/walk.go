package lossless

import (
	"cmp"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// eachString visits the strings that encoding/json would write for v. A place is
// the keys and indexes that lead to one, so it outlasts the renaming of a field.
func eachString(v reflect.Value, place string, visit func(place string, s reflect.Value)) {
	switch v.Kind() { //nolint:exhaustive // the other kinds hold no string
	case reflect.String:
		visit(place, v)
	case reflect.Pointer, reflect.Interface:
		eachString(v.Elem(), place, visit)
	case reflect.Struct:
		for field, value := range v.Fields() {
			switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
			case field.Anonymous && name == "":
				eachString(value, place, visit)
			case field.IsExported() && name != "-":
				eachString(value, place+"/"+cmp.Or(name, field.Name), visit)
			}
		}
	case reflect.Slice, reflect.Array:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			return
		}
		for i := range v.Len() {
			eachString(v.Index(i), place+"/"+strconv.Itoa(i), visit)
		}
	case reflect.Map:
		for _, name := range v.MapKeys() {
			eachInEntry(v, name, fmt.Sprint(place, "/", name), visit)
		}
	}
}

// eachInEntry is eachString for a map's value, which can be changed only as a
// copy. The map is written to only if visit did change that.
func eachInEntry(m, name reflect.Value, place string, visit func(string, reflect.Value)) {
	value := reflect.New(m.Type().Elem()).Elem()
	value.Set(m.MapIndex(name))
	eachString(value, place, visit)
	if !reflect.DeepEqual(value.Interface(), m.MapIndex(name).Interface()) {
		m.SetMapIndex(name, value)
	}
}
