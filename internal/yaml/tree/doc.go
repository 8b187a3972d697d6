package tree

import (
	"encoding/json"
	"slices"
	"strings"
	"unsafe"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
)

// Doc is one parsed document. Parsing another reuses its memory, and invalidates its nodes.
type Doc struct {
	Text       string // with its "---" line and its comments
	JSON       bool
	PlainBlock bool // it is plain block YAML, with no anchors or tags

	at       diag.Span
	nodes    []node
	values   []string
	merges   bool // some key is "<<"
	aliases  []Node
	reparsed *Doc                    // the same text as yaml.v3 reads it, for the values that the scanner left unread
	written  func(Node) (Node, bool) // see DeriveFrom
}

// Parse reads a span that Split returned.
func (d *Doc) Parse(at diag.Span) *Fault {
	if strings.HasSuffix(at.Text(), "\n"+byteOrderMark) { // the mark belongs to the next document
		at.End -= len(byteOrderMark)
	}
	d.reset(at)
	d.nodes = slices.Grow(d.nodes, min(strings.Count(d.Text, "\n")*5/2, len(d.Text)/8)) // so that a large List is not copied as it grows
	if isJSON(d.Text) {
		d.JSON = true
		return d.readJSON()
	}
	stop, ok := d.scan()
	if ok {
		d.PlainBlock = true
		return nil
	}
	if len(d.Text) > limit.FullYAMLBytes { // yaml.v3 takes some thirty times a document's size
		return &Fault{Diagnostic: code.Limit.Error(at.Source.Line(at.Source.Span(at.Start+stop, at.Start+stop).Line()),
			"the document is larger than %d MiB, which only JSON and plain block YAML may be, and this line is neither", limit.FullYAMLBytes>>20).
			WithHelp(`mend the line, do without anchors and tags, or split the document with "---"`)}
	}
	d.reset(at)
	return d.readYAML()
}

func (d *Doc) reset(at diag.Span) {
	*d = Doc{Text: at.Text(), at: at, nodes: d.nodes[:0], values: d.values[:0]}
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

func (d *Doc) value(i int32) string {
	if ref := d.nodes[i].ref; ref != unread {
		return d.values[ref-1]
	}
	if d.reparsed == nil {
		d.reparsed = &Doc{Text: d.Text, at: d.at}
		d.reparsed.readYAML() // it accepts all that the scanner does, and numbers the nodes alike
	}
	return Node{d.reparsed, i}.Text()
}

// open adds a node. A collection is finished by close.
func (d *Doc) open(kind Kind, start, end int) int {
	d.nodes = append(d.nodes, node{kind: kind, start: int32(start), end: int32(end), next: int32(len(d.nodes) + 1)})
	return len(d.nodes) - 1
}

func (d *Doc) close(i, end int) { d.nodes[i].end, d.nodes[i].next = int32(end), int32(len(d.nodes)) }

func (d *Doc) setValue(i int, value string) {
	d.values = append(d.values, value)
	d.nodes[i].ref = int32(len(d.values))
}

func StartsAsJSON(text string) bool {
	i := skipBlanks(text, 0)
	return i < len(text) && (text[i] == '{' || text[i] == '[')
}

func isJSON(text string) bool {
	return StartsAsJSON(text) && json.Valid(unsafe.Slice(unsafe.StringData(text), len(text))) // Valid only reads
}

const byteOrderMark = "\ufeff"

// Split cuts a file into its documents, leaving no byte out. There is always at least one.
func Split(src *diag.Source) []diag.Span {
	text := src.Text
	if spans := splitJSON(src); spans != nil {
		return spans
	}
	var spans []diag.Span
	start := 0
	cut := func(end int) {
		spans = append(spans, src.Span(start, end))
		start = end
	}
	cutAfterMark := func(at int) { // kubectl reads each document as a file, which may start with a byte-order mark
		if next := NextLine(text, at); strings.HasPrefix(text[next:], byteOrderMark) && SkipSpace(text[:next], at) == next {
			cut(next + len(byteOrderMark))
		}
	}
	if strings.HasPrefix(text, "---") {
		cutAfterMark(3)
	}
	for at := 0; ; {
		i := strings.Index(text[at:], "\n---")
		if i < 0 {
			return append(spans, src.Span(start, len(text)))
		}
		marker := at + i + 1
		at = marker + 3
		if at < len(text) && !isBlank(text[at]) {
			continue
		}
		if end := start + beforeDirectives(text[start:marker]); end > start {
			cut(end)
		}
		cutAfterMark(at)
	}
}

// beforeDirectives returns where the lines such as "%YAML 1.1" at the end of a document start:
// they belong to the next one.
func beforeDirectives(text string) int {
	cut := len(text)
	for end := cut; end > 0; end = LineStart(text, end-1) {
		start := LineStart(text, end-1)
		switch line := strings.TrimSpace(text[start:end]); {
		case text[start] == '%':
			cut = start
		case line == "...":
			return cut
		case line != "" && line[0] != '#':
			return len(text)
		}
	}
	return cut
}

// splitJSON cuts a run of JSON values, as jq prints and kubectl takes.
func splitJSON(src *diag.Source) []diag.Span {
	if !StartsAsJSON(src.Text) || isJSON(src.Text) {
		return nil
	}
	var spans []diag.Span
	decoder := json.NewDecoder(strings.NewReader(src.Text))
	for start := 0; start < len(src.Text); {
		if decoder.Decode(new(json.RawMessage)) != nil {
			return nil
		}
		end := skipBlanks(src.Text, int(decoder.InputOffset()))
		spans = append(spans, src.Span(start, end))
		start = end
	}
	return spans
}

// readJSON builds the tree of a text that encoding/json has found valid.
// yaml.v3 would do for most JSON, but it is slow and refuses escaped surrogate pairs.
func (d *Doc) readJSON() *Fault {
	text := d.Text
	var open []int
	for i := 0; i < len(text); {
		end := i + 1
		switch text[i] {
		case ' ', '\n', '\r', '\t', ',', ':':
		case '{', '[':
			if len(open) == limit.YAMLNesting {
				return d.tooDeep(i)
			}
			kind := Map
			if text[i] == '[' {
				kind = List
			}
			open = append(open, d.open(kind, i, i))
			d.nodes[len(d.nodes)-1].flow = true
		case '}', ']':
			d.close(open[len(open)-1], end)
			open = open[:len(open)-1]
		case '"':
			end = quotedEnd(text, i)
			n := d.open(String, i, end)
			if value := text[i:end]; strings.Contains(value, `\`) && json.Unmarshal([]byte(value), &value) == nil {
				d.setValue(n, value)
			}
		default:
			end = i + strings.IndexAny(text[i:], ",]} \n\r\t")
			d.open(plain, i, end)
		}
		i = end
	}
	return nil
}
