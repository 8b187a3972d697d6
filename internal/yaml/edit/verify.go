package edit

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Verify parses the edited text again, and reports whether it is the old document changed just as the patch says.
func (p *Patch) Verify(doc *tree.Doc, edits []Edit) bool {
	for i := 1; i < len(edits); i++ {
		if edits[i].Start < edits[i-1].End {
			return false
		}
	}
	memory, _ := scratchPool.Get().(*scratch)
	defer scratchPool.Put(memory)
	memory.editedText = AppendEdited(memory.editedText[:0], doc.Span(0, len(doc.Text)), edits)
	source := &diag.Source{Text: viewed(memory.editedText)} // nothing of it outlives the call
	v := verifier{old: doc, edited: &memory.edited}
	if v.edited.Parse(source.Span(0, len(source.Text))) != nil {
		return false
	}
	return v.edited.JSON == doc.JSON && v.same(doc.Root(), v.edited.Root(), p)
}

type verifier struct{ old, edited *tree.Doc }

// same reports whether edited is old with the patch, which may be nil, applied. Apply decides. The other tests only
// save decoding what was not touched, so they may say no where the answer is yes.
func (v verifier) same(old, edited tree.Node, p *Patch) bool {
	if p == nil {
		return v.sameText(old, edited) || v.sameChildren(old, edited, &Patch{}) || edited.Value().Equal(old.Value())
	}
	return v.sameChildren(old, edited, p) || edited.Value().Equal(p.Apply(old.Value()))
}

// sameText counts the line end after a node, since a block scalar holds it.
func (v verifier) sameText(old, edited tree.Node) bool {
	if len(v.old.Aliases()) > 0 || !edited.Exists() { // an alias may make the same text mean something else
		return false
	}
	start, end := old.Range()
	editedStart, editedEnd := edited.Range()
	return v.old.Text[start:end] == v.edited.Text[editedStart:editedEnd] && (end == len(v.old.Text)) == (editedEnd == len(v.edited.Text))
}

func (v verifier) sameChildren(old, edited tree.Node, p *Patch) bool {
	if p.set != nil || old.IsAlias() || old.Kind() != edited.Kind() {
		return false
	}
	if isBlock(old) && old.Indent() != edited.Indent() { // the same text of a block scalar may then have another margin
		return false
	}
	return old.Kind() == tree.List && v.sameItems(old, edited, p) || old.Kind() == tree.Map && v.sameEntries(old, edited, p)
}

func (v verifier) sameItems(old, edited tree.Node, p *Patch) bool {
	items := edited.List()
	for i, item := range old.Items() {
		if child := p.find("", i); child == nil || !child.drop {
			if len(items) == 0 || !v.same(item, items[0], child) {
				return false
			}
			items = items[1:]
		}
	}
	return slices.EqualFunc(items, p.add, func(item tree.Node, added tree.Value) bool { return item.Value().Equal(added) })
}

// sameEntries walks the two mappings side by side: the old keys keep their order, with new ones among them.
func (v verifier) sameEntries(old, edited tree.Node, p *Patch) bool {
	type entry struct{ key, value tree.Node }
	kept := make([]entry, 0, 16)
	missing := len(p.children)
	for key, value := range old.OwnEntries() {
		child := p.find(key.Text(), -1)
		if child != nil {
			missing--
		}
		if child == nil || !child.drop {
			kept = append(kept, entry{key, value})
		}
	}
	for key, value := range edited.OwnEntries() {
		child := p.find(key.Text(), -1)
		switch {
		case len(kept) > 0 && kept[0].key.Text() == key.Text():
			if !v.same(kept[0].value, value, child) {
				return false
			}
			kept = kept[1:]
		case child == nil || child.drop || !value.Value().Equal(child.Apply(old.Get(child.key).Value())):
			return false
		default:
			missing--
		}
	}
	return len(kept) == 0 && missing == 0
}
