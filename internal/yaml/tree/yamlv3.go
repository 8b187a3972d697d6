package tree

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
)

// readYAML has yaml.v3 parse the document, and then finds the bytes of each node: yaml.v3 gives only a line
// and a column in characters, and no end.
func (d *Doc) readYAML() *Fault {
	root, err := parseV3(d.Text)
	if err != nil {
		return d.explain(cmp.Or(d.errorIn(d.Text), err))
	}
	if d.lead() != "" && strings.Contains(d.Text, "...") { // that may end the document, and its List goes on
		if err := d.errorIn(d.Text + "\nkind:"); err != nil {
			return d.explain(err)
		}
	}
	if root == nil {
		return nil
	}
	l := locator{doc: d, line: 1, column: 1, anchors: map[*yaml.Node]anchor{}}
	l.add(root, d.outerDepth())
	return l.fault
}

var errSecondDocument = errors.New(`a second document starts here without "---" on a line of its own`)

func parseV3(text string) (*yaml.Node, error) {
	if strings.HasPrefix(text, "%") || strings.HasPrefix(text, "#") { // yaml.v3 reads YAML 1.2, but refuses its directive
		if before, after, ok := strings.Cut(text, "%YAML 1.2"); ok && SkipSpace(text, 0) == len(before) {
			text = before + "%YAML 1.1" + after
		}
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var doc, second yaml.Node
	err := decoder.Decode(&doc)
	if err == nil {
		err = cmp.Or(decoder.Decode(&second), errSecondDocument)
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	if len(doc.Content) == 0 || doc.Content[0].Kind == yaml.ScalarNode && doc.Content[0].Value == "" && doc.Content[0].Style == 0 {
		return nil, nil
	}
	return doc.Content[0], nil
}

// locator copies the nodes of yaml.v3 into a Doc, and finds the offsets of each.
type locator struct {
	doc                  *Doc
	offset, line, column int // a cursor; nodes come in document order
	anchors              map[*yaml.Node]anchor
	expanded             int // nodes so far, each alias counted as what it stands for
	fault                *Fault
}

// anchor is a finished node that an alias may refer to.
type anchor struct{ index, size int }

// seek moves the cursor to a node's position, counting lines as yaml.v3 does.
func (l *locator) seek(n *yaml.Node) int {
	text := l.doc.Text
	for l.offset < len(text) && (l.line < n.Line || l.line == n.Line && l.column < n.Column) {
		r, size := utf8.DecodeRuneInString(text[l.offset:])
		l.offset += size
		l.column++
		if isBreak(r) && (r != '\r' || !strings.HasPrefix(text[l.offset:], "\n")) {
			l.line, l.column = l.line+1, 1
		}
	}
	return l.offset
}

func isBreak(r rune) bool { return r == '\n' || r == '\r' || r == 0x85 || r == 0x2028 || r == 0x2029 }

// add appends n and all within it, and returns where it ends.
func (l *locator) add(n *yaml.Node, depth int) int {
	start := l.seek(n)
	if l.fault != nil {
		return start
	}
	index, before := len(l.doc.nodes), l.expanded
	l.expanded++
	switch {
	case n.Kind == yaml.AliasNode:
		l.alias(n, start)
	case n.Kind == yaml.ScalarNode:
		l.scalar(n, start)
	case depth == limit.YAMLNesting:
		l.fault = l.doc.tooDeep(start)
		return start
	default:
		l.collection(n, start, depth)
	}
	if n.Anchor != "" {
		l.anchors[n] = anchor{index, l.expanded - before}
	}
	return int(l.doc.nodes[index].end)
}

func (l *locator) alias(n *yaml.Node, start int) {
	d := l.doc
	i := d.open(Alias, start, min(start+1+len(n.Value), len(d.Text)))
	target, finished := l.anchors[n.Alias]
	d.nodes[i].ref = int32(target.index)
	d.aliases = append(d.aliases, Node{d, int32(i)})
	if finished {
		d.share(target.index)
	}
	switch at := (Node{d, int32(i)}).Span(); {
	case !finished:
		l.fault = badSyntax(code.InvalidYAML.Error(at, "the alias *%s stands inside its own anchor, and so never ends", n.Value).
			WithHelp("remove the alias, or point it at another anchor"))
	case l.expanded+target.size-len(d.nodes) > limit.AliasNodes:
		l.fault = &Fault{Diagnostic: code.Limit.Error(at, "the aliases of this document expand to more than %d nodes", limit.AliasNodes).
			WithHelp("use fewer aliases inside anchors that are themselves aliased")}
	}
	l.expanded += target.size - 1
}

// skipProperty steps over an anchor or a tag.
func skipProperty(text string, i int) int {
	stops := " \t\r\n"
	if text[i] == '&' {
		stops += "?:,]}%@`"
	}
	if n := strings.IndexAny(text[i:], stops); n >= 0 {
		return i + n
	}
	return len(text)
}

func skipProperties(text string, i int) int {
	for i < len(text) && (text[i] == '&' || text[i] == '!') {
		i = SkipSpace(text, skipProperty(text, i))
	}
	return i
}

func (l *locator) scalar(n *yaml.Node, start int) {
	d, text := l.doc, l.doc.Text
	style := n.Style &^ yaml.TaggedStyle
	if style == 0 && n.Value == "" { // an empty scalar lies just after its anchor and its tag
		for _, has := range []bool{n.Anchor != "", n.Style != 0} {
			if next := SkipSpace(text, start); has && next < len(text) {
				start = skipProperty(text, next)
			}
		}
	} else {
		start = skipProperties(text, start)
	}
	var end int
	switch {
	case style == 0 || start == len(text):
		end = unquotedEnd(n.Value, text, start)
	case style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0:
		end = max(quotedEnd(text, start), start)
	default:
		end = blockEnd(text, unquotedEnd(n.Value, text, LineEnd(text, start)))
	}
	kind := String
	if style == 0 && (n.Style == 0 || n.Tag != "!!str") && !strings.Contains(text[start:end], "\n") || n.Tag == "!!int" || n.Tag == "!!bool" {
		kind = plain
	}
	i := d.open(kind, start, end)
	if raw := text[start:end]; kind == plain && raw != n.Value || kind == String && !isQuoted(raw, n.Value) {
		d.setValue(i, n.Value)
	}
	d.merges = d.merges || n.Value == "<<"
}

func isQuoted(raw, value string) bool {
	return len(raw) == len(value)+2 && (raw[0] == '"' || raw[0] == '\'') && raw[1:len(raw)-1] == value
}

// unquotedEnd finds the end of an unquoted scalar, whose text differs from its value only in white space.
func unquotedEnd(value, text string, i int) int {
	if strings.HasPrefix(text[i:], value) && strings.TrimRight(value, " \n") == value {
		return i + len(value)
	}
	for _, r := range value {
		if r != ' ' && r != '\t' && !isBreak(r) {
			if n := strings.IndexRune(text[i:], r); n >= 0 {
				i += n + utf8.RuneLen(r)
			}
		}
	}
	return i
}

func (l *locator) collection(n *yaml.Node, start, depth int) {
	d, text := l.doc, l.doc.Text
	kind, flow := List, n.Style&yaml.FlowStyle != 0
	if n.Kind == yaml.MappingNode {
		kind = Map
	}
	// A pair such as [a: b] has no brackets, and starts where its key does.
	bare := len(n.Content) > 0 && n.Line == n.Content[0].Line && n.Column == n.Content[0].Column
	if kind == Map && !flow && (n.Anchor != "" || n.Style != 0) {
		start = l.seek(n.Content[0])
	} else if !bare {
		start = skipProperties(text, start)
	}
	i := d.open(kind, start, start)
	d.nodes[i].flow = flow
	end := min(start+1, len(text))
	for _, child := range n.Content {
		end = max(end, l.add(child, depth+1))
	}
	if flow && !bare && start < len(text) && text[start] != '?' {
		for end = SkipSpace(text, end); end < len(text) && text[end] != '}' && text[end] != ']'; {
			end = SkipSpace(text, end+1)
		}
		end = min(end+1, len(text))
	}
	d.close(i, end)
	if flow && kind == Map && l.fault == nil && strings.HasPrefix(text[start:], "{{") {
		l.fault = new(Unrendered(d.Span(start, min(end, LineEnd(text, start)))))
	}
}

// endsInMapping reports whether the last thing in a document is an empty mapping, and not part of some text.
func endsInMapping(n *yaml.Node) bool {
	for n != nil && len(n.Content) > 0 {
		n = n.Content[len(n.Content)-1]
	}
	return n != nil && n.Kind == yaml.MappingNode
}
