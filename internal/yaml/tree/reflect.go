package tree

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
)

// Decoder reads nodes into Go values by their JSON tags, and reports each fault at its own place.
type Decoder struct {
	Strict   bool // report unknown and duplicate keys
	Required bool // report a missing field whose tag lacks omitempty, as a CRD made from the type would
	Faults   Faults
}

// Decode fills *target from n, which messages call name. It reports whether it found no fault.
func Decode[T any](d *Decoder, n Node, name string, target *T) bool {
	before := len(d.Faults)
	d.decode(n, name, reflect.ValueOf(target).Elem())
	return len(d.Faults) == before
}

// Expect reports whether n has the kind. A null is no fault, but any other kind is.
func (d *Decoder) Expect(n Node, name string, want Kind) bool {
	got := n.Kind()
	if got == want || got == Null {
		return got == want
	}
	fault := code.WrongType.Error(n.Span(), "%s must be %s, not %s", name, want, got)
	switch {
	case want == String && got < String:
		fault = fault.WithHelp("put it in quotes: %q", n.Text())
	case got == String && want < String && resolve(n.Text()) == want:
		fault = fault.WithHelp("remove the quotes")
	case want == List:
		fault = fault.WithHelp(`start each item with "- ", on a line of its own`)
	case want == Map && got == List:
		fault = fault.WithHelp(`remove the "- " before its keys`)
	case want == Map:
		fault = fault.WithHelp(`write "key: value" lines under it, with a space after each colon`)
	default:
		fault = fault.WithHelp("write %s here", want)
	}
	d.Faults.Add(fault)
	return false
}

// Child returns the value under a key if it has the wanted kind, and reports a key that is there twice.
func (d *Decoder) Child(parent Node, name string, want Kind) Node {
	var child Node
	if key, count := parent.find(name); count > 1 || parent.doc != nil && parent.doc.merges {
		d.ExpectOnce(parent, name)
		child = parent.Get(name)
	} else if count == 1 {
		child = Node{parent.doc, parent.doc.nodes[key].next}
	}
	if d.Expect(child, name, want) {
		return child
	}
	return Node{}
}

func (d *Decoder) decode(n Node, name string, v reflect.Value) {
	if n.Kind() == Null {
		return
	}
	if custom, ok := reflect.TypeAssert[json.Unmarshaler](v.Addr()); ok {
		if custom.UnmarshalJSON(n.Value().AppendJSON(nil, "", "")) != nil {
			d.Faults.Add(code.WrongType.Error(n.Span(), "%s is not a valid %s: %s", name, v.Type().Name(), spell.Quote(n.Span().Text())).
				WithHelp("a quantity is written as 2, 500m or 4Gi; a count as 1 or 25%%; a port as a number or a name"))
		}
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.decode(n, name, v.Elem())
	case reflect.String:
		if d.Expect(n, name, String) {
			v.SetString(n.Text())
		}
	case reflect.Bool:
		v.SetBool(d.Expect(n, name, Bool) && n.True())
	case reflect.Struct:
		d.decodeStruct(n, name, v)
	case reflect.Map:
		d.decodeMap(n, name, v)
	case reflect.Slice:
		if d.Expect(n, name, List) {
			v.Set(reflect.MakeSlice(v.Type(), n.Len(), n.Len()))
			for i, item := range n.Items() {
				d.decode(item, "an item of "+name, v.Index(i))
			}
		}
	default:
		if i, ok := n.Int(); ok && !v.OverflowInt(i) {
			v.SetInt(i)
		} else if d.Expect(n, name, Int) {
			d.Faults.Add(code.WrongType.Error(n.Span(), "%s is too large", name).WithHelp("it must fit in %d bits", v.Type().Bits()))
		}
	}
}

func (d *Decoder) decodeMap(n Node, name string, v reflect.Value) {
	if !d.Expect(n, name, Map) {
		return
	}
	v.Set(reflect.MakeMap(v.Type()))
	for key, value := range n.Entries() {
		k := reflect.ValueOf(key.Text()).Convert(v.Type().Key())
		if d.Strict && v.MapIndex(k).IsValid() {
			d.ExpectOnce(n, key.Text())
		}
		item := reflect.New(v.Type().Elem()).Elem()
		d.decode(value, key.Text(), item)
		v.SetMapIndex(k, item)
	}
}

