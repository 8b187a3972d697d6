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
func (d *Doc) KubectlRefusals() (found []Refusal) {
	if d.JSON {
		return nil
	}
	found = d.badSeparators()
	for i := range d.nodes {
		switch n := (Node{d, int32(i)}); n.raw().kind {
		case Map:
			for key, value := range n.OwnEntries() {
				if what, fix := badKey(key, value); what != "" {
					found = append(found, Refusal{key.Span(), what, fix})
				}
			}
		case plain:
			if isInfiniteOrNaN(n) {
				found = append(found, Refusal{n.Span(), "the number " + n.Text() + ", which JSON lacks", "put it in quotes if it is text"})
			}
		default:
		}
	}
	return found
}

func (d *Doc) badSeparators() (found []Refusal) {
	text := d.Text
	if first := SkipSpace(text, 0); strings.HasPrefix(text[first:], "%") && SkipSpace(d.at.Source.Text, 0) == d.at.Start+first {
		found = append(found, Refusal{d.Span(first, LineEnd(text, first)), "a directive before the first document", "delete the line"})
	}
	for at := 0; ; at += len("---") {
		i := strings.Index(text[at:], "---")
		if i < 0 {
			return found
		}
		if at += i; at > 0 && text[at-1] != '\n' {
			continue
		}
		if end := LineEnd(text, at); SkipSpace(text[:end], at+len("---")) < end {
			found = append(found, Refusal{d.Span(at, end), `text after "---"`, `leave "---" alone on its line, or with a comment; indent the line if it is part of a value`})
		}
	}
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

// isInfiniteOrNaN reports whether a plain scalar is one such as -.inf or .NaN.
func isInfiniteOrNaN(n Node) bool {
	start, end := n.Range()
	if end-start < len(".inf") || n.doc.Text[end-len(".inf")] != '.' || n.doc.Text[end-1] <= '9' {
		return false
	}
	return n.Kind() == Float
}
