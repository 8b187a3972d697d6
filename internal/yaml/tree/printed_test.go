package tree

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/test/testenv"
)

var awkwardText = rapid.Custom(func(t *rapid.T) string {
	return strings.Join(rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom([]string{
		"a", "word ", " ", "  ", "\n", "\n", "\n\n", "\t", "\r", ":", ": ", "#", " #", "-", "- ", "?", "? ", "'", `"`, `\`, "|", ">", "<", "*a", "&a", "!", "%", "@", ",", "[", "{", "}",
		"---", "...", "~", "1", "0x", "true", "é", "中", "😀", "\x00", "\x1b", "\u00a0", "\u2028", "\u2029", "\ufeff", `k:{"name":"x"}`,
		strings.Repeat("long", 35), strings.Repeat("so many words ", 8),
	}), rapid.StringN(1, 1, -1)), 0, 6).Draw(t, "pieces"), "")
})

func randomValue(t *rapid.T, depth int) Value {
	switch kind := rapid.IntRange(0, 6).Draw(t, "kind"); {
	case kind == 0:
		return rapid.SampledFrom([]Value{{}, {Kind: Bool, Text: "true"}, {Kind: Int, Text: "-12"}}).Draw(t, "literal")
	case kind > 2 || depth == 0:
		return Text(awkwardText.Draw(t, "text"))
	case kind == 1:
		return ListOf(randomObject(t, depth-1).Items...)
	}
	return randomObject(t, depth-1)
}

func randomObject(t *rapid.T, depth int) Value {
	object := MapOf()
	for _, key := range rapid.SliceOfNDistinct(awkwardText, 0, 4, rapid.ID).Draw(t, "keys") {
		if key != "<<" { // the printer leaves it bare, and so makes a merge key of it
			object.Items = append(object.Items, randomValue(t, depth).As(key))
		}
	}
	return object
}

func TestAllThatKubectlPrintsIsScanned(t *testing.T) {
	printed := 0
	testenv.Check(t, func(t *rapid.T) {
		for range 20 {
			want := MapOf(randomObject(t, 3).As("object"))
			text, err := yaml.JSONToYAML([]byte(want.CompactJSON()))
			if err != nil || strings.Contains(want.CompactJSON(), "\u0085") { // the printer fails on some control characters, and folds this one
				continue
			}
			printed++
			var doc Doc
			doc.reset(Part{Span: wholeOf(string(text))})
			if stop, ok := doc.scan(); !ok {
				t.Fatalf("the scanner gives up on %q, before %q", text, text[stop:])
			}
			if got := doc.Root().Value(); !got.Equal(want) {
				t.Fatalf("%q reads as %s, want %s", text, got.CompactJSON(), want.CompactJSON())
			}
			agree(t, string(text))
			agreeOnJSON(t, want.JSON())
		}
	})
	if printed < 200 {
		t.Errorf("only %d objects could be printed", printed)
	}
}

func wholeOf(text string) diag.Span { return (&diag.Source{Text: text}).Span(0, len(text)) }

// agreeOnJSON holds the reader to encoding/json: on what is valid, and on each token.
func agreeOnJSON(t interface{ Fatalf(string, ...any) }, text string) {
	doc := Doc{Text: text, at: wholeOf(text), JSON: true}
	fault, ok := doc.readJSON()
	if fault != nil {
		return
	}
	if ok != json.Valid([]byte(text)) {
		t.Fatalf("%q: the reader says %t, and encoding/json does not", text, ok)
	}
	tokens := json.NewDecoder(strings.NewReader(text))
	tokens.UseNumber()
	var check func(n Node)
	check = func(n Node) {
		token, _ := tokens.Token()
		if n.IsFlow() {
			for child := range n.Children() {
				check(child)
			}
			token, _ = tokens.Token()
		}
		value, isText := token.(string)
		if _, end := n.Range(); int64(end) != tokens.InputOffset() || isText != (n.raw().kind == String) || isText && value != n.Text() {
			t.Fatalf("%q: %q reads as %q, and encoding/json has %v", text, n.Extent().Text(), n.Text(), token)
		}
	}
	if ok {
		check(doc.Root())
	}
}

func FuzzJSON(f *testing.F) {
	for _, text := range []string{
		`{"a": [1, -0.5e+3, true, null, {}], "b\n": "\ud83d\ude00 \/ \ud800"}`, "[\r\n\t[]\n]\n",
		`[1,]`, `{"a":1,}`, `[01]`, `[1.]`, `[-]`, `[1e]`, `["\x"]`, `["\u12g4"]`, "[\"\t\"]", `{"a" 1}`, `{1: 2}`, `[1] 2`, `[1}`, `[tru]`, `["a`, "[1]\x00",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) {
			agreeOnJSON(t, text)
		}
	})
}
