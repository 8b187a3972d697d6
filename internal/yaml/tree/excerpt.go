package tree

import (
	"slices"
	"sort"
	"strings"

	"github.com/sclc/sclc/ast/diag"
)

// Spanned returns the node whose Span a place is. If there is none, it returns the node before the place, which may be
// a scalar that holds it.
func (d *Doc) Spanned(at diag.Span) (n Node, exact bool) {
	start := at.Start - d.at.Start
	last := int32(sort.Search(len(d.nodes), func(i int) bool { return int(d.nodes[i].start) > start })) - 1
	if last < 0 {
		return Node{}, false
	}
	for i := last; i >= 0 && int(d.nodes[i].start) == start; i-- {
		if n := (Node{d, i}); n.Span() == at {
			return n, true
		}
	}
	return Node{d, last}, false
}

// Excerpt returns n in a document of at most so many bytes: its own, or else the outermost mapping around it that fits,
// parsed in place. An edit of one item of a long List then costs no more than that of the item alone.
// The node is missing if no mapping fits, or if that shares an anchor with the rest.
func (n Node) Excerpt(size int) Node {
	d := n.doc
	if len(d.Text) <= size {
		return n
	}
	var outer Node
	for m := n; m.i >= 0 && int(n.raw().start-m.raw().start) <= size; m.i-- {
		if start, end := m.Range(); m.raw().kind == Map && m.Contains(n) && end-start <= size {
			outer = m
		}
	}
	if !outer.Exists() || slices.ContainsFunc(d.aliases, func(a Node) bool { return outer.Contains(a) != outer.Contains(a.Target()) }) {
		return Node{}
	}
	start, end := outer.Range()
	if !outer.IsFlow() {
		start, end = LineStart(d.Text, start), NextLine(d.Text, end)
	} else if before := strings.TrimRight(d.Text[:start], " \t"); strings.HasSuffix(before, "\n") { // new lines go by its margin
		start = len(before)
	}
	part := new(Doc)
	if part.Parse(d.Span(start, end)) != nil {
		return Node{}
	}
	if same, exact := part.Spanned(n.Span()); exact {
		return same
	}
	return Node{}
}
