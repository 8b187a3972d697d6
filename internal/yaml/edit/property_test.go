package edit_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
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

var comments = regexp.MustCompile(`# c\d+\.`)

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
	end := rapid.SampledFrom([]string{"\n", "\n", "\n", " # c%\n", "\n# c%\n", "\n\n", "\n             # c%\n"}).Draw(w.T, "line end")
	w.count++
	return strings.Replace(end, "%", fmt.Sprint(w.count, "."), 1)
}

// gap writes the space between two tokens of a flow collection.
func (w *writer) gap() string {
	if w.oneIn(5) {
		return w.lineEnd() + strings.Repeat(" ", 20)
	}
	return ""
}

func (w *writer) flow(depth int) string {
	if len(w.anchors) > 0 && w.oneIn(2) {
		return "*" + rapid.SampledFrom(w.anchors).Draw(w.T, "alias")
	}
	if depth <= 0 || w.oneIn(3) {
		return rapid.SampledFrom([]string{"x", "1", "null", "[" + w.gap() + "]", "{" + w.gap() + "}", "'a # b'", `"é, ]"`, "yes"}).Draw(w.T, "scalar")
	}
	items, isMap := w.keys(), w.oneIn(2)
	for i, key := range items {
		items[i] = w.flow(depth - 1)
		if isMap {
			items[i] = key + ": " + items[i]
		}
		items[i] = w.gap() + items[i] + w.gap()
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
		return rapid.SampledFrom([]string{" |", " |+", " >-"}).Draw(w.T, "header") + "\n" + strings.Repeat(" ", column+2) + "# text\n"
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

// drawPatch draws changes that fit the data of a node, and returns the lines of what it drops.
func drawPatch(t *rapid.T, p *edit.Patch, data any, doc *tree.Doc, n tree.Node) (dropped string) {
	below := func(p func() *edit.Patch, child any, key, value tree.Node) {
		switch rapid.IntRange(0, 4).Draw(t, "change") {
		case 0, 1:
			dropped += drawPatch(t, p(), child, doc, value)
		case 2:
			p().Drop()
			if value.Exists() {
				start, _ := key.Range()
				if _, end := value.Range(); key == value && !n.Target().IsFlow() {
					dropped += doc.Text[n.Target().ItemLine(value):tree.NextLine(doc.Text, end)]
				} else {
					dropped += doc.Text[start:tree.NextLine(doc.Text, end)]
				}
			}
		}
	}
	switch data := data.(type) {
	case nil:
		p.Key(rapid.SliceOfN(rapid.SampledFrom(keys), 0, 2).Draw(t, "path")...).Append(newItems.Draw(t, "items")...)
	case []any:
		for i, child := range data {
			below(func() *edit.Patch { return p.Index(i) }, child, n.Index(i), n.Index(i))
		}
		if rapid.Bool().Draw(t, "append") {
			p.Append(newItems.Draw(t, "items")...)
		}
	case map[string]any:
		names := append(slices.Sorted(maps.Keys(data)), rapid.SampledFrom(keys).Draw(t, "key"))
		slices.Sort(names)
		for _, key := range slices.Compact(names) {
			if key != "kind" { // a manifest is never emptied
				below(func() *edit.Patch { return p.Key(key) }, data[key], n.Key(key), n.Get(key))
			}
		}
	}
	if rapid.IntRange(0, 5).Draw(t, "keep") == 5 {
		p.KeepIfEmpty()
	}
	return dropped
}

// read parses YAML or JSON as kubectl does.
func read(t fataler, text string) (data any) {
	if err := yaml.Unmarshal([]byte(text), &data); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return data
}

// Nothing can follow a block scalar that ends a text without a line end, for it would gain one. Verify must reject
// those edits, and all others must be right and keep each comment that is not on a dropped line.
func TestSpliceOperationsAndApplyAgree(t *testing.T) {
	seen := map[string]int{}
	testenv.Check(t, func(t *rapid.T) {
		for range 20 {
			text := drawDocument(t)
			before := read(t, text)
			dropped, old := "", parse(t, text)
			doc, p, spliced := splice(t, text, func(p *edit.Patch) { dropped = drawPatch(t, p, before, old, old.Root()) })
			if p.IsEmpty() {
				continue
			}
			want := read(t, p.Apply(doc.Root().Value()).JSON())

			original, _ := json.Marshal(before)
			operations := tree.ListOf(p.Operations(doc.Root())...).CompactJSON()
			for _, operations := range []string{operations, tree.ListOf(p.LiveOperations(doc.Root())...).CompactJSON()} {
				patch, err := jsonpatch.DecodePatch([]byte(operations))
				if err != nil {
					t.Fatal(err)
				}
				if got, err := patch.Apply(original); err != nil || !reflect.DeepEqual(read(t, string(got)), want) {
					t.Fatalf("%s\npatched by %s is %s, %v; Apply gives %v", text, operations, got, err, want)
				}
			}

			var got any
			result := edited(doc, spliced.Edits)
			right := yaml.Unmarshal([]byte(result), &got) == nil && reflect.DeepEqual(got, want)
			if verified := p.Verify(doc, spliced.Edits); verified != right || spliced.InsertsLinesOnly && !right {
				t.Fatalf("%q\nspliced by %s is %q\nright: %t, verified: %t, routine: %t", text, operations, result, right, verified, spliced.InsertsLinesOnly)
			}
			if !right && !strings.HasSuffix(text, "# text") {
				t.Fatalf("%q\nspliced by %s is wrong: %q", text, operations, result)
			}
			for _, comment := range comments.FindAllString(text, -1) {
				if right && !strings.Contains(result+dropped, comment) {
					t.Fatalf("%q\nspliced by %s is %q, without %s", text, operations, result, comment)
				}
			}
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
	for _, feature := range []string{"JSON", "CRLF", "routine", "expanded", "merge", "remove", "replace"} {
		if seen[feature] < 20 {
			t.Errorf("too few cases of %q: %v", feature, seen)
		}
	}
}
