package lower

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// family is the node terms that differ only in this compile's expressions, and so must together allow what the rules do.
// Those that are stale may go; the others are its bases.
type family struct {
	mark    manifest.Mark
	terms   []*nodeTerm
	base    *manifest.Item // the one to copy; nil if all are stale
	hand    selector.Set   // what their hand-written expressions allow; not what other owners added, which may be removed later
	oneTerm bool           // only the first counts, so no other can make up for what it leaves out

	said map[tree.Node]selector.Term // by each of this compile's expressions that is sound
}

// cover decides what becomes of each term, and returns the alternatives that need new ones.
func (f *family) cover(nodes selector.Set) (missing selector.Set) {
	alternatives := f.alternatives(nodes)
	if f.isAsWritten(alternatives) {
		return nil
	}
	f.readExpressions()
	right := map[*nodeTerm]selector.Set{}
	var allowed selector.Set
	for _, term := range f.terms {
		set := f.allows(term, nodes)
		if f.oneTerm && len(f.uncovered(alternatives, set)) > 0 {
			continue
		}
		if len(set) > 0 && set.SubsetOf(nodes) && (!term.Stale || f.base == nil || !f.hand.SubsetOf(nodes)) {
			right[term], allowed = set, append(allowed, set...)
		}
	}
	missing = f.uncovered(alternatives, allowed)
	bases, copies := xslices.Partition(f.terms, func(term *nodeTerm) bool { return !term.Stale })
	if i := slices.IndexFunc(bases, func(term *nodeTerm) bool { return right[term] == nil }); i >= 0 && len(missing) == 0 && len(right) > 0 {
		best, _ := f.nearest(bases[i], alternatives) // a base cannot go, so it takes the place of a copy
		missing = selector.Set{alternatives[best]}
	}
	outdoing := slices.Clone(missing)
	for _, term := range slices.Concat(bases, copies) {
		if set := right[term]; set != nil && !set.SubsetOf(outdoing) {
			continue
		}
		best, change := f.nearest(term, missing)
		switch {
		case term.Stale && (len(change.kept) == 0 || !hasKnownKeys(term.Node)):
			term.dropped = true
		case len(missing) == 0:
			_, term.change = f.nearest(term, alternatives)
		default:
			term.change, missing = change, slices.Delete(missing, best, best+1)
		}
	}
	return missing
}

// alternatives returns those of the rules that the family must say. One that needs no expression gets just one.
// That includes an empty term, which matches no node and must go on doing so.
func (f *family) alternatives(nodes selector.Set) selector.Set {
	if f.base == nil {
		return nodes
	}
	if f.hand.SubsetOf(nodes) {
		if i := slices.IndexFunc(nodes, func(t selector.Term) bool { return len(f.hand) > 0 && f.hand[0].SubsetOf(t) }); i >= 0 {
			return nodes[i : i+1]
		}
		return selector.All()
	}
	if possible := xslices.Filter(nodes, f.hand.Intersects); len(possible) > 0 {
		return possible
	}
	return nodes[:1] // the term cannot be deleted, so it is made to match nothing
}

// expressionsFor returns what an alternative asks beyond the hand-written expressions.
func (f *family) expressionsFor(alternative selector.Term) (extra []tree.Value) {
	for _, r := range alternative {
		if !f.handImplies(selector.Term{r}) {
			extra = append(extra, xslices.Map(selector.Term{r}.NodeExpressions(), tree.ValueOf[corev1.NodeSelectorRequirement])...)
		}
	}
	return extra
}

func (f *family) handImplies(t selector.Term) bool { return len(f.hand) == 0 || f.hand[0].SubsetOf(t) }

// isAsWritten reports whether the terms are just what a first compile would write, which takes no decoding.
func (f *family) isAsWritten(alternatives selector.Set) bool {
	return slices.EqualFunc(f.terms, alternatives, func(term *nodeTerm, alternative selector.Term) bool {
		stale := xslices.Filter(term.Expressions, func(e manifest.Item) bool { return e.Stale })
		return hasKnownKeys(term.Node) && slices.EqualFunc(stale, f.expressionsFor(alternative), func(e manifest.Item, v tree.Value) bool {
			return e.Mark == f.mark && e.Node.Value().Equal(v)
		})
	})
}

func hasKnownKeys(term tree.Node) bool {
	known := xslices.Filter([]string{expressionsKey, "matchFields"}, func(key string) bool { return term.Get(key).Exists() })
	return len(known) == term.Len()
}

