package tree

import (
	"sort"

	"github.com/sclc/sclc/ast/diag"
)

// Reparser gives back the tree that a place was read from, once that has gone. It parses each document once, and is
// not safe for concurrent use. The zero Reparser is ready.
type Reparser struct {
	parts map[*diag.Source][]Part
	trees map[Part]*Doc
}

// SpanAt returns the whole text of the document in which a place starts, or of the item if that is a long List.
func (r *Reparser) SpanAt(at diag.Span) diag.Span { return r.partAt(at).Span }

func (r *Reparser) partAt(at diag.Span) Part {
	if r.parts == nil {
		r.parts, r.trees = map[*diag.Source][]Part{}, map[Part]*Doc{}
	}
	all, split := r.parts[at.Source]
	if !split {
		all = Parts(at.Source)
		r.parts[at.Source] = all
	}
	return all[sort.Search(len(all)-1, func(i int) bool { return all[i].End > at.Start })]
}

// DocAt returns the document in which a place starts, or nil if that does not parse. Within a "|" block that is YAML,
// as the values of an Application and the patches in a kustomization are, it is that block.
func (r *Reparser) DocAt(at diag.Span) (doc *Doc) {
	if at.Source == nil {
		return nil
	}
	for inner := r.parse(r.partAt(at)); inner != nil; {
		doc = inner
		n, exact := doc.Spanned(at)
		lines, isLiteral := n.Literal()
		if exact || !isLiteral || at.Start < lines.Start || lines.End < at.End {
			break
		}
		inner = r.parse(Part{Span: lines})
	}
	return doc
}

func (r *Reparser) parse(text Part) *Doc {
	doc, parsed := r.trees[text]
	if !parsed {
		if doc = new(Doc); doc.ParsePart(text) != nil {
			doc = nil
		}
		r.trees[text] = doc
	}
	return doc
}
