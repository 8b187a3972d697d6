package lint

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// sameRevision is the fix that has a constraint count the pods of one revision. It only loosens, and so brings no conflict.
func (f *fixer) sameRevision(c constraint) diag.Fix {
	if !c.canMatchRevision() || slices.ContainsFunc(f.carriers[c.At], f.selectsOthers) {
		return diag.Fix{}
	}
	t := f.newTrial()
	if c.FromRule {
		r := *f.rules[c.Origin]
		r.MatchLabelKeys = xslices.SortedUnique(append(slices.Clone(r.MatchLabelKeys), ir.Revision))
		if r.Repeated || slices.ContainsFunc(f.carriers[c.At], func(c constraint) bool { return !t.bind(c.owner, &r) }) {
			return diag.Fix{}
		}
		return offer(`add "same revision" to the rule`, c.At.Source.Span(c.At.End, c.At.End).Replace(" same revision"))
	}
	key, term := c.owner.Kind.RevisionLabel, f.termOf(c)
	if !term.Exists() || c.Selector.HasKey(key) || slices.Contains(c.MismatchLabelKeys, key) ||
		term.Get("matchLabelKeys").Len() != len(c.MatchLabelKeys) ||
		!t.tryOnCarriers(c.At, func(c *ir.Constraint) {
			c.MatchLabelKeys = xslices.SortedUnique(append(slices.Clone(c.MatchLabelKeys), key))
		}) {
		return diag.Fix{}
	}
	add := edit.NewChange(term)
	add.Key("matchLabelKeys").Append(tree.Text(key))
	return offer("add "+key+" to matchLabelKeys", add.Edits()...)
}

// selectsOthers reports whether a constraint is about more than its owner's replicas. No other pod has their revision,
// so it would stop counting those.
func (f *fixer) selectsOthers(c constraint) bool {
	if len(c.Selector) != 1 {
		return true
	}
	if own := c.owner.Self; own == nil || !c.Selector[0].SubsetOf(own) {
		if _, named := c.Selector[0].Anchor(); !named || len(c.Selector.Split()) > 1 {
			return true
		}
	}
	for w := range f.selectedBy(c) {
		if (w.Kind != c.owner.Kind || w.Name != c.owner.Name) && !isMadeBy(w, c.owner) {
			return true
		}
	}
	return false
}

// termOf returns the mapping that holds the selector of a hand-written constraint. In a build, the place of that
// may be only the nearest, and then the mapping is missing.
func (f *fixer) termOf(c constraint) tree.Node {
	term := f.nodeAt(c.At)
	if c.Preferred && !c.Relation.IsSpread() {
		term = term.Get("podAffinityTerm")
	}
	if term.Get("topologyKey").Text() != c.TopologyKey || term.Get("labelSelector").Kind() != tree.Map || holdsMark(term) {
		return tree.Node{}
	}
	return term
}

// oneUnavailable is the fix that lets an old pod stop first, in each workload that a finding stands for.
func (f *fixer) oneUnavailable(c constraint) diag.Fix {
	const most = 100 // more are no change to take at one click
	var stuck []*ir.Workload
	for _, one := range f.carriers[c.At] {
		if one.spansRevisions() && needsSpare(one) {
			stuck = append(stuck, one.owner)
		}
	}
	written := xslices.UniqueBy(stuck, func(w *ir.Workload) diag.Span { return w.At }) // twins share their strategy
	if len(written) > most {
		return diag.Fix{}
	}
	var all []diag.Edit
	for _, w := range written {
		object := holderOf(f.nodeAt(w.At), "metadata", "name")
		if w.IsPatch || w.IsDeclared || !object.Get("spec", "template").Exists() {
			return diag.Fix{}
		}
		edits := f.setUnavailable(w, object, "spec", "strategy")
		if len(edits) == 0 {
			return diag.Fix{}
		}
		all = append(all, edits...)
	}
	return offer("set maxUnavailable to 1 in "+spell.List(xslices.Map(written, (*ir.Workload).String), "and"), all...)
}

func (f *fixer) oneUnavailableInParty(w *ir.Workload) diag.Fix {
	party := f.nodeAt(w.At).Parent()
	if party.Get("domainID").Text() != w.Namespace || f.patches.Mentions(w.At, "parties") { // a patch replaces the whole list
		return diag.Fix{}
	}
	return offer("set maxUnavailable to 1 in "+w.String(), f.setUnavailable(w, party, "template", "strategy")...)
}

// setUnavailable edits the strategy under some keys, unless a patch or a placeholder has a say in it.
func (f *fixer) setUnavailable(w *ir.Workload, holder tree.Node, keys ...string) []diag.Edit {
	strategy := holder.Get(keys...)
	update := strategy.Get("rollingUpdate")
	isOdd := func(n tree.Node) bool { return n.Kind() != tree.Map && n.Kind() != tree.Null }
	if !holder.Exists() || isOdd(strategy) || isOdd(update) || f.patches.Mentions(w.At, "strategy") || manifest.RollingUpdate("", strategy) == nil ||
		strings.ContainsAny(strategy.Get("type").Text()+update.Get("maxUnavailable").Text(), "{$<") || update.Get("maxUnavailable").Len() > 0 {
		return nil
	}
	c := edit.NewChange(holder)
	c.Key(keys...).Key("rollingUpdate", "maxUnavailable").Set(tree.Value{Kind: tree.Int, Text: "1"})
	return c.Edits()
}
