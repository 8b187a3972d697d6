package tree

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/test/testenv"
)

// agree holds the scanner to yaml.v3 on each document of a text, and counts the documents and those that it took.
func agree(t interface{ Fatalf(string, ...any) }, text string) (documents, scanned int) {
	for _, at := range Split(&diag.Source{Text: text}) {
		var fast, reference Doc
		fast.reset(Part{Span: at})
		reference.reset(Part{Span: at})
		documents++
		fault := reference.readYAML()
		if _, ok := fast.scan(); !ok {
			continue
		}
		scanned++
		if fault != nil {
			t.Fatalf("the scanner takes %q, which yaml.v3 refuses: %s", at.Text(), fault)
		}
		if len(fast.nodes) != len(reference.nodes) {
			t.Fatalf("%q: %d nodes, yaml.v3 has %d", at.Text(), len(fast.nodes), len(reference.nodes))
		}
		for i := range fast.nodes {
			got, want := fast.nodes[i], reference.nodes[i]
			got.ref, want.ref = 0, 0
			if a, b := (Node{&fast, int32(i)}), (Node{&reference, int32(i)}); got != want || a.Text() != b.Text() || a.IsMerge() != b.IsMerge() {
				t.Fatalf("%q: node %d is %+v %q, yaml.v3 has %+v %q", at.Text(), i, got, a.Text(), want, b.Text())
			}
		}
	}
	return documents, scanned
}

var plainBlock = []string{
	"", "# only a comment\n", "--- # c\na: 1\n", "a:\n  b: c # d\n\n  e:\n", "a:\n- b\n-\n- - c\n  - d\n- e: f\n  g:\nh: ~",
	"a: 'it''s'\nb: \"q\\\"\\u4e2d\"\n\"c d\" : e#f\n", "a: [b, {c: d, \"e\": []}, 'f']\ng: {}\n",
	"a: |-\n  text\n\n  # not a comment\n\n# comment\nb: >+\n\n    folded\n\nc: |\nd: x", "a: 1\r\nb:\r\n  - 中文 # 注\r\n",
	"a: one\n  two - #\nb:\n- 'x\n\n  y'\n- \"p\\\n  \\ q\"\n- c\n\n  [d]\n",
	"url: http://host:80/a\nargs:\n  - --flag=a:b\n  - -1\n",
	"a: \"\\U0001F600\\x7f\\0\\N\\L \n\n  \\e\"\nb: |2-\n\n   x\n  \ty\nc: >1\n  \n z\n w\n", "? long\n: a: b\n  c: d\n? |-\n  k\n: - ?x\n  - a::b\n<<: <\n",
	"a: 'x\u2028  y\u2029'\nb: |\n  x\u2028  y\u2028c: d # e\n",
}

func TestScannerTakesPlainBlockYAML(t *testing.T) {
	for _, text := range plainBlock {
		if documents, scanned := agree(t, text); scanned < documents {
			t.Errorf("the scanner gives up on %q", text)
		}
	}
}

func TestScannerAgreesOnTheCorpus(t *testing.T) {
	documents, scanned := 0, 0
	err := filepath.WalkDir(testenv.Data(t), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".yaml") {
			return err
		}
		data, err := os.ReadFile(path)
		all, taken := agree(t, string(data))
		documents, scanned = documents+all, scanned+taken
		return err
	})
	if t.Logf("the scanner takes %d of %d documents", scanned, documents); err != nil || scanned*100 < documents*85 {
		t.Fatal("too few; error:", err)
	}
}

func TestScannerAgreesOnRandomLines(t *testing.T) {
	indents := rapid.SampledFrom([]string{"", "", " ", "  ", "  ", "    ", "\t"})
	words := rapid.SampledFrom([]string{
		"a:", "b: ", "- ", "-", "x", " ", " #c", "#", "|", ">-", "|+", `"q"`, `'`, `"`, `\`, "[", "]", "{", "}", ", ", ":", "&a ", "*a", "<<: ", "? ", "---", "...", "é", "\u0085",
		"|2", ">1-", ": ", "?", `\x41`, "\u2028", "a-long-word",
	})
	testenv.Check(t, func(t *rapid.T) {
		for range 50 {
			var text strings.Builder
			for range rapid.IntRange(1, 5).Draw(t, "lines") {
				text.WriteString(indents.Draw(t, "indent") + strings.Join(rapid.SliceOfN(words, 0, 3).Draw(t, "words"), ""))
				text.WriteString(rapid.SampledFrom([]string{"\n", "\n", "\r\n", ""}).Draw(t, "end"))
			}
			agree(t, text.String())
		}
	})
}

func FuzzScanner(f *testing.F) {
	for _, text := range plainBlock {
		f.Add(text)
	}
	f.Add("a: &x {b: [*y, !!str c]}\n<<: *x\n? k\n: v\n...\n%YAML 1.2\n---\n\"m\n n\"")
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) { // textfile sees to that
			agree(t, text)
		}
	})
}