func (f *family) readExpressions() {
	f.said = map[tree.Node]selector.Term{}
	for _, term := range f.terms {
		for _, e := range term.Expressions {
			if !e.Stale || e.Mark != f.mark {
				continue
			}
			if c, flaw := manifest.ReadExpression(e.Node); flaw == "" && len(c.Selector) == 1 {
				f.said[e.Node] = c.Selector[0]
			}
		}
	}
}

// allows returns the nodes that a term lets in, other owners aside. It returns none if the term must change whatever
// it allows: for a flaw, or for an expression that no rule asks for and that only repeats a hand-written one.
func (f *family) allows(term *nodeTerm, nodes selector.Set) selector.Set {
	if len(f.hand) == 0 || term.Stale && (!hasKnownKeys(term.Node) || len(term.Expressions) == 0) {
		return nil
	}
	reqs := slices.Clone(f.hand[0])
	for _, e := range term.Expressions {
		if !e.Stale {
			continue
		}
		said, sound := f.said[e.Node]
		if !sound || f.handImplies(said) && !slices.ContainsFunc(nodes, func(t selector.Term) bool { return t.SubsetOf(said) }) {
			return nil
		}
		reqs = append(reqs, said...)
	}
	return selector.Of(reqs...)
}

// uncovered returns what the alternatives ask that is not yet allowed. A further value gets a term of its own only where
// nothing is hand-written, since that would have to be copied for it.
func (f *family) uncovered(alternatives, allowed selector.Set) (missing selector.Set) {
	if len(allowed) == 0 {
		return slices.Clone(alternatives)
	}
	isCovered := func(t selector.Term) bool {
		both, possible := t.And(f.hand[0])
		return possible && allowed.Covers(both)
	}
	for _, alternative := range slices.DeleteFunc(slices.Clone(alternatives), isCovered) {
		all := selector.Set{alternative}.Split()
		left := slices.DeleteFunc(slices.Clone(all), isCovered)
		joined, err := selector.Or(left)
		if err != nil || len(left) == len(all) || !f.hand.IsAll() {
			joined = selector.Set{alternative}
		}
		missing = append(missing, joined...)
	}
	return missing
}

// nearest returns the first of the alternatives for which a term keeps the most of its expressions, and the change to it.
func (f *family) nearest(term *nodeTerm, alternatives selector.Set) (best int, least change) {
	if len(alternatives) == 0 {
		return 0, least
	}
	for i, alternative := range alternatives {
		if kept, lost := f.sift(term, alternative); i == 0 || len(kept) > len(least.kept) {
			best, least.kept, least.lost = i, kept, lost
		}
		if len(least.lost) == 0 {
			break
		}
	}
	for _, r := range alternatives[best] {
		var have []selector.Req
		for _, j := range least.kept {
			if said := f.said[term.Expressions[j].Node][0]; said.Key == r.Key {
				have = append(have, said)
			}
		}
		if !f.handImplies(selector.Term{r}) {
			least.gained = append(least.gained, unsaid(r, selector.Of(have...))...)
		}
	}
	return best, least
}

// sift parts a term's stale expressions into those that an alternative has a use for, and the others.
func (f *family) sift(term *nodeTerm, alternative selector.Term) (kept, lost []int) {
	for j, e := range term.Expressions {
		said := f.said[e.Node]
		switch {
		case !e.Stale:
		case len(said) == 1 && slices.ContainsFunc(alternative, func(r selector.Req) bool { return r.Key == said[0].Key && staysUnder(said[0], r) }):
			kept = append(kept, j)
		default:
			lost = append(lost, j)
		}
	}
	return kept, lost
}

// staysUnder reports whether an expression says a part of a requirement that no expression for the rest would repeat.
func staysUnder(said, r selector.Req) bool {
	if bound := said.Range; bound != nil && r.Range != nil { // it has one bound, which must be the requirement's
		return r.SubsetOf(said) && (bound.Min > 0 && bound.Min == r.Range.Min || bound.Max < math.MaxInt64 && bound.Max == r.Range.Max || said.SubsetOf(r))
	}
	return r.SubsetOf(said) && (said.SubsetOf(r) || r.Except && (said.Absent || r.Range == nil))
}

// unsaid returns the expressions of a requirement that do not follow from others on its key.
func unsaid(r selector.Req, have selector.Set) (values []tree.Value) {
	if r.Except && len(have) > 0 {
		r.Values = xslices.Filter(r.Values, have[0].Get(r.Key).Allows)
	}
	for _, e := range (selector.Term{r}).NodeExpressions() {
		if one, _ := selector.FromNodeTerm(corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{e}}); !have.SubsetOf(one) {
			values = append(values, tree.ValueOf(e))
		}
	}
	return values
}
