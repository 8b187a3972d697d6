package edit_test

import (
	"strings"
	"testing"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

type fataler interface{ Fatalf(string, ...any) }

// parse reads text as the second document of a file, so that its offsets are not those of the file.
func parse(t fataler, text string) *tree.Doc {
	const before = "first: 1\n"
	doc, src := new(tree.Doc), &diag.Source{Text: before + text}
	if fault := doc.Parse(src.Span(len(before), len(src.Text))); fault != nil {
		t.Fatalf("%q: %v", text, fault)
	}
	return doc
}

func splice(t fataler, text string, change func(*edit.Patch)) (*tree.Doc, *edit.Patch, edit.Spliced) {
	doc, p := parse(t, text), new(edit.Patch)
	change(p)
	if found := p.Resolve(doc.Root()); len(found) > 0 {
		t.Fatalf("%q: %v", text, found)
	}
	return doc, p, p.Splice(doc)
}

func edited(doc *tree.Doc, edits []edit.Edit) string {
	return edit.Edited(doc.Span(0, len(doc.Text)), edits)
}

var item = tree.Value{Kind: tree.String, Text: "new", Comment: "note"}

func add(path ...string) func(*edit.Patch) {
	return func(p *edit.Patch) { p.Key(path...).Append(item) }
}
func drop(path ...string) func(*edit.Patch) { return func(p *edit.Patch) { p.Key(path...).Drop() } }

func dropItems(indexes ...int) func(*edit.Patch) {
	return func(p *edit.Patch) {
		for _, i := range indexes {
			p.Key("l").Index(i).Drop()
		}
	}
}

func TestSplice(t *testing.T) {
	for _, c := range []struct {
		name, text string
		change     func(*edit.Patch)
		want       string
	}{
		{"an item goes last", "l:\n- a\n# about z\nz: 1\n", add("l"), "l:\n- a\n- new # note\n# about z\nz: 1\n"},
		{"a key goes in order", "a: 1\n# about z\nz: 1\n", add("m"), "a: 1\nm:\n  - new # note\n# about z\nz: 1\n"},
		{"a first key goes above comments", "s:\n  # about z\n  z: 1\n", add("s", "m"), "s:\n  m:\n    - new # note\n  # about z\n  z: 1\n"},
		{"the layout is copied", "s:\n    l:\n    -   a: 1\n", add("s", "m", "n"), "s:\n    l:\n    -   a: 1\n    m:\n        \"n\":\n        -   new # note\n"},
		{"a null is filled", "l: ~ # why\n", add("l"), "l: # why\n  - new # note\n"},
		{"an empty list becomes a block", "l: []\n", add("l"), "l:\n  - new # note\n"},
		{"no key before a dash", "l:\n- z: 1\n", func(p *edit.Patch) { add("a")(p.Key("l").Index(0)) }, "l:\n- z: 1\n  a:\n  - new # note\n"},
		{"no final line end", "l:\n- a", add("l"), "l:\n- a\n- new # note"},
		{"no final line end after a drop", "a: 1\r\nb: 2", drop("b"), "a: 1"},
		{"a last block scalar gains no line end", "a: |\n  text", add("z"), "z:\n  - new # note\na: |\n  text"},
		{"a block scalar keeps its line end", "a: |\n  text\nb: 2", drop("b"), "a: |\n  text\n"},
		{"mixed line ends", "a: 1\nl:\r\n- a\r\nz: 1\n", add("l"), "a: 1\nl:\r\n- a\r\n- new # note\r\nz: 1\n"},
		{"a comment is replaced", "l:\n- 'a # b' # b # c\n", func(p *edit.Patch) { p.Key("l").Index(0).ReplaceComment("b", "new") }, "l:\n- 'a # b' # new # c\n"},

		{"an item is dropped", "l:\n- a\n- b: 1 # gone\n  c: 2\n# stays\n- d\n", dropItems(1), "l:\n- a\n# stays\n- d\n"},
		{"a missing key is dropped", "a: 1\n", drop("b", "c"), "a: 1\n"},
		{"emptied keys go", "a: 1\ns:\n  t:\n    u: 1\n", drop("s", "t", "u"), "a: 1\n"},
		{"emptied keys leave comments", "a: 1\nl: # one\n# two\n- b\n", dropItems(0), "a: 1\n# one\n# two\n"},
		{"a kept key stays", "l:\n- b\n", func(p *edit.Patch) { p.Key("l").KeepIfEmpty().Index(0).Drop() }, "l: []\n"},
		{"an emptied item stays", "l:\n- a: 1\n", func(p *edit.Patch) { drop("a")(p.Key("l").Index(0)) }, "l:\n- {}\n"},
		{"the dash outlives its key", "l:\n- a: 1\n  b: 2\n", func(p *edit.Patch) { drop("a")(p.Key("l").Index(0)) }, "l:\n-\n  b: 2\n"},

		{"a nested list loses its first item", "l:\n- - a\n  - b\n", func(p *edit.Patch) { p.Key("l").Index(0).Index(0).Drop() }, "l:\n-\n  - b\n"},
		{"a null item is filled", "l:\n- # why\n", func(p *edit.Patch) { add("a")(p.Key("l").Index(0)) }, "l:\n- a: # why\n  - new # note\n"},
		{"a tagged null is filled", "l: !!null # why\n", add("l"), "l: # why\n  - new # note\n"},
		{"an anchored list is emptied", "l: &x\n- b\n", func(p *edit.Patch) { p.Key("l").KeepIfEmpty().Index(0).Drop() }, "l: []\n"},

		{"comments in an empty list stay", "l: [ # one\n  # two\n  ] # three\nz: 1\n", add("l"), "l: # one\n# two\n# three\n  - new # note\nz: 1\n"},
		{"comments in an empty mapping stay", "s: { # one\n  }\n", add("s", "l"), "s: # one\n  l:\n    - new # note\n"},
		{"comments in an empty list in flow stay", "s: {l: [ # one\n  ]}\n", add("s", "l"), "s: {l: [ # one\n  new\n  ]}\n"},
		{"a comment stays with its flow item", "l: [\n  a # one\n]\n", add("l"), "l: [\n  a, # one\n  new\n]\n"},
		{"a flow item takes its own comment only", "l: [ # one\n  a, # gone\n  # two\n  b, c # three\n]\n", dropItems(0, 2), "l: [ # one\n  # two\n  b,  # three\n]\n"},
		{"an emptied flow list leaves comments", "a: 1\nl: [b] # one\n", dropItems(0), "a: 1\n# one\n"},
		{"a kept key leaves comments", "l: # one\n# two\n- b # gone\n", func(p *edit.Patch) { p.Key("l").KeepIfEmpty().Index(0).Drop() }, "l: [] # one\n# two\n"},
		{"the dash keeps an emptied key's comment", "l:\n- l: # one\n  - b\n  z: 1\n", func(p *edit.Patch) { dropItems(0)(p.Key("l").Index(0)) }, "l:\n- # one\n  z: 1\n"},

		{"a keeping scalar takes no blank line", "a: |+\n  text\n\nl:\n- b\n\n\nz: 1\n", dropItems(0), "a: |+\n  text\n\nz: 1\n"},
		{"another scalar lets it stay", "a: |\n  text\nl:\n- b\n\nz: 1\n", dropItems(0), "a: |\n  text\n\nz: 1\n"},
		{"a keeping scalar holds its blank lines", "a: >+\n  text\n\nz: 1\n", add("l"), "a: >+\n  text\n\nl:\n  - new # note\nz: 1\n"},
		{"a scalar takes no comment", "a: |\n  text\nl:\n  # one\n  - b\n  # two\n", dropItems(0), "a: |\n  text\n# one\n  # two\n"},

		{"flow list", "l: [a]\n", add("l"), "l: [a, new]\n"},
		{"flow mapping", "s: {a: 1}\n", add("s", "l"), "s: {a: 1, l: [new]}\n"},
		{"flow on lines", "l: [\n  a,\n  b\n]\n", add("l"), "l: [\n  a,\n  b,\n  new\n]\n"},
		{"flow drops", "l: [a, b, c, d]\n", dropItems(0, 1, 3), "l: [c]\n"},
		{"compact JSON", `{"a":1}`, add("l"), `{"a":1,"l":["new"]}`},
		{"indented JSON", "{\n\t\"l\": []\n}\n", add("l"), "{\n\t\"l\": [\n\t\t\"new\"\n\t]\n}\n"},

		{"an alias is copied", "a: &x\n- b\nl: *x\n", add("l"), "a: &x\n- b\nl:\n- b\n- new # note\n"},
		{"an alias is merged", "a: &x\n  b: 1\ns: *x\n", add("s", "l"), "a: &x\n  b: 1\ns:\n  <<: *x\n  l:\n    - new # note\n"},
		{"an anchor changes alone", "l: &x\n- b\nz: *x\n", add("l"), "l: &x\n- b\n- new # note\nz:\n- b\n"},
		{"a dropped anchor", "a: &x 1\nz: *x\n", drop("a"), "z: 1\n"},
		{"a merged list is overridden", "a: &x {l: [b]}\ns:\n  <<: *x\n", add("s", "l"), "a: &x {l: [b]}\ns:\n  <<: *x\n  l:\n    - b\n    - new # note\n"},
		{"a key goes after a merge", "a: &x {b: 1}\ns:\n  z: 1\n  <<: *x\n", add("s", "l"), "a: &x {b: 1}\ns:\n  z: 1\n  <<: *x\n  l:\n    - new # note\n"},
		{"a merged key is nulled", "a: &x {b: 1}\ns:\n  <<: *x\n", drop("s", "b"), "a: &x {b: 1}\ns:\n  <<: *x\n  b: null\n"},
		{
			"an override with a comment stays", "a: &x {l: [b]}\ns:\n  <<: *x\n  l: # why\n  - b\n  - c\n",
			func(p *edit.Patch) { dropItems(1)(p.Key("s")) }, "a: &x {l: [b]}\ns:\n  <<: *x\n  l: # why\n  - b\n",
		},
		{
			"a needless override goes", "a: &x {l: [b]}\ns:\n  <<: *x\n  l: [b, c]\n",
			func(p *edit.Patch) { dropItems(1)(p.Key("s")) }, "a: &x {l: [b]}\ns:\n  <<: *x\n",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			try := func(text, want string) {
				doc, p, spliced := splice(t, text, c.change)
				if got := edited(doc, spliced.Edits); got != want || !p.Verify(doc, spliced.Edits) {
					t.Errorf("got %q, want %q; verified: %t", got, want, p.Verify(doc, spliced.Edits))
				}
			}
			try(c.text, c.want)
			if !strings.Contains(c.text, "\r") {
				try(strings.ReplaceAll(c.text, "\n", "\r\n"), strings.ReplaceAll(c.want, "\n", "\r\n"))
			}
		})
	}
}

