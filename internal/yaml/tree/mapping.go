package tree

import (
	"iter"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
)

// OwnEntries yields the keys and values that stand in a mapping itself, merge keys and duplicates included.
func (n Node) OwnEntries() iter.Seq2[Node, Node] {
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

// merged returns the mappings that n merges in, in order of precedence.
func (n Node) merged() (sources []Node) {
	if n.doc == nil || !n.doc.merges {
		return nil
	}
	for key, value := range n.OwnEntries() {
		if key.IsMerge() && value.is(Map) {
			sources = append(sources, value)
		} else if key.IsMerge() {
			sources = slices.AppendSeq(sources, value.Target().Children())
		}
	}
	return sources
}

// Entries yields the keys and values of a mapping, those that it merges in last.
func (n Node) Entries() iter.Seq2[Node, Node] {
	return func(yield func(key, value Node) bool) {
		for key, value := range n.OwnEntries() {
			if !key.IsMerge() && !yield(key, value) {
				return
			}
		}
		if n.doc == nil || !n.doc.merges {
			return
		}
		for _, key := range n.inheritedKeys() {
			if !yield(key, Node{n.doc, key.raw().next}) {
				return
			}
		}
	}
}

func (n Node) inheritedKeys() (keys []Node) {
	seen := map[string]bool{}
	for key := range n.OwnEntries() {
		seen[key.Text()] = true
	}
	for _, source := range n.merged() {
		for key := range source.Entries() {
			if !seen[key.Text()] {
				seen[key.Text()] = true
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// Entry returns a mapping's key and value. Of duplicates it takes the last, as kubectl does.
func (n Node) Entry(name string) (key, value Node) {
	if last, _ := n.find(name); last > 0 {
		return Node{n.doc, last}, Node{n.doc, n.doc.nodes[last].next}
	}
	if n.doc == nil || !n.doc.merges {
		return Node{}, Node{}
	}
	return n.MergedEntry(name)
}

// find returns the index of the last written key of that name, or 0, and how many there are.
// It is the inner loop of reading a manifest.
func (n Node) find(name string) (last int32, count int) {
	if !n.is(Map) {
		return 0, 0
	}
	m, nodes, text := n.Target().i, n.doc.nodes, n.doc.Text
	for i, end := m+1, nodes[m].next; i < end; {
		key, value, matches := &nodes[i], i+1, false
		switch size := int(key.end - key.start); {
		case key.ref == 0 && key.kind == plain:
			matches = size == len(name) && text[key.start:key.end] == name
		case key.ref == 0 && key.kind == String:
			matches = size == len(name)+len(`""`) && text[key.start+1:key.end-1] == name
		default:
			value, matches = key.next, Node{n.doc, i}.Text() == name
		}
		if matches {
			last = i
			count++
		}
		i = nodes[value].next
	}
	return last, count
}

// MergedEntry returns the key and value that a mapping's merge keys offer for a name.
func (n Node) MergedEntry(name string) (key, value Node) {
	for _, source := range n.merged() {
		if key, value := source.Entry(name); key.Exists() {
			return key, value
		}
	}
	return Node{}, Node{}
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

// Duplicate reports a key that a mapping has twice. A later merge key that offers the same key counts too:
// in YAML the written key wins, but in kubectl the merged one does.
func (n Node) Duplicate(name string) (diag.Diagnostic, bool) {
	if _, count := n.find(name); count == 0 || count == 1 && !n.doc.merges {
		return diag.Diagnostic{}, false
	}
	var first Node
	for key := range n.OwnEntries() {
		again := key.Text() == name
		if first.Exists() && key.IsMerge() {
			inherited, _ := n.MergedEntry(name)
			again = inherited.Exists()
		}
		if again && first.Exists() {
			help := `join the two into one; a merge key "<<" belongs before the keys that override it`
			if value := n.doc.nodes[first.raw().next]; value.start == value.end {
				help = "nothing is under the first: indent the lines that belong there, or delete it"
			}
			return code.DuplicateKey.Error(key.Span(), "the key %q is given twice, and only one of the two would count", name).
				WithRelated(first.Span(), "first given here").
				WithHelp("%s", help), true
		}
		if again {
			first = key
		}
	}
	return diag.Diagnostic{}, false
}
