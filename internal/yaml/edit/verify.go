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
	text       []byte
	source     diag.Source
	old        *tree.Doc
	edited     tree.Doc
	hasAliases bool                  // an alias may make the same text mean something else
	equal      map[[2]tree.Node]bool // anchored nodes, old and new, that have been compared
}

var verifierPool = sync.Pool{New: func() any { return &verifier{equal: map[[2]tree.Node]bool{}} }}

// Verify parses the edited text again, and reports whether it is the old document changed just as the patch says.
func (p *Patch) Verify(doc *tree.Doc, edits []Edit) bool {
	for i := 1; i < len(edits); i++ {
		if edits[i].Start < edits[i-1].End {
			return false
		}
	}
	v, _ := verifierPool.Get().(*verifier)
	defer verifierPool.Put(v)
	v.old, v.hasAliases = doc, len(doc.Aliases()) > 0
	clear(v.equal)
	v.text = appendEdited(v.text[:0], doc.Span(0, len(doc.Text)), edits)
	v.source = diag.Source{Text: unsafe.String(unsafe.SliceData(v.text), len(v.text))} // nothing keeps it past this call
	return v.edited.Parse(v.source.Span(0, len(v.text))) == nil && v.edited.JSON == doc.JSON && v.same(doc.Root(), v.edited.Root(), p)
}

// same reports whether edited is old with the patch applied. A nil patch changes nothing.
func (v *verifier) same(old, edited tree.Node, p *Patch) bool {
	switch {
	case p == nil:
		return v.sameText(old, edited) || v.sameShape(old, edited) || edited.Is(old.Value())
	case p.set != nil || old.IsAlias() || old.Kind() == tree.Null:
		return edited.Is(p.Apply(old.Value()))
	case old.Kind() != edited.Kind():
		return false
	case old.Kind() == tree.List:
		return v.sameItems(old, edited, p)
	}
	return v.sameEntries(old, edited, p) || edited.Is(p.Apply(old.Value())) // such as when a needless override was removed
}

// sameText avoids decoding what was not touched. The line end after a node counts, since a block scalar holds it.
func (v *verifier) sameText(old, edited tree.Node) bool {
	if v.hasAliases || !edited.Exists() {
		return false
	}
	start, end := old.Range()
	editedStart, editedEnd := edited.Range()
	return v.old.Text[start:end] == v.edited.Text[editedStart:editedEnd] && (end == len(v.old.Text)) == (editedEnd == len(v.edited.Text))
}

// sameShape compares what is written, and each anchor once however many aliases it has.
func (v *verifier) sameShape(old, edited tree.Node) bool {
	if old.IsAlias() || edited.IsAlias() {
		pair := [2]tree.Node{old.Target(), edited.Target()}
		if _, known := v.equal[pair]; !known {
			v.equal[pair] = v.sameShape(pair[0], pair[1])
		}
		return v.equal[pair]
	}
	if !edited.Exists() || old.Kind() != edited.Kind() || old.IsMerge() != edited.IsMerge() || old.Text() != edited.Text() {
		return false
	}
	return slices.EqualFunc(slices.Collect(old.Children()), slices.Collect(edited.Children()), v.sameShape)
}

func (v *verifier) sameItems(old, edited tree.Node, p *Patch) bool {
	items := itemsOf(edited)
	for i, item := range old.Items() {
		if child := p.find("", i); child == nil || !child.drop {
			if len(items) == 0 || !v.same(item, items[0], child) {
				return false
			}
			items = items[1:]
		}
	}
	return slices.EqualFunc(items, p.add, tree.Node.Is)
}

// sameEntries walks the two mappings side by side: the old keys keep their order, with new ones among them.
func (v *verifier) sameEntries(old, edited tree.Node, p *Patch) bool {
	type entry struct{ key, value tree.Node }
	kept := make([]entry, 0, 16)
	missing := len(p.children)
	for key, value := range old.Written() {
		child := p.find(key.Text(), -1)
		if child != nil {
			missing--
		}
		if child == nil || !child.drop {
			kept = append(kept, entry{key, value})
		}
	}
	for key, value := range edited.Written() {
		child := p.find(key.Text(), -1)
		switch {
		case len(kept) > 0 && kept[0].key.Text() == key.Text():
			if !v.same(kept[0].value, value, child) {
				return false
			}
			kept = kept[1:]
		case child == nil || child.drop || !value.Is(child.Apply(old.Get(child.key).Value())):
			return false
		default:
			missing--
		}
	}
	return len(kept) == 0 && missing == 0
}
