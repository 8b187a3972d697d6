package tree

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/limit"
)

// Doc is one parsed document. Parsing another reuses its memory, and invalidates its nodes.
type Doc struct {
	Text       string // with its "---" line and its comments
	JSON       bool
	PlainBlock bool // it is plain block YAML, with no anchors, tags, merge keys or explicit keys

	at      diag.Span
	list    *outline // of which it is a part, if any
	index   int      // of its first item there
	nodes   []node
	values  []string
	merges  bool // some key is "<<"
	aliases []Node
	written func(Node) (Node, bool) // see DeriveFrom

	noDirective bool // it is known to have none
}

// Parse reads a span that Split returned.
func (d *Doc) Parse(at diag.Span) *Fault { return d.ParsePart(Part{Span: at}) }

// ParsePart reads one that Parts returned.
func (d *Doc) ParsePart(p Part) *Fault {
	p.Span = withoutNextMark(p.Span)
	if d.reset(p); len(d.Text) > limit.ManifestBytes {
		stop, _ := new(outline).read(p.Span)
		return d.tooLarge(stop, "the document is larger than %d MiB, which only a List may be, and is no sound List from this line on", limit.ManifestBytes,
			`mend the line, or split the document with "---"`)
	}
	d.nodes = slices.Grow(d.nodes, len(d.Text)/16) // so that a large document is seldom copied as it grows
	if StartsAsJSON(d.Text) {
		if fault, ok := d.readJSON(); ok {
			d.JSON = true
			return fault
		}
		d.reset(p)
	}
	d.noDirective = Mentions(d.Text, directive) == 0
	stop, ok := d.scan()
	if ok {
		return nil
	}
	if len(d.Text) > limit.FullYAMLBytes { // yaml.v3 takes some thirty times a document's size
		return d.tooLarge(stop, "the document is larger than %d MiB, which only JSON and plain block YAML may be, and this line is neither", limit.FullYAMLBytes,
			`mend the line, do without anchors and tags, or split the document with "---"`)
	}
	d.reset(p)
	return d.readYAML()
}

// withoutNextMark leaves out a byte-order mark at the end of a document, which belongs to the next one.
func withoutNextMark(at diag.Span) diag.Span {
	if strings.HasSuffix(at.Text(), "\n"+byteOrderMark) {
		at.End -= len(byteOrderMark)
	}
	return at
}

func (d *Doc) reset(p Part) {
	*d = Doc{Text: p.Text(), at: p.Span, list: p.list, index: p.index, nodes: d.nodes[:0], values: d.values[:0]}
}

// ParseText reads the first document of a text that is in no file.
func ParseText(name, text string) (Node, *Fault) {
	var d Doc
	if fault := d.Parse(Split(&diag.Source{Name: name, Text: text})[0]); fault != nil {
		return Node{}, fault
	}
	return d.Root(), nil
}

// Roots parses a whole file and keeps every tree, which suits a small one. It leaves out empty documents.
func Roots(src *diag.Source) (roots []Node, faults Faults) {
	for _, at := range Split(src) {
		doc := new(Doc)
		if fault := doc.Parse(at); fault != nil {
			return nil, Faults{*fault}
		}
		if doc.Root().Kind() != Null {
			roots = append(roots, doc.Root())
		}
	}
	return roots, nil
}

// Root returns the top node, which is missing in a document of comments alone.
func (d *Doc) Root() Node {
	if len(d.nodes) == 0 {
		return Node{}
	}
	return Node{d, 0}
}

// Aliases returns every alias in the document. The caller must not change the result.
func (d *Doc) Aliases() []Node { return d.aliases }

func (d *Doc) Span(start, end int) diag.Span {
	return d.at.Source.Span(d.at.Start+start, d.at.Start+end)
}

// open adds a node. A collection is finished by close.
func (d *Doc) open(kind Kind, start, end int) int {
	i := len(d.nodes)
	d.nodes = append(d.nodes, node{})
	n := &d.nodes[i] // filled in place, since the copy of a literal stalls on its narrow fields
	n.kind, n.start, n.end, n.next = kind, uint32(start), uint32(end), int32(i+1)
	return i
}

func (d *Doc) close(i, end int) { d.nodes[i].end, d.nodes[i].next = uint32(end), int32(len(d.nodes)) }

func (d *Doc) setValue(i int, value string) {
	d.values = append(d.values, value)
	d.nodes[i].ref = int32(len(d.values))
}

func StartsAsJSON(text string) bool {
	i := skipBlanks(text, 0)
	return i < len(text) && (text[i] == '{' || text[i] == '[')
}
