package tree

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/test/testenv"
)

// describe lists all that is known of each node of some items, with offsets in the file.
func describe(items []Node) (lines []string) {
	for _, item := range items {
		for i := item.i; i < item.raw().next; i++ {
			n := Node{item.doc, i}
			at, target := n.Extent(), n.Target().Extent()
			if strings.ContainsAny(strings.ReplaceAll(at.Source.Text, "\r\n", ""), "?\r\u0085\u2028\u2029") { // yaml.v3 may then put an end as late as the next item
				at, target = diag.Span{}, diag.Span{}
			}
			lines = append(lines, fmt.Sprintf("%d-%d %d %s %q %t %t", at.Start, at.End, target.Start, n.Kind(), n.Text(), n.IsShared(), n.IsMerge()))
		}
	}
	return lines
}

// agreeByItem holds the reading of a List by item to that of the whole, and counts the parts.
func agreeByItem(t interface{ Fatalf(string, ...any) }, text string) int {
	src := &diag.Source{Text: text}
	parts, documents := partsFrom(src, 0), Split(src)
	if parts[0].list == nil || len(documents) > 1 {
		return 1
	}
	var whole Doc
	want := whole.Parse(documents[0])
	var items []Node
	var got *Fault
	for _, p := range parts {
		doc := new(Doc)
		if got = doc.ParsePart(p); got != nil {
			break
		}
		items = append(items, doc.ListItems()...)
	}
	if (got == nil) != (want == nil) {
		t.Fatalf("%q: by item the fault is %v, and whole it is %v", text, got, want)
	}
	if got != nil {
		return len(parts)
	}
	if got, want := describe(items), describe(whole.ListItems()); !slices.Equal(got, want) {
		t.Fatalf("%q: by item the nodes are\n%q, and whole they are\n%q", text, got, want)
	}
	for key, value := range whole.Root().Entries() {
		if key.Text() != "items" && !parts[0].list.Root().Get(key.Text()).Value().Equal(whole.Root().Get(key.Text()).Value()) {
			t.Fatalf("%q: the outline lacks %s: %s", text, key.Text(), value.Extent().Text())
		}
	}
	return len(parts)
}

// lists has the number of parts of each.
var lists = map[string]int{
	"apiVersion: v1\nitems:\n- a: 1\n- b: |+\n    x\n\n# c\n- c: 'x\n\n    - y'\nkind: List\nmetadata: {}\n": 3,
	"--- # c\r\nkind: PodList\r\nitems:\r\n  - a: 1\r\n\r\n  -\r\n    b: 2\r\nresults:\r\n  - c\r\n":         2,
	"kind: List\nitems:\n- !!map {a: 1,\n  b: 2\n}\n- [&x c, *x]\n- ? k\n- kind: List\n  items:\n  - a\n":    4,
	"kind: List\nitems:\n- a\n- b: &x {c: d}\n- e\n- <<: *x\n- &x f\n- *x\n- ' *x'\n":                        4,
	"kind: List\nitems:\n- a\n- 'b\n- c'\n- d\n":                                                             0,
	"kind: List\nitems:\n- a\n- b: [\n<<<<<<< ours\n- d\n":                                                   3,
	"apiVersion: v1\nitems:\n- a\n- b\n- c: \"d":                                                             3,
	"kind: List\nx: &x y\nitems:\n- a\n- *x\n":                                                               0,
	"kind: List\nitems:\n- a\n- b\nitems:\n- c\n- d\n":                                                       0,
	"kind: List\nitems:\n- a\n- b\n...\n- c\n":                                                               0,
	"kind: List\nitems:\n- a\n- b\r...\n- c\n":                                                               3,
	"kind: List\nitems:\n- a\n# sclc:pods a\n- b\n":                                                          0,
	"kind: Pod\nitems:\n- a\n- b\n":                                                                          0,
	`{"items":[{"a":"}]\"","b":[{}]},{"c\\":"{"} , {}],"kind":"List"}`:                                       3,
	"{\r\n \"kind\": \"List\",\r\n \"items\": [\r\n  {\n \"a\": [\n],\n\"b\": \"],\"\n},\n  {}\n ]\n}\n":     2,
	`{"kind":"List","items":[{},null,{}]}`:                                                                   0,
	`{"kind":"List","items":[{},{"a":1,}]}`:                                                                  0,
	`{"kind":"List","items":[{},{}{}]}`:                                                                      0,
	`{"kind":"List","items":[{},{},]}`:                                                                       0,
}

