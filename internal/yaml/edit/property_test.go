package edit_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/sclc/sclc/internal/test/testenv"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

var keys = []string{"a", "b", "c", "d/e", "f~g"}

// writer draws a document as text, in a mix of layouts.
type writer struct {
	*rapid.T
	step, listPad int
	anchored      bool
	anchors       []string // finished ones; those of mappings start with "m"
	count         int
}

func (w *writer) oneIn(n int) bool { return rapid.IntRange(1, n).Draw(w.T, "chance") == n }

func (w *writer) keys() []string {
	return rapid.SliceOfNDistinct(rapid.SampledFrom(keys), 1, 3, rapid.ID).Draw(w.T, "keys")
}

func (w *writer) lineEnd() string {
	return rapid.SampledFrom([]string{"\n", "\n", "\n", " # c\n", "\n# c\n", "\n\n"}).Draw(w.T, "line end")
}

func (w *writer) flow(depth int) string {
	if len(w.anchors) > 0 && w.oneIn(2) {
		return "*" + rapid.SampledFrom(w.anchors).Draw(w.T, "alias")
	}
	if depth <= 0 || w.oneIn(3) {
		return rapid.SampledFrom([]string{"x", "1", "null", "[]", "{}", "'a # b'", `"é, ]"`, "yes"}).Draw(w.T, "scalar")
	}
	items, isMap := w.keys(), w.oneIn(2)
	for i, key := range items {
		items[i] = w.flow(depth - 1)
		if isMap {
			items[i] = key + ": " + items[i]
		}
	}
	if isMap {
		return "{" + strings.Join(items, ", ") + "}"
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// value writes what follows a colon or a dash in the given column.
func (w *writer) value(depth, column int, ofKey bool) string {
	switch {
	case w.oneIn(12):
		return w.lineEnd()
	case w.oneIn(12):
		return " |\n" + strings.Repeat(" ", column+2) + "# text\n"
	case depth == 0 || w.oneIn(4):
		return " " + w.flow(depth) + w.lineEnd()
	}
	isMap, inset := w.oneIn(2), w.step
	if ofKey && !isMap {
		inset = w.listPad
	}
	body := w.block(depth-1, column+inset, isMap)
	if w.anchored && w.oneIn(2) {
		w.count++
		name := fmt.Sprint(map[bool]string{true: "m", false: "l"}[isMap], w.count)
		w.anchors = append(w.anchors, name)
		return " &" + name + w.lineEnd() + body
	}
	if !ofKey {
		return body[column+1:]
	}
	return w.lineEnd() + body
}

func (w *writer) block(depth, column int, isMap bool) (text string) {
	indent := strings.Repeat(" ", column)
	if i := slices.IndexFunc(w.anchors, func(name string) bool { return name[0] == 'm' }); isMap && i >= 0 && w.oneIn(2) {
		text = indent + "<<: *" + w.anchors[i] + "\n"
	}
	for _, key := range w.keys() {
		if isMap {
			text += indent + key + ":" + w.value(depth, column, true)
		} else {
			text += indent + "-" + w.value(depth, column, false)
		}
	}
	return text
}

func drawDocument(t *rapid.T) string {
	w := &writer{T: t, step: rapid.IntRange(2, 4).Draw(t, "step"), listPad: rapid.IntRange(0, 2).Draw(t, "list pad")}
	w.anchored = w.oneIn(2)
	text := "kind: K\n" + w.block(3, 0, true)
	if w.oneIn(5) {
		indented, _ := json.MarshalIndent(read(t, text), "", "  ")
		compact, _ := json.Marshal(read(t, text))
		text = rapid.SampledFrom([]string{string(indented), string(compact)}).Draw(t, "JSON") + "\n"
	}
	if w.oneIn(4) {
		text = strings.TrimRight(text, "\n")
	}
	if w.oneIn(4) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

var newItems = rapid.SliceOfN(rapid.SampledFrom([]tree.Value{
	item, tree.Text("no"), tree.Text("a: b"), tree.MapOf(), tree.MapOf(tree.Text("two\nlines\n").As("k"), tree.ListOf(item).As("l")),
}), 1, 2)

// drawPatch draws changes that fit the data.
func drawPatch(t *rapid.T, p *edit.Patch, data any) {
	below := func(p func() *edit.Patch, child any) {
		switch rapid.IntRange(0, 4).Draw(t, "change") {
		case 0, 1:
			drawPatch(t, p(), child)
		case 2:
			p().Drop()
		}
	}
	switch data := data.(type) {
	case nil:
		p.Key(rapid.SliceOfN(rapid.SampledFrom(keys), 0, 2).Draw(t, "path")...).Append(newItems.Draw(t, "items")...)
	case []any:
		for i, child := range data {
			if child != nil { // Operations fills a null with "add", which in a list inserts
				below(func() *edit.Patch { return p.Index(i) }, child)
			}
		}
		if rapid.Bool().Draw(t, "append") {
			p.Append(newItems.Draw(t, "items")...)
		}
	case map[string]any:
		names := append(slices.Sorted(maps.Keys(data)), rapid.SampledFrom(keys).Draw(t, "key"))
		slices.Sort(names)
		for _, key := range slices.Compact(names) {
			if key != "kind" { // a manifest is never emptied
				below(func() *edit.Patch { return p.Key(key) }, data[key])
			}
		}
	}
	if rapid.IntRange(0, 5).Draw(t, "keep") == 5 {
		p.KeepIfEmpty()
	}
}

// read parses YAML or JSON as kubectl does.
func read(t fataler, text string) (data any) {
	if err := yaml.Unmarshal([]byte(text), &data); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return data
}

// Splice gets a few rare layouts wrong, such as an anchored block that is emptied, or a nested list that loses
// the item on its parent's line. Verify must reject exactly those edits, and none of them may count as routine.
func TestSpliceOperationsAndApplyAgree(t *testing.T) {
	seen := map[string]int{}
	testenv.Check(t, func(t *rapid.T) {
		for range 20 {
			text := drawDocument(t)
			before := read(t, text)
			doc, p, spliced := splice(t, text, func(p *edit.Patch) { drawPatch(t, p, before) })
			if p.IsEmpty() {
				continue
			}
			want := read(t, p.Apply(doc.Root().Value()).JSON())

			operations := string(tree.ListOf(p.Operations(doc.Root())...).AppendJSON(nil, "", ""))
			patch, err := jsonpatch.DecodePatch([]byte(operations))
			if err != nil {
				t.Fatal(err)
			}
			original, _ := json.Marshal(before)
			if got, err := patch.Apply(original); err != nil || !reflect.DeepEqual(read(t, string(got)), want) {
				t.Fatalf("%s\npatched by %s is %s, %v; Apply gives %v", text, operations, got, err, want)
			}

			var got any
			result := edited(doc, spliced.Edits)
			right := yaml.Unmarshal([]byte(result), &got) == nil && reflect.DeepEqual(got, want)
			if verified := p.Verify(doc, spliced.Edits); verified != right || spliced.InsertsLinesOnly && !right {
				t.Fatalf("%q\nspliced by %s is %q\nright: %t, verified: %t, routine: %t", text, operations, result, right, verified, spliced.InsertsLinesOnly)
			}
			seen[fmt.Sprint("right: ", right)]++
			for feature, has := range map[string]bool{
				"JSON": doc.JSON, "CRLF": strings.Contains(text, "\r"), "routine": spliced.InsertsLinesOnly, "expanded": len(spliced.ExpandedAliases) > 0,
				"merge": strings.Contains(text, "<<"), "remove": strings.Contains(operations, `"remove"`), "replace": strings.Contains(operations, `"replace"`),
			} {
				if has {
					seen[feature]++
				}
			}
		}
	})
	if seen["right: false"]*50 > seen["right: true"] {
		t.Errorf("more than 1 splice in 50 is wrong: %v", seen)
	}
	for _, feature := range []string{"JSON", "CRLF", "routine", "expanded", "merge", "remove", "replace"} {
		if seen[feature] < 20 {
			t.Errorf("too few cases of %q: %v", feature, seen)
		}
	}
}