func (d *Decoder) ExpectOnce(mapping Node, key string) {
	if found, twice := mapping.Duplicate(key); twice {
		d.Faults = append(d.Faults, Fault{Diagnostic: found, Cause: DuplicateKey})
	}
}

func (d *Decoder) decodeStruct(n Node, name string, v reflect.Value) {
	if !d.Expect(n, name, Map) {
		return
	}
	fields := fieldsOf(v.Type())
	for key, value := range n.Entries() {
		i := slices.IndexFunc(fields, func(f field) bool { return f.name == key.Text() })
		if i >= 0 {
			if d.Strict {
				d.ExpectOnce(n, key.Text())
			}
			d.decode(value, fields[i].name, v.FieldByIndex(fields[i].index))
		} else if d.Strict {
			found := UnknownField(key, name, namesOf(fields))
			found.Fixes = renames(key, value, v.Type())
			d.Faults = append(d.Faults, Fault{Diagnostic: found, Cause: UnknownKey, Key: key.Text()})
		}
	}
	for _, f := range fields {
		if d.Required && !f.optional && n.Get(f.name).Kind() == Null {
			found := code.Refused.Error(n.Span(), "%s lacks the required field %s", name, f.name).WithHelp("add %s", f.name)
			d.Faults = append(d.Faults, Fault{Diagnostic: found, Cause: MissingKey, Key: f.name})
		}
	}
}

func UnknownField(key Node, in string, known []string) diag.Diagnostic {
	fault := code.UnknownField.Error(key.Span(), "%s has no field %s", in, spell.Quote(key.Text()))
	if meant, ok := spell.Nearest(key.Text(), known...); ok {
		return fault.WithHelp("did you mean %s?", meant)
	}
	return fault.WithHelp("its fields are %s; check the indentation too", spell.List(known, "and"))
}

// renames returns the fixes for a misspelled key of a struct, if its value has the type of the field that is nearest.
func renames(key, value Node, t reflect.Type) []diag.Fix {
	fields := fieldsOf(t)
	names := namesOf(fields)
	meant, near := spell.Nearest(key.Text(), names...)
	if !near {
		return nil
	}
	var trial Decoder
	if trial.decode(value, meant, reflect.New(t).Elem().FieldByIndex(fields[slices.Index(names, meant)].index)); len(trial.Faults) > 0 {
		return nil
	}
	return key.Respellings(meant, true, names...)
}

type field struct {
	name     string
	index    []int
	optional bool
}

func FieldNames[T any]() []string { return namesOf(fieldsOf(reflect.TypeFor[T]())) }

func namesOf(fields []field) []string {
	return xslices.Map(fields, func(f field) string { return f.name })
}

var fieldCache sync.Map // of reflect.Type to []field

func fieldsOf(t reflect.Type) []field {
	cached, _ := fieldCache.Load(t)
	if fields, ok := cached.([]field); ok {
		return fields
	}
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		if name, options, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			fields = append(fields, field{name, f.Index, strings.Contains(options, "omitempty")})
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

// ValueOf converts a Go value as encoding/json would, since the Kubernetes types name their fields in JSON tags.
// It runs once for each workload of a rule with self, so it does not print and parse on the way.
func ValueOf[T any](x T) Value { return encode(reflect.ValueOf(&x).Elem()) }

func encode(v reflect.Value) Value {
	switch v.Kind() {
	case reflect.String:
		return Text(v.String())
	case reflect.Int, reflect.Int32, reflect.Int64:
		return Value{Kind: Int, Text: strconv.FormatInt(v.Int(), 10)}
	case reflect.Invalid: // what a nil pointer points to
		return Value{}
	case reflect.Pointer:
		return encode(v.Elem())
	case reflect.Slice:
		if v.IsNil() {
			return Value{}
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
