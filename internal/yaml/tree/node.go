// Package tree reads YAML and JSON into a tree in which every node knows its bytes.
// Values are read as kubectl reads them: YAML 1.1, each document on its own.
package tree

import (
	"iter"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
)

type Kind uint8

// The kinds. A Node that is an alias has the kind of what it refers to.
const (
	Null Kind = iota
	Bool
	Int
	Float
	String
	Map
	List
	Alias
	plain // an unquoted scalar, whose kind is resolved from its text on demand
)

func (k Kind) String() string {
	return [...]string{"null", "a boolean", "a whole number", "a number", "text", "a mapping", "a list", "an alias"}[k]
}

// node is stored in document order, so its subtree is the nodes from itself up to next.
type node struct {
	start, end uint32 // in Doc.Text, without anchor or tag
	next       int32
	ref        int32 // an alias's target; for a scalar, 1 + its index in Doc.values, or unread, if its text is not its value
	kind       Kind
	flow       bool
	shared     bool // an alias refers to it
	inShared   bool // or to a node around it
}

// Node is a place in a document. The zero Node is a missing one: it reads as null, and has no children.
type Node struct {
	doc *Doc
	i   int32
}

func (n Node) raw() *node { return &n.doc.nodes[n.i] }

func (n Node) Exists() bool { return n.doc != nil }

// IsAlias reports whether n is written as *name.
func (n Node) IsAlias() bool { return n.doc != nil && n.raw().kind == Alias }

// Target returns what an alias refers to, and any other node as it is.
func (n Node) Target() Node {
	if n.IsAlias() {
		n.i = n.raw().ref
	}
	return n
}

func (n Node) Kind() Kind {
	if n.doc == nil {
		return Null
	}
	raw := n.Target().raw()
	if raw.kind != plain {
		return raw.kind
	}
	if raw.ref == 0 && int(raw.end-raw.start) > len("false") && n.doc.Text[raw.start] > '9' { // too long for a keyword, and no number
		return String
	}
	return resolve(n.Text())
}

func (n Node) is(kind Kind) bool { return n.doc != nil && n.Target().raw().kind == kind }

// IsFlow reports whether n is a collection in {} or [].
func (n Node) IsFlow() bool { return n.raw().flow }

// Text returns the value of a scalar, and "" for anything else.
func (n Node) Text() string {
	if n.doc == nil {
		return ""
	}
	n = n.Target()
	switch raw := n.raw(); {
	case raw.kind == Map || raw.kind == List:
		return ""
	case raw.ref != 0:
		return n.doc.value(n.i)
	case raw.kind == String:
		return n.doc.Text[raw.start+1 : raw.end-1]
	default:
		return n.doc.Text[raw.start:raw.end]
	}
}

// Str is Text, but gives "" for a null however it is spelled.
func (n Node) Str() string {
	if n.Kind() == Null {
		return ""
	}
	return n.Text()
}

// Range returns where n starts and ends in its document's text.
func (n Node) Range() (start, end int) { return int(n.raw().start), int(n.raw().end) }

// Contains reports whether other is n or is written inside it.
func (n Node) Contains(other Node) bool { return n.i <= other.i && other.i < n.raw().next }

// Span returns the first line of n, for a diagnostic.
func (n Node) Span() diag.Span {
	if n.doc == nil {
		return diag.Span{}
	}
	n, _ = n.Written()
	start, end := n.Range()
	for _, lineBreak := range [...]byte{'\n', '\r'} {
		if i := strings.IndexByte(n.doc.Text[start:end], lineBreak); i >= 0 {
			end = start + i
		}
	}
	return n.doc.Span(start, end)
}

// Children yields what is written directly in n: a list's items, or a mapping's keys and values in turn.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if n.doc == nil {
			return
		}
		for i, end := n.i+1, n.raw().next; i < end && yield(Node{n.doc, i}); {
			i = n.doc.nodes[i].next
		}
	}
}

func (n Node) Items() iter.Seq2[int, Node] {
	return func(yield func(int, Node) bool) {
		if !n.is(List) {
			return
		}
		i := 0
		for item := range n.Target().Children() {
			if !yield(i, item) {
				return
			}
			i++
		}
	}
}

func (n Node) List() []Node {
	if !n.is(List) {
		return nil
	}
	return slices.Collect(n.Target().Children())
}

func (n Node) Index(i int) Node {
	for j, item := range n.Items() {
		if j == i {
			return item
		}
	}
	return Node{}
}

// Len returns the number of a list's items or a mapping's entries.
func (n Node) Len() int {
	count := 0
	if n.is(Map) && n.doc.merges {
		for range n.Entries() {
			count++
		}
		return count
	}
	for range n.Target().Children() {
		count++
	}
	if n.is(Map) {
		return count / 2
	}
	return count
}
