package edit

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// verifier holds memory that is used again from one document to the next.
type verifier struct {
	text     []byte
	source   diag.Source
	old      *tree.Doc
	again    tree.Doc
	anchored bool                  // an alias may make the same text mean something else
	equal    map[[2]tree.Node]bool // anchored nodes, old and new, that have been compared
}

var verifiers = sync.Pool{New: func() any { return new(verifier) }}

// Verify parses the edited text again, and reports whether it is the old document changed just as the patch says.
func (p *Patch) Verify(doc *tree.Doc, edits []Edit) bool {
	for i := 1; i < len(edits); i++ {
		if edits[i].Start < edits[i-1].End {
			return false
		}
	}
	v, _ := verifiers.Get().(*verifier)
	defer verifiers.Put(v)
	size := len(doc.Text)
	for _, e := range edits {
		size += len(e.Text)
	}
	v.text, v.old, v.anchored, v.equal = slices.Grow(v.text[:0], size), doc, len(doc.Aliases()) > 0, nil
	Pieces(doc.Span(0, len(doc.Text)), edits, func(piece string) { v.text = append(v.text, piece...) })
	v.source = diag.Source{Text: unsafe.String(unsafe.SliceData(v.text), len(v.text))} // nothing keeps it past this call
	return v.again.Parse(v.source.Span(0, len(v.text))) == nil && v.again.JSON == doc.JSON && v.same(doc.Root(), v.again.Root(), p)
}

// same reports whether now is old with the patch applied. A nil patch changes nothing.
func (v *verifier) same(old, now tree.Node, p *Patch) bool {
	switch {
	case p == nil:
		return v.sameText(old, now) || v.sameShape(old, now) || now.Is(old.Value())
	case p.set != nil || old.IsAlias() || old.Kind() == tree.Null:
		return now.Is(p.Apply(old.Value()))
	case old.Kind() != now.Kind():
		return false
	case old.Kind() == tree.List:
		return v.sameItems(old, now, p)
	}
	return v.sameEntries(old, now, p) || now.Is(p.Apply(old.Value())) // an override that went, say
}

// sameText spares reading what was not touched. The line end after a node counts, since a block scalar holds it.
func (v *verifier) sameText(old, now tree.Node) bool {
	if v.anchored || !now.Exists() {
		return false
	}
	start, end := old.Range()
	nowStart, nowEnd := now.Range()
	return v.old.Text[start:end] == v.again.Text[nowStart:nowEnd] && (end == len(v.old.Text)) == (nowEnd == len(v.again.Text))
}

// sameShape compares what is written, and each anchor once however many aliases it has.
func (v *verifier) sameShape(old, now tree.Node) bool {
	if old.IsAlias() || now.IsAlias() {
		pair := [2]tree.Node{old.Target(), now.Target()}
		if _, known := v.equal[pair]; !known {
			if v.equal == nil {
				v.equal = map[[2]tree.Node]bool{}
			}
			v.equal[pair] = v.sameShape(pair[0], pair[1])
		}
		return v.equal[pair]
	}
	if !now.Exists() || old.Kind() != now.Kind() || old.IsMerge() != now.IsMerge() || old.Text() != now.Text() {
		return false
	}
	return slices.EqualFunc(slices.Collect(old.Children()), slices.Collect(now.Children()), v.sameShape)
}

func (v *verifier) sameItems(old, now tree.Node, p *Patch) bool {
	items := itemsOf(now)
	for i, item := range old.Items() {
		if kid := p.find("", i); kid == nil || !kid.drop {
			if len(items) == 0 || !v.same(item, items[0], kid) {
				return false
			}
			items = items[1:]
		}
	}
	return slices.EqualFunc(items, p.add, tree.Node.Is)
}

// sameEntries walks the two mappings side by side: the old keys keep their order, with new ones among them.
func (v *verifier) sameEntries(old, now tree.Node, p *Patch) bool {
	type entry struct{ key, value tree.Node }
	kept := make([]entry, 0, 16)
	missing := len(p.kids)
	for key, value := range old.Written() {
		kid := p.find(key.Text(), -1)
		if kid != nil {
			missing--
		}
		if kid == nil || !kid.drop {
			kept = append(kept, entry{key, value})
		}
	}
	for key, value := range now.Written() {
		kid := p.find(key.Text(), -1)
		switch {
		case len(kept) > 0 && kept[0].key.Text() == key.Text():
			if !v.same(kept[0].value, value, kid) {
				return false
			}
			kept = kept[1:]
		case kid == nil || kid.drop || !value.Is(kid.Apply(old.Get(kid.key).Value())):
			return false
		default:
			missing--
		}
	}
	return len(kept) == 0 && missing == 0
}
