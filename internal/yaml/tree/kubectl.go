package tree

import (
	"strings"

	"github.com/sclc/sclc/ast/diag"
)

// kubectl cuts a file at each line that starts with "---", and turns each piece into JSON. That takes less than YAML does.

// Refusal is a place that is valid YAML, and for which kubectl refuses the file.
type Refusal struct {
	At        diag.Span
	What, Fix string
}

// KubectlRefusals returns the places of a parsed document that kubectl cannot read.
func (d *Doc) KubectlRefusals() []Refusal {
	if d.JSON {
		return nil
	}
	return append(d.badSeparators(), d.badNodes()...)
}

func (d *Doc) badNodes() (found []Refusal) {
	for i := range d.nodes {
		switch raw, n := &d.nodes[i], (Node{d, int32(i)}); {
		case raw.kind == plain && d.mayBeInfiniteOrNaN(raw) && n.Kind() == Float:
			found = append(found, Refusal{n.Span(), "the number " + n.Text() + ", which JSON lacks", "put it in quotes if it is text"})
		case raw.kind == Map:
			for key := n.i + 1; key < raw.next; key = d.nodes[d.nodes[key].next].next {
				if d.isOrdinaryKey(&d.nodes[key]) {
					continue
				}
				if what, fix := badKey(Node{d, key}, Node{d, d.nodes[key].next}); what != "" {
					found = append(found, Refusal{Node{d, key}.Span(), what, fix})
				}
			}
		}
	}
	return found
}

// isOrdinaryKey is true of most scalars that are neither null nor "<<", and saves resolving them.
func (d *Doc) isOrdinaryKey(n *node) bool {
	size := n.end - n.start
	return n.kind == plain && n.ref == 0 && size > 2 && (size != uint32(len("null")) || d.Text[n.start+1]|0x20 != 'u')
}

func (d *Doc) badSeparators() (found []Refusal) {
	text := d.Text
	if first := SkipSpace(text, 0); strings.HasPrefix(text[first:], "%") && SkipSpace(d.at.Source.Text, 0) == d.at.Start+first {
		found = append(found, Refusal{d.Span(first, LineEnd(text, first)), "a directive before the first document", "delete the line"})
	}
	for _, at := range dashLines(text, 0, len(text)) {
		if end := LineEnd(text, at); SkipSpace(text[:end], at+len("---")) < end {
			found = append(found, Refusal{d.Span(at, end), `text after "---"`, `leave "---" alone on its line, or with a comment; indent the line if it is part of a value`})
		}
	}
	return found
}

func badKey(key, value Node) (what, fix string) {
	switch key.Kind() {
	case Null:
		return "a key that is null", "put the key in quotes if it is text"
	case Map, List:
		return "a key that is " + key.Kind().String(), "put the key in quotes if it is text"
	default:
		if key.IsMerge() && !isMergeable(value) {
			return `a merge key "<<" whose value is no mapping`, "give it a mapping or a list of them, as in <<: *anchor"
		}
		return "", ""
	}
}

func isMergeable(value Node) bool {
	for _, item := range value.Items() {
		if !item.is(Map) {
			return false
		}
	}
	return value.is(Map) || value.raw().kind == List
}

// mayBeInfiniteOrNaN reports whether a plain scalar ends as -.inf and .NaN do.
func (d *Doc) mayBeInfiniteOrNaN(n *node) bool {
	const size = uint32(len(".inf"))
	return n.end-n.start >= size && d.Text[n.end-size] == '.' && d.Text[n.end-1] > '9'
}
