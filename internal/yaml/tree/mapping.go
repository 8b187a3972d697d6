package tree

import (
	"iter"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
)

// Written yields the keys and values that stand in a mapping itself, merge keys and duplicates included.
func (n Node) Written() iter.Seq2[Node, Node] {
	return func(yield func(key, value Node) bool) {
		if !n.is(Map) {
			return
		}
		m, nodes := n.Target(), n.doc.nodes
		for key, end := m.i+1, m.raw().next; key < end; key = nodes[nodes[key].next].next {
			if !yield(Node{n.doc, key}, Node{n.doc, nodes[key].next}) {
				return
			}
		}
	}
}

// IsMerge reports whether n is the key "<<".
func (n Node) IsMerge() bool { return n.doc.merges && n.raw().kind == plain && n.Text() == "<<" }

// merged yields the mappings that n merges in, the one that wins first.
func (n Node) merged() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if n.doc == nil || !n.doc.merges {
			return
		}
		for key, value := range n.Written() {
			if !key.IsMerge() {
				continue
			}
			if value.is(Map) && !yield(value) {
				return
			}
			for _, item := range value.Items() {
				if !yield(item) {
					return
				}
			}
		}
	}
}

// Entries yields the keys and values of a mapping, those that it merges in last.
func (n Node) Entries() iter.Seq2[Node, Node] {
	return func(yield func(key, value Node) bool) {
		for key, value := range n.Written() {
			if !key.IsMerge() && !yield(key, value) {
				return
			}
		}
		for _, key := range n.inheritedKeys() {
			if !yield(key, Node{n.doc, key.raw().next}) {
				return
			}
		}
	}
}

func (n Node) inheritedKeys() (keys []Node) {
	if n.doc == nil || !n.doc.merges {
		return nil
	}
	seen := map[string]bool{}
	for key := range n.Written() {
		seen[key.Text()] = true
	}
	for source := range n.merged() {
		for key := range source.Entries() {
			if !seen[key.Text()] {
				seen[key.Text()], keys = true, append(keys, key)
			}
		}
	}
	return keys
}

// Entry returns a mapping's key and value. Of duplicates it takes the last, as kubectl does.
func (n Node) Entry(name string) (key, value Node) {
	switch last, _ := n.find(name); {
	case last > 0:
		return Node{n.doc, last}, Node{n.doc, n.doc.nodes[last].next}
	case n.doc != nil && n.doc.merges:
		return n.Inherited(name)
	}
	return Node{}, Node{}
}

// find returns the index of the last written key of that name, or 0, and how many there are.
// It is the reader's inner loop.
func (n Node) find(name string) (last int32, count int) {
	if !n.is(Map) {
		return 0, 0
	}
	m, nodes, text := n.Target().i, n.doc.nodes, n.doc.Text
	for i, end := m+1, nodes[m].next; i < end; i = nodes[nodes[i].next].next {
		key := &nodes[i]
		if bare := key.kind == plain && key.ref == 0; bare && text[key.start:key.end] == name || !bare && (Node{n.doc, i}).Text() == name {
			last, count = i, count+1
		}
	}
	return last, count
}

// Inherited returns the key and value that a mapping's merge keys offer for a name.
func (n Node) Inherited(name string) (key, value Node) {
	for source := range n.merged() {
		if key, value = source.Entry(name); key.Exists() {
			break
		}
	}
	return key, value
}

// Get follows keys down from n.
func (n Node) Get(path ...string) Node {
	for _, name := range path {
		_, n = n.Entry(name)
	}
	return n
}

// Key returns the key of a mapping's entry, to point at. If there is none, it returns the mapping.
func (n Node) Key(name string) Node {
	if key, _ := n.Entry(name); key.Exists() {
		return key
	}
	return n
}

// Duplicate reports a key that a mapping has twice. A merge that follows the key and brings it again counts:
// YAML lets the key win and kubectl the merge.
func (n Node) Duplicate(name string) (diag.Diagnostic, bool) {
	if _, count := n.find(name); count == 0 || count == 1 && !n.doc.merges {
		return diag.Diagnostic{}, false
	}
	var first Node
	for key := range n.Written() {
		again := key.Text() == name
		if first.Exists() && key.IsMerge() {
			inherited, _ := n.Inherited(name)
			again = inherited.Exists()
		}
		if again && first.Exists() {
			return code.DuplicateKey.Error(key.Span(), "the key %q is given twice, and only one of the two would count", name).
				WithRelated(first.Span(), "first given here").
				WithHelp(`join the two into one; a merge key "<<" belongs before the keys that override it`), true
		}
		if again {
			first = key
		}
	}
	return diag.Diagnostic{}, false
}