func TestListsAreCutIntoItems(t *testing.T) {
	for text, want := range lists {
		if got := agreeByItem(t, text); got != max(want, 1) {
			t.Errorf("%q has %d parts, want %d", text, got, max(want, 1))
		}
	}
}

func TestItemsAgreeOnRandomLines(t *testing.T) {
	lines := rapid.SampledFrom([]string{
		"- a: 1", "- a: 1", "- b:", "- c", "-", "  d: 2", "  e: |+", "    text", "", "# c", "  # c", "- &x {f: g}", "  h: *x", "  i: &y [j]", "  <<: *x", "- *y",
		"- 'k", "  l'", "- m'", "- [n,", "  o]", "]", "  p: !!str 1", " q: 3", "r: 4", "\ts", "  - t",
	})
	cut := 0
	testenv.Check(t, func(t *rapid.T) {
		for range 50 {
			indent, end := rapid.SampledFrom([]string{"", "  "}).Draw(t, "indent"), rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "end")
			items := append([]string{"items:", "- z: 0"}, rapid.SliceOfN(lines, 1, 6).Draw(t, "lines")...)
			if agreeByItem(t, strings.Join(items, end+indent)+end+"kind: List"+end) > 1 {
				cut++
			}
		}
	})
	if cut < 200 {
		t.Errorf("only %d lists were cut", cut)
	}
}

func TestFaultOfAnItemIsThatOfItsList(t *testing.T) {
	for _, bad := range []string{"  a: b: c", " d: e", "\tf: g", "  h: *none", "  i: {{ .Values.i }}", "  j: \"\\q\"", "  k: \x01", "  l: " + strings.Repeat("[", 198) + strings.Repeat("]", 198)} {
		src := &diag.Source{Text: "apiVersion: v1\nitems:\n- x: 1\n- y: 2\n  z: 3\n" + bad + "\n  w: 4\n- v: 5\nkind: List\n"}
		var doc Doc
		want, parts := doc.Parse(Split(src)[0]), partsFrom(src, 0)
		if got := doc.ParsePart(parts[min(1, len(parts)-1)]); got == nil || want == nil || got.String() != want.String() || got.Span != want.Span {
			t.Errorf("%q gives %v by item, and %v whole", bad, got, want)
		}
	}
}

// Past the size that yaml.v3 may read, and over the edges of many chunks.
func TestOddItemCostsOnlyItself(t *testing.T) {
	filler := strings.Repeat("x{", 500)
	const count = limit.FullYAMLBytes / 1000
	for _, c := range []struct{ head, item, odd, broken, tail string }{
		{"apiVersion: v1\nitems:\n", "- a:\n  - " + filler + "\n", "- &x {b: !!str c,\n  d: e}\n- *x\n", "- f: g: h\n", "kind: List\n"},
		{`{"items": [`, "{\n\"a\": [\n\"" + filler + "\"\n]\n},\n", `{"b": "\ud83d\ude00"},`, `{"f": "g" "h"},`, `{}], "kind": "List"}`},
		{`{"items":[`, `{"a":["` + filler + `"]},`, `{"b":[[]]},`, `{"f":@},`, `{}],"kind":"List"}`},
	} {
		half := strings.Repeat(c.item, count/2)
		src := &diag.Source{Text: c.head + half + c.odd + c.broken + half + c.tail}
		var doc Doc
		var faults []*Fault
		sound := 0
		for _, p := range Parts(src) {
			if fault := doc.ParsePart(p); fault != nil {
				faults = append(faults, fault)
			} else if doc.ListItems()[0].Get("a").Index(0).Text() == filler {
				sound++
			}
		}
		if at := strings.Index(src.Text, c.broken); sound != count || len(faults) != 1 || faults[0].Cause != BadSyntax || faults[0].Span.Start < at || faults[0].Span.End > at+len(c.broken) {
			t.Errorf("%s: %d of %d items are read, with the faults %v", c.broken, sound, count, faults)
		}
	}
}

func FuzzItems(f *testing.F) {
	for text := range lists {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) {
			agreeByItem(t, text)
		}
	})
}
