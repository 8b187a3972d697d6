package lower

import (
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// mergeList brings any list but the required node terms in line with the rules. Of the items with this compile's mark
// it keeps those that are still wanted, and it appends what they leave unsaid.
func (m *Merger) mergeList(t *manifest.Template, list ir.List, wanted *lowered, bound []Bound, log *ir.Log, outcome *Outcome) {
	existing := t.Items[list]
	needed, add := wanted.beyond(existing)
	for _, c := range needed {
		for _, item := range existing {
			if list == ir.SpreadConstraints && item.Constraint != nil && sameSlot(c, item.Constraint) {
				log.Found.Add(spreadClash(c, item.Constraint))
			}
		}
	}
	var stale []int
	for i := range existing {
		if existing[i].Stale {
			stale = append(stale, i)
		}
	}
	values := xslices.Map(stale, func(i int) tree.Value { return existing[i].Node.Value() })
	if slices.EqualFunc(values, add, tree.Value.Equal) {
		return
	}
	own := make(constraints, len(stale)) // nil for an item that cannot be right
	for n, i := range stale {
		if same := slices.IndexFunc(add, values[n].Equal); same >= 0 {
			own[n] = new(*needed[same]) // a copy, so that two equal items can be told apart
		} else if c, flaw := t.ReadExactly(list, existing[i].Node); flaw == "" {
			own[n] = c
		}
	}
	var kept constraints
	if len(own) > 0 {
		var missing constraints
		if kept, missing = reuse(list, own, needed, wanted.given, bound, log); len(kept) > 0 {
			add = xslices.Map(missing, func(c *ir.Constraint) tree.Value { return m.marked(valueOf(c)) })
		}
	}
	if len(kept) == len(own) && len(add) == 0 {
		return
	}
	patch := t.ListPatch(list)
	for n, i := range stale {
		if !slices.Contains(kept, own[n]) {
			patch.Index(i).Drop()
			outcome.Removed = append(outcome.Removed, Removal{Item: existing[i], List: list})
		}
	}
	patch.Append(add...)
	outcome.Changes[list] = true
}

// reuse returns which of the items that an earlier compile wrote can stay, and the items to add to them so
// that they have the effect of the needed ones. Those were combined from the given rules.
func reuse(list ir.List, own, needed, given constraints, bound []Bound, log *ir.Log) (kept, missing constraints) {
	sound := xslices.Filter(own, func(c *ir.Constraint) bool { return c != nil })
	if list == ir.SpreadConstraints { // Kubernetes refuses two for one topology key, so only equal ones can stay
		gone := without(sound, needed)
		return slices.DeleteFunc(slices.Clone(sound), func(c *ir.Constraint) bool { return slices.Contains(gone, c) }), without(needed, sound)
	}
	if Equivalent(list, sound, needed) {
		return sound, nil
	}
	if list.Blank().Preferred {
		return reusePreferences(list, sound, needed, log)
	}
	// An item is wanted even if a hand-written one says the same: to take it out would restart the pods for nothing.
	rules := xslices.Map(bound, func(b Bound) *ir.Constraint { return b.Constraint })
	kept = xslices.Filter(sound, demandsOf(list, xslices.Filter(rules, func(c *ir.Constraint) bool { return c.List() == list })).imply)
	if list == ir.Tolerations {
		kept = inOrder(kept, needed)
	}
	said := demandsOf(list, kept)
	if said.implyAll(needed) {
		return kept, nil
	}
	if list == ir.RequiredPodAffinity { // its rules are joined into one term, which would repeat what stays
		needed = given
	}
	for _, c := range needed {
		if list == ir.RequiredPodAntiAffinity {
			all := parts(c)
			missing = append(missing, rejoined(c, all, slices.DeleteFunc(slices.Clone(all), said.imply))...)
		} else if !said.imply(c) {
			missing = append(missing, c)
		}
	}
	missing = Combine(list, missing, log)
	outdone := demandsOf(list, missing)
	return slices.DeleteFunc(kept, outdone.imply), missing
}

// inOrder returns the tolerations that can stay where they are, given that the missing ones will follow them.
func inOrder(own, needed constraints) (kept constraints) {
	ids, placed := xslices.Map(needed, (*ir.Constraint).ID), map[string]bool{}
	for _, c := range own {
		id, ahead := c.ID(), needed
		if i := slices.Index(ids, id); i >= 0 {
			ahead = needed[:i]
		}
		if !slices.ContainsFunc(ahead, func(other *ir.Constraint) bool { return OrderMatters(other, c) && !placed[other.ID()] }) {
			kept, placed[id] = append(kept, c), true
		}
	}
	return kept
}

// parts returns a constraint once for each alternative of its selector, as a person counts them.
func parts(c *ir.Constraint) constraints {
	return xslices.Map(c.Selector.Split(), func(t selector.Term) *ir.Constraint { return c.WithSelector(selector.Set{t}) })
}

// rejoined returns a constraint with only those of its parts that are left.
func rejoined(c *ir.Constraint, all, left constraints) constraints {
	switch len(left) {
	case 0:
		return nil
	case len(all):
		return constraints{c}
	}
	set, err := selector.Or(xslices.Map(left, func(part *ir.Constraint) selector.Set { return part.Selector })...)
	if err != nil {
		return left
	}
	return constraints{c.WithSelector(set)}
}

// reusePreferences keeps each item that is made of parts of the needed ones. Weights add up, so a part serves only one item.
func reusePreferences(list ir.List, own, needed constraints, log *ir.Log) (kept, missing constraints) {
	unmatched := without(own, needed)
	needed = without(needed, own)
	all := xslices.Map(needed, parts)
	free, budget := slices.Concat(all...), selector.LocalBudget()
	reaches := map[*ir.Constraint]selector.Set{}
	for _, part := range free {
		reaches[part] = reach(part)
	}
	var gone constraints
	for _, c := range unmatched {
		rest := reach(c)
		left := xslices.Filter(free, func(part *ir.Constraint) bool {
			if part.Weight != c.Weight || part.TopologyKey != c.TopologyKey || budget.Spent() || !reaches[part].SubsetOf(rest) {
				return true
			}
			smaller, ok := minus(budget, rest, reaches[part])
			if ok {
				rest = smaller
			}
			return !ok
		})
		if len(rest) == 0 && len(left) < len(free) {
			free = left
		} else {
			gone = append(gone, c)
		}
	}
	for i, c := range needed {
		missing = append(missing, rejoined(c, all[i], xslices.Filter(all[i], func(part *ir.Constraint) bool { return slices.Contains(free, part) }))...)
	}
	return xslices.Filter(own, func(c *ir.Constraint) bool { return !slices.Contains(gone, c) }), Combine(list, missing, log)
}
