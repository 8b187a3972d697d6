package edit

import (
	"cmp"
	"slices"

	"github.com/sclc/sclc/internal/yaml/tree"
)

// An edit must not leak through an anchor to its aliases, nor through an alias to its anchor.
// A change to an alias or to a merged key is written as a copy at that place; an anchor that changes has each of
// its aliases written out as it was.

func (s *splicer) findChanged(n tree.Node, p *Patch) {
	if s.changed == nil {
		s.changed = map[tree.Node]bool{}
	}
	s.changed[n] = true
	if p.drop || p.set != nil {
		for child := range n.Children() {
			s.findChanged(child, p)
		}
	} else if !n.IsAlias() {
		slots, patches, _ := s.slots(n, p)
		for i, at := range slots {
			if patches[i] != nil {
				s.findChanged(at.value, patches[i])
			}
		}
	}
}

// override returns what to write in place of an alias that changes. Where it can, it merges the anchor in and
// copies only the keys that change, so that the rest stays shared.
func (s *splicer) override(at slot, p *Patch) tree.Value {
	n := at.value
	v := p.Apply(n.Value())
	if n.Kind() != tree.Map || at.parent.IsFlow() || s.changed[n.Target()] || p.set != nil ||
		slices.ContainsFunc(p.kids, func(kid *Patch) bool { return kid.drop }) {
		return v
	}
	own := slices.DeleteFunc(v.Items, func(entry tree.Value) bool { return p.find(entry.Key, -1) == nil })
	if len(own) == n.Len() && !slices.ContainsFunc(own, func(entry tree.Value) bool { return !n.Get(entry.Key).Exists() }) {
		return tree.MapOf(own...) // nothing is left to share
	}
	return tree.MapOf(slices.Insert(own, 0, tree.Value{Kind: tree.Alias, Text: n.Span().Text()})...)
}

func (s *splicer) unshare() {
	if s.changed == nil {
		return
	}
	// An alias that is written out ends where an outer insertion may start, and its lines must come first.
	others := s.Edits
	s.Edits = nil
	s.expandAliases(s.doc.Root(), slices.Clone(s.gone))
	s.Edits = append(s.Edits, others...)
	slices.SortStableFunc(s.Edits, func(a, b Edit) int { return cmp.Compare(a.Start, b.Start) })
}

func (s *splicer) expandAliases(n tree.Node, gone []tree.Node) {
	if n.IsAlias() {
		return
	}
	slots, _, _ := s.slots(n, &Patch{})
	for _, at := range slots {
		switch {
		case slices.Contains(gone, at.value):
		case at.value.IsAlias() && s.changed[at.value.Target()]:
			s.Expanded = append(s.Expanded, at.value.Span())
			s.replace(at, at.value.Value())
		default:
			s.expandAliases(at.value, gone)
		}
	}
}
