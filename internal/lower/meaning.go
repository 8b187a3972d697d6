package lower

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
)

// Equivalent reports whether two sets of constraints have the same effect in one list, however they are ordered,
// split or joined. Those of other lists do not count. Where it is too costly to show, it says no.
func Equivalent(list ir.List, a, b []*ir.Constraint) bool {
	if len(a) == 1 && len(b) == 1 && a[0].ID() == b[0].ID() { // the usual case
		return true
	}
	inList := func(c *ir.Constraint) bool { return c.List() == list }
	a, b = xslices.Filter(a, inList), xslices.Filter(b, inList)
	onlyA, onlyB := without(a, b), without(b, a)
	switch {
	case list == ir.Tolerations && !sameOrder(a, b):
		return false
	case len(onlyA)+len(onlyB) == 0:
		return true
	case list == ir.SpreadConstraints:
		var log ir.Log
		a, b = Combine(list, a, &log), Combine(list, b, &log)
		return len(log.Found) == 0 && len(a) == len(b) && len(without(a, b)) == 0
	case list.Blank().Preferred:
		return sameScores(onlyA, onlyB)
	}
	return demandsOf(list, a).implyAll(onlyB) && demandsOf(list, b).implyAll(onlyA)
}

// Implies reports whether some constraints say all that another does.
func Implies(all []*ir.Constraint, c *ir.Constraint) bool {
	list := c.List()
	all = xslices.Filter(all, func(other *ir.Constraint) bool { return other.List() == list })
	switch {
	case len(without(constraints{c}, all)) == 0:
		return true
	case list == ir.SpreadConstraints:
		return Equivalent(list, all, append(all, c))
	case c.Preferred:
		var log ir.Log
		_, missing := reusePreferences(list, all, Combine(list, constraints{c}, &log), &log)
		return len(missing) == 0
	}
	demands := demandsOf(list, all)
	// Terms that no pod can meet together imply anything; conflict detection reports them.
	return demands.imply(c) || list != ir.RequiredPodAntiAffinity && list != ir.Tolerations && demands.areUnmet(c.TopologyKey)
}

func (d demands) areUnmet(topologyKey string) bool {
	all, some := d.reaches[topologyKey]
	return some && len(all) == 0
}

// without returns what is left of some constraints when each of the others has taken away one that equals it.
func without(some, others constraints) constraints {
	left := map[string]int{}
	for _, c := range others {
		left[c.ID()]++
	}
	return xslices.Filter(some, func(c *ir.Constraint) bool {
		id := c.ID()
		left[id]--
		return left[id] < 0
	})
}

// OrderMatters reports whether two tolerations give a pod different times on one taint. The first of them then counts.
func OrderMatters(first, second *ir.Constraint) bool {
	a, b := first.Toleration, second.Toleration
	if a == nil || b == nil || a.TolerationSeconds == nil && b.TolerationSeconds == nil ||
		a.TolerationSeconds != nil && b.TolerationSeconds != nil && *a.TolerationSeconds == *b.TolerationSeconds {
		return false
	}
	evicts := func(t *corev1.Toleration) bool { return t.Effect == "" || t.Effect == corev1.TaintEffectNoExecute }
	return evicts(a) && evicts(b) && (a.Key == "" || b.Key == "" || a.Key == b.Key) &&
		(a.Operator == corev1.TolerationOpExists || b.Operator == corev1.TolerationOpExists || a.Value == b.Value)
}

// sameOrder reports whether each pair of tolerations whose order matters stands in b as it does in a.
func sameOrder(a, b constraints) bool {
	a = xslices.UniqueBy(a, (*ir.Constraint).ID)
	place := map[string]int{}
	for i, c := range slices.Backward(b) {
		place[c.ID()] = i
	}
	for i, later := range a {
		if slices.ContainsFunc(a[:i], func(c *ir.Constraint) bool { return OrderMatters(c, later) && place[c.ID()] > place[later.ID()] }) {
			return false
		}
	}
	return true
}