func TestWhatSpliceReports(t *testing.T) {
	for text, want := range map[string]struct {
		routine  bool
		unmarked string
		expanded int
	}{
		"l:\n- a\n":           {routine: true},
		"l:\n- a":             {},
		"l: ~\n":              {},
		"l: [a]\n":            {unmarked: "[a]"},
		"l: &x\n- a\nz: *x\n": {expanded: 1},
	} {
		_, _, got := splice(t, text, add("l"))
		unmarked := ""
		if got.CommentLost.Source != nil {
			unmarked = got.CommentLost.Text()
		}
		if got.InsertsLinesOnly != want.routine || unmarked != want.unmarked || len(got.ExpandedAliases) != want.expanded {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}

func TestACopyOfWhatIsSharedIsReported(t *testing.T) {
	for text, want := range map[string]string{
		"a: &x {l: [b]}\ns:\n  <<: *x\n":           "<< l",
		"a: &x {l: [b]}\ns: {<<: [*x]}\n":          "<< l",
		"a: &x {l: [b], m: 1}\ns: *x\n":            "*x l",
		"a: &x {l: [b]}\ns: *x\n":                  "*x ",
		"a: &x [b]\ns:\n  l: *x\n":                 "*x ",
		"a: &x {m: [b]}\ns: *x\n":                  "",
		"a: &x {l: []}\ns:\n  <<: *x\n":            "",
		"a: &x {l: [b]}\ns:\n  <<: *x\n  l: [c]\n": "",
	} {
		_, _, spliced := splice(t, text, add("s", "l"))
		got := ""
		for _, copied := range spliced.Copies {
			got += copied.At.Text() + " " + copied.Key
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestOnlyADuplicateOnTheWayIsReported(t *testing.T) {
	for key, want := range map[string]int{"l": 1, "m": 0} {
		var p edit.Patch
		add(key)(&p)
		if found := p.Resolve(parse(t, "l: [a]\nl: [b]\nm: []\n").Root()); len(found) != want {
			t.Errorf("a change to %s: got %v", key, found)
		}
	}
}

func TestVerifyRejectsAWrongEdit(t *testing.T) {
	const text = "a: 1\nl: [b]\nz: |\n  text\n"
	for name, c := range map[string]struct{ text, wrong string }{
		"no change":           {text, text},
		"another item":        {text, "a: 1\nl: [b, old]\nz: |\n  text\n"},
		"the wrong place":     {text, "a: 1\nl: [new, b]\nz: |\n  text\n"},
		"an item twice":       {text, "a: 1\nl: [b, new, new]\nz: |\n  text\n"},
		"a changed type":      {text, "a: '1'\nl: [b, new]\nz: |\n  text\n"},
		"a lost key":          {text, "a: 1\nl: [b, new]\n"},
		"an extra key":        {text, "a: 1\nl: [b, new]\nm: 2\nz: |\n  text\n"},
		"a lost line end":     {text, "a: 1\nl: [b, new]\nz: |\n  text"},
		"invalid YAML":        {text, "a: 1\nl: [b, new\nz: |\n  text\n"},
		"a key is not added":  {"a: 1\n", "a: 1\n"},
		"a leak to an alias":  {"l: &x [b]\nz: *x\n", "l: &x [b, new]\nz: *x\n"},
		"a change far within": {"l: [b]\nm:\n- n: 1 # c\n  o: 2\n", "l: [b, new]\nm:\n- n: 1 # d\n  o: 3\n"},
		"a lost blank line":   {"l: [b]\nm:\n  n: |+\n    text\n\n  o: 1\n", "l: [b, new]\nm:\n  n: |+\n    text\n  o: 1\n"},
		"a moved margin":      {"l: [b]\nm:\n  n: |1\n    text\n  o: 1\n", "l: [b, new]\nm:\n n: |1\n    text\n o: 1\n"},
		"JSON turned to YAML": {`{"l": ["b"]}`, `{"l": ["b", new]}`},
	} {
		doc, p, _ := splice(t, c.text, add("l"))
		if whole := doc.Span(0, len(c.text)); p.Verify(doc, []edit.Edit{{Start: whole.Start, End: whole.End, Text: c.wrong}}) {
			t.Errorf("%s: %q is accepted", name, c.wrong)
		}
	}
	doc, p, spliced := splice(t, text, add("l"))
	if at := spliced.Edits[0].Start; p.Verify(doc, append(spliced.Edits, edit.Edit{Start: at - 1, End: at})) {
		t.Error("overlapping edits are accepted")
	}
}

func TestLinesThatWereWrittenBeforeAreNotTakenForOthers(t *testing.T) {
	pair := func(first, second, comment string) tree.Value {
		v := tree.MapOf(tree.Text("x").As(first), tree.Text("x").As(second))
		v.Comment = comment
		return v
	}
	for range 2 {
		for _, c := range []struct {
			text string
			item tree.Value
			want string
		}{
			{"l:\n- z\n", pair("a", "b", ""), "l:\n- z\n- a: x\n  b: x\n"},
			{"l:\n- z\n", pair("b", "a", ""), "l:\n- z\n- b: x\n  a: x\n"},
			{"l:\n- z\n", pair("a", "b", "note"), "l:\n- z\n- a: x # note\n  b: x\n"},
			{"l:\n  - z\n", pair("a", "b", ""), "l:\n  - z\n  - a: x\n    b: x\n"},
			{"l:\r\n- z\r\n", pair("a", "b", ""), "l:\r\n- z\r\n- a: x\r\n  b: x\r\n"},
		} {
			doc, _, spliced := splice(t, c.text, func(p *edit.Patch) { p.Key("l").Append(c.item) })
			if got := edited(doc, spliced.Edits); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		}
	}
}

func TestAnEntryThatWasAddedBeforeIsNotTakenForAnother(t *testing.T) {
	items := []tree.Value{tree.Text("x"), tree.Text("z")}
	under := func(items []tree.Value, paths ...string) func(*edit.Patch) {
		return func(p *edit.Patch) {
			for _, path := range paths {
				p.Key(strings.Split(path, ".")...).Append(items...)
			}
		}
	}
	for _, c := range []struct {
		text   string
		change func(*edit.Patch)
		want   string
	}{
		{"a: 1\n", under(items, "k.l"), "k:\n  l:\n    - x\n    - z\n"},
		{"a: 1\n", under(items, "k.l"), "k:\n  l:\n    - x\n    - z\n"},
		{"a: 1\n", under(items[:1], "k.l"), "k:\n  l:\n    - x\n"},
		{"a: 1\n", under(items[1:], "k.l"), "k:\n  l:\n    - z\n"},
		{"a: 1\n", under(items[1:], "k.m"), "k:\n  m:\n    - z\n"},
		{"a: 1\n", under(items[1:], "k.m", "k.o"), "k:\n  m:\n    - z\n  o:\n    - z\n"},
		{"a: 1\n", under(items[1:], "k.m"), "k:\n  m:\n    - z\n"},
		{"<<: {k: {b: 1}}\n", under(items[1:], "k.m"), "k:\n  b: 1\n  m:\n    - z\n"},
		{"a: 1\n", under(items[1:], "k.m"), "k:\n  m:\n    - z\n"},
		{"a: 1\n", under(items[1:], "k"), "k:\n  - z\n"},
	} {
		doc, _, spliced := splice(t, c.text, c.change)
		if got := edited(doc, spliced.Edits); got != c.text+c.want {
			t.Errorf("got %q, want %q", got, c.text+c.want)
		}
	}
}

func TestAnAliasOfAnEmptyMappingBecomesAList(t *testing.T) {
	doc, p, spliced := splice(t, "a: &none {}\nl: *none\n", add("l"))
	if got := edited(doc, spliced.Edits); got != "a: &none {}\nl:\n  - new # note\n" || !p.Verify(doc, spliced.Edits) {
		t.Errorf("got %q", got)
	}
}
