package yamledit

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/yamltree"
)

// verifier holds memory that is used again from one document to the next.
type verifier struct {
	text     []byte
	source   diag.Source
	old      *yamltree.Doc
	again    yamltree.Doc
	anchored bool // an alias may make the same text mean something else
}

var verifiers = sync.Pool{New: func() any { return new(verifier) }}

// Verify parses the edited text again, and reports whether it is the old document changed just as the patch says.
func (p *Patch) Verify(doc *yamltree.Doc, edits []Edit) bool {
	for i := 1; i < len(edits); i++ {
		if edits[i].Start < edits[i-1].End {
			return false
		}
	}
	v, _ := verifiers.Get().(*verifier)
	defer verifiers.Put(v)
	v.text, v.old, v.anchored = v.text[:0], doc, len(doc.Aliases()) > 0
	Pieces(doc.Span(0, len(doc.Text)), edits, func(piece string) { v.text = append(v.text, piece...) })
	v.source = diag.Source{Text: unsafe.String(unsafe.SliceData(v.text), len(v.text))} // nothing keeps it past this call
	return v.again.Parse(v.source.Span(0, len(v.text))) == nil && v.again.JSON == doc.JSON && v.same(doc.Root(), v.again.Root(), p)
}

// same reports whether now is old with the patch applied. A nil patch changes nothing.
func (v *verifier) same(old, now yamltree.Node, p *Patch) bool {
	switch {
	case p == nil:
		return v.sameText(old, now) || now.Is(old.Value())
	case p.set != nil || v.anchored || old.Kind() == yamltree.Null:
		return now.Is(p.Apply(old.Value()))
	case old.Kind() != now.Kind():
		return false
	case old.Kind() == yamltree.List:
		return v.sameItems(old, now, p)
	}
	return v.sameEntries(old, now, p) || now.Is(p.Apply(old.Value())) // merge keys take the long way
}

// sameText spares reading what was not touched. The line end after a node counts, since a block scalar holds it.
func (v *verifier) sameText(old, now yamltree.Node) bool {
	if v.anchored || !now.Exists() {
		return false
	}
	start, end := old.Range()
	nowStart, nowEnd := now.Range()
	return v.old.Text[start:end] == v.again.Text[nowStart:nowEnd] && (end == len(v.old.Text)) == (nowEnd == len(v.again.Text))
}

func (v *verifier) sameItems(old, now yamltree.Node, p *Patch) bool {
	items := itemsOf(now)
	for i, item := range old.Items() {
		if kid := p.find("", i); kid == nil || !kid.drop {
			if len(items) == 0 || !v.same(item, items[0], kid) {
				return false
			}
			items = items[1:]
		}
	}
	return slices.EqualFunc(items, p.add, yamltree.Node.Is)
}

// sameEntries walks the two mappings side by side: the old keys keep their order, with new ones among them.
func (v *verifier) sameEntries(old, now yamltree.Node, p *Patch) bool {
	type entry struct{ key, value yamltree.Node }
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
		case key.IsMerge():
			return false
		case len(kept) > 0 && kept[0].key.Text() == key.Text():
			if !v.same(kept[0].value, value, kid) {
				return false
			}
			kept = kept[1:]
		case kid == nil || kid.drop || old.Get(kid.key).Exists() || !value.Is(kid.Apply(yamltree.Value{})):
			return false
		default:
			missing--
		}
	}
	return len(kept) == 0 && missing == 0
}