// reach returns all that a term selects as one set, in which its namespaces and label keys stand as made-up labels.
func reach(c *ir.Constraint) (set selector.Set) {
	if !c.Relation.IsPodTerm() {
		return c.Selector
	}
	keys := selector.Term{selector.Missing("(relabelled)")}
	if c.Relabelled {
		keys[0] = selector.Exists("(relabelled)")
	}
	for _, key := range c.MatchLabelKeys {
		keys = append(keys, selector.Exists("(same)"+key))
	}
	for _, key := range c.MismatchLabelKeys {
		keys = append(keys, selector.Exists("(other)"+key))
	}
	namespaces := c.Namespaces
	if !c.CrossNamespace {
		namespaces = selector.Of(selector.Exists("(own)"))
	}
	for _, namespace := range namespaces {
		namespace = slices.Clone(namespace)
		for i := range namespace {
			namespace[i].Key = selector.NamespaceField + namespace[i].Key
		}
		for _, pods := range c.Selector {
			set = append(set, selector.Of(slices.Concat(keys, namespace, pods)...)...)
		}
	}
	return set
}

// demands is what some constraints of one list ask together, in a list where saying a thing twice adds nothing.
type demands struct {
	list    ir.List
	ids     map[string]bool
	reaches map[string]selector.Set // by topology key: all that is avoided, or what all the terms select
}

func demandsOf(list ir.List, given constraints) demands {
	d := demands{list, map[string]bool{}, map[string]selector.Set{}}
	for _, group := range xslices.GroupBy(given, func(c *ir.Constraint) string { return c.TopologyKey }) {
		for _, c := range group {
			d.ids[c.ID()] = true
		}
		switch key, sets := group[0].TopologyKey, xslices.Map(group, reach); list {
		case ir.RequiredPodAntiAffinity:
			d.reaches[key] = slices.Concat(sets...)
		case ir.RequiredPodAffinity, ir.RequiredNodeAffinity:
			d.reaches[key], _ = selector.And(sets...) // what is too large implies nothing
		default:
		}
	}
	return d
}

func (d demands) imply(c *ir.Constraint) bool {
	all := d.reaches[c.TopologyKey]
	switch {
	case d.ids[c.ID()]:
		return true
	case len(all) == 0 || len(c.Selector) == 0:
		return false
	case d.list == ir.RequiredPodAntiAffinity:
		return reach(c).SubsetOf(all)
	}
	return all.SubsetOf(reach(c))
}

func (d demands) implyAll(given constraints) bool {
	return !slices.ContainsFunc(given, func(c *ir.Constraint) bool { return !d.imply(c) })
}

// sameScores reports whether two sets of preferences give every pod or node the same weight.
func sameScores(a, b constraints) bool {
	type cell struct {
		selector.Set
		weight int32 // by a, less that by b
	}
	budget := selector.LocalBudget()
	cells := map[string][]cell{} // by topology key; they are disjoint
	for i, c := range slices.Concat(a, b) {
		weight, whole := c.Weight, reach(c)
		if i >= len(a) {
			weight = -weight
		}
		var next []cell
		rest := whole
		for _, old := range cells[c.TopologyKey] {
			both, err := budget.And(old.Set, whole)
			outside, okOutside := minus(budget, old.Set, whole)
			left, okLeft := minus(budget, rest, old.Set)
			if err != nil || !okOutside || !okLeft {
				return false
			}
			next, rest = append(next, cell{both, old.weight + weight}, cell{outside, old.weight}), left
		}
		cells[c.TopologyKey] = slices.DeleteFunc(append(next, cell{rest, weight}), func(c cell) bool { return len(c.Set) == 0 || c.weight == 0 })
		if len(whole) == 0 { // it does nothing, and no rule asks for that
			return false
		}
	}
	for _, left := range cells {
		if len(left) > 0 {
			return false
		}
	}
	return true
}

// minus returns what s matches and other does not, if that can be worked out.
func minus(budget selector.Budget, s, other selector.Set) (selector.Set, bool) {
	switch {
	case !budget.Spend(1 + len(s)*len(other)):
		return nil, false
	case !slices.ContainsFunc(other, s.Intersects):
		return s, true
	case s.SubsetOf(other): // a comparison has no opposite, so that is avoided where it can be
		return nil, true
	}
	outside, err := budget.Not(other)
	if err == nil {
		outside, err = budget.And(s, outside)
	}
	return outside, err == nil
}
