package tree

import (
	"iter"
	"sort"
	"strings"

	"github.com/sclc/sclc/ast/diag"
)

// Comments yields each comment in a part of the document, from its "#" to its last character.
func (d *Doc) Comments(within diag.Span) iter.Seq[diag.Span] {
	return func(yield func(diag.Span) bool) {
		text := d.Text[:within.End-d.at.Start]
		for at := within.Start - d.at.Start; at < len(text); {
			hash := strings.IndexByte(text[at:], '#')
			if hash < 0 {
				return
			}
			start := at + hash
			if at = d.scalarEnd(start); at > start {
				continue
			}
			at = LineEnd(text, start)
			if !yield(d.Span(start, len(strings.TrimRight(text[:at], " \t")))) {
				return
			}
		}
	}
}

// scalarEnd returns the end of the scalar whose value is written at an offset, or else the offset.
func (d *Doc) scalarEnd(offset int) int {
	i := sort.Search(len(d.nodes), func(i int) bool { return int(d.nodes[i].start) >= offset }) - 1
	if i < 0 || d.nodes[i].kind == Map || d.nodes[i].kind == List {
		return offset
	}
	start, end := Node{d, int32(i)}.Range()
	if (d.Text[start] == '|' || d.Text[start] == '>') && offset <= LineEnd(d.Text, start) { // the header of a block
		return offset
	}
	return max(end, offset)
}

// Doc returns the document that n is in.
func (n Node) Doc() *Doc { return n.doc }

// Extent returns all the text of n, where Span gives its first line.
func (n Node) Extent() diag.Span { return n.doc.Span(n.Range()) }

// ItemText returns what goes if an item of the list is taken out: whole lines, unless the list is in flow style.
func (n Node) ItemText(item Node) diag.Span {
	if n = n.Target(); n.IsFlow() {
		return item.Extent()
	}
	_, end := item.Range()
	return n.doc.Span(n.ItemLine(item), LineEnd(n.doc.Text, end))
}

// CommentPlace returns where a comment can be added to an item of a block list: at the end of its first line
// that does not end inside a scalar.
func (n Node) CommentPlace(item Node) diag.Span {
	text := n.doc.Text
	end := LineEnd(text, n.Target().ItemLine(item))
	for n.doc.scalarEnd(end) > end {
		end = LineEnd(text, n.doc.scalarEnd(end))
	}
	end = len(strings.TrimRight(text[:end], " \t"))
	return n.doc.Span(end, end)
}

// Comment returns the comment, without its "#", that a copy of an item of a block list is given: that of the line
// with its dash, and those of sclc on its other lines, unless they are in an item within it.
func (n Node) Comment(item Node) string {
	if n.Target().IsFlow() {
		return ""
	}
	lines := n.ItemText(item)
	var kept []string
	for comment := range n.doc.Comments(lines) {
		onFirstLine := !strings.Contains(lines.Source.Text[lines.Start:comment.Start], "\n")
		if onFirstLine || strings.Contains(comment.Text(), "sclc:") && !item.HasItemAt(comment) {
			kept = append(kept, strings.TrimLeft(comment.Text()[1:], " \t"))
		}
	}
	return strings.Join(kept, " # ")
}

// HasItemAt reports whether a span starts in an item of a block list that is n, or is written in n.
func (n Node) HasItemAt(at diag.Span) bool {
	for child := range n.Children() {
		if n.is(List) && !n.IsFlow() {
			if lines := n.ItemText(child); lines.Start <= at.Start && at.Start < lines.End {
				return true
			}
		} else if child.HasItemAt(at) {
			return true
		}
	}
	return false
}
