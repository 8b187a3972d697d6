package edit

import (
	"cmp"
	"slices"

	"github.com/sclc/sclc/internal/yaml/tree"
)

// visitWithAliases is visit for a document with aliases. An edit must not leak through an anchor to its aliases,
// nor through an alias to its anchor. So a change to an alias or to a merged key is written as a copy at that place,
// and each alias of an anchor that changes is expanded to the old value.
func (s *splicer) visitWithAliases(root slot) {
	s.changed = map[tree.Node]bool{}
	s.findChanged(root.value, root.patch)
	s.visit(root)
	// An expanded alias ends where an outer insertion may start, and its lines must come first.
	others := s.Edits
	s.Edits = nil
	s.expandAliases(root.value, root.patch)
	s.Edits = append(s.Edits, others...)
	slices.SortStableFunc(s.Edits, func(a, b Edit) int { return cmp.Compare(a.Start, b.Start) })
}

func (s *splicer) findChanged(n tree.Node, p *Patch) {
	s.changed[n] = true
	if p.drop || p.set != nil {
		for child := range n.Children() {
			s.findChanged(child, p)
		}
	} else if !n.IsAlias() {
		slots, _ := s.slots(n, p)
		for _, at := range slots {
			if at.patch != nil {
				s.findChanged(at.value, at.patch)
			}
		}
	}
}

// override returns what to write in place of an alias that changes. Where it can, it merges the anchor in and
// copies only the keys that change, so that the rest stays shared.
func (s *splicer) override(at slot) tree.Value {
	n, p := at.value, at.patch
	v := p.Apply(n.Value())
	if n.Kind() != tree.Map || v.Kind != tree.Map || at.parent.IsFlow() || s.changed[n.Target()] || p.set != nil ||
		slices.ContainsFunc(p.children, func(child *Patch) bool { return child.drop }) {
		s.noteCopy(n, "", n)
		return v
	}
	own := slices.DeleteFunc(v.Items, func(entry tree.Value) bool { return p.find(entry.Key, -1) == nil })
	if len(own) == n.Len() && !slices.ContainsFunc(own, func(entry tree.Value) bool { return !n.Get(entry.Key).Exists() }) {
		s.noteCopy(n, "", n)
		return tree.MapOf(own...) // nothing is left to share
	}
	for _, entry := range own {
		s.noteCopy(n, entry.Key, n.Get(entry.Key))
	}
	return tree.MapOf(slices.Insert(own, 0, tree.Value{Kind: tree.Alias, Text: n.Span().Text()})...)
}

// noteInherited notes each entry that is added to a mapping in place of one that it merges in.
func (s *splicer) noteInherited(slots []slot, added []tree.Value) {
	merge := slices.IndexFunc(slots, func(at slot) bool { return at.key.Exists() && at.key.IsMerge() })
	if merge < 0 {
		return
	}
	for _, entry := range added {
		s.noteCopy(slots[merge].key, entry.Key, slots[merge].parent.Get(entry.Key))
	}
}

func (s *splicer) noteCopy(at tree.Node, key string, shared tree.Node) {
	if shared.Len() > 0 {
		s.Copies = append(s.Copies, Copy{at.Span(), key})
	}
}

// isNeedless reports whether an entry comes to equal the merged value that it overrides.
func (s *splicer) isNeedless(at slot) bool {
	_, inherited := at.parent.MergedEntry(at.key.Text())
	return inherited.Exists() && inherited.Value().Equal(at.patch.Apply(at.value.Value())) && !s.hasOwnRemarks(at, inherited)
}

func (s *splicer) expandAliases(n tree.Node, p *Patch) {
	slots, _ := s.slots(n, p)
	for _, at := range slots {
		switch child := cmp.Or(at.patch, &Patch{}); {
		case child.drop || child.set != nil: // its text is gone
		case !at.value.IsAlias():
			s.expandAliases(at.value, child)
		case at.patch == nil && s.changed[at.value.Target()]: // visit has replaced an alias that has a patch
			s.ExpandedAliases = append(s.ExpandedAliases, at.value.Span())
			s.replace(at, at.value.Value())
		}
	}
}
