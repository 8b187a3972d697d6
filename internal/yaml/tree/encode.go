package tree

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// ValueOf converts a Go value as encoding/json would, since JSON tags are how the Kubernetes types say their names.
// It runs once for each workload of a rule with self, so it does not print and parse on the way.
func ValueOf[T any](x T) Value { return encode(reflect.ValueOf(&x).Elem()) }

func encode(v reflect.Value) Value {
	switch v.Kind() {
	case reflect.String:
		return Text(v.String())
	case reflect.Int, reflect.Int32, reflect.Int64:
		return Value{Kind: Int, Text: strconv.FormatInt(v.Int(), 10)}
	case reflect.Pointer, reflect.Slice:
		if v.IsNil() {
			return Value{}
		}
		if v.Kind() == reflect.Pointer {
			return encode(v.Elem())
		}
		items := make([]Value, v.Len())
		for i := range items {
			items[i] = encode(v.Index(i))
		}
		return ListOf(items...)
	case reflect.Map:
		entries := make([]Value, 0, v.Len())
		for key, value := range v.Seq2() {
			entries = append(entries, encode(value).As(key.String()))
		}
		slices.SortFunc(entries, func(a, b Value) int { return strings.Compare(a.Key, b.Key) })
		return MapOf(entries...)
	case reflect.Struct:
		if fields := fieldsOf(v.Type()); len(fields) > 0 && !v.Type().Implements(reflect.TypeFor[json.Marshaler]()) {
			return encodeStruct(v, fields)
		}
	default:
	}
	text, _ := json.Marshal([]any{v.Interface()}) // only a channel or a function cannot be marshalled
	root, _ := ParseText("", string(text))
	return root.Index(0).Value()
}

func encodeStruct(v reflect.Value, fields []field) Value {
	entries := make([]Value, 0, 16) // on the stack, so that the copy has just the size it needs
	for _, f := range fields {
		if value := v.FieldByIndex(f.index); !f.optional || !isEmpty(value) {
			entries = append(entries, encode(value).As(f.name))
		}
	}
	return MapOf(slices.Clone(entries)...)
}

func isEmpty(v reflect.Value) bool {
	if v.Kind() == reflect.Slice || v.Kind() == reflect.Map {
		return v.Len() == 0
	}
	return v.IsZero()
}
