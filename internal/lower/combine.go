package lower

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
)

type constraints = []*ir.Constraint

// Combine turns the constraints that rules put in one list into as few as have the same effect, each of which
// is one item of that list. The required node terms are the exception: they come back as a single constraint.
func Combine(list ir.List, given constraints, log *ir.Log) constraints {
	switch list {
	case ir.RequiredNodeAffinity:
		return join(given, log, selector.And)
	case ir.RequiredPodAffinity:
		return dropImplied(join(given, log, intersectIfAny))
	case ir.RequiredPodAntiAffinity:
		return dropImplied(split(join(given, log, selector.Or), log))
	case ir.Tolerations:
		// Only equal ones may go: which of two comes first decides how long a pod may stay.
		return xslices.UniqueBy(given, (*ir.Constraint).ID)
	case ir.SpreadConstraints:
		return combineSpreads(given, log)
	default:
		return split(given, log) // weights add up, so none may go
	}
}

// intersectIfAny leaves it to conflict detection to report selectors that no one pod can match.
func intersectIfAny(sets ...selector.Set) (selector.Set, error) {
	both, err := selector.And(sets...)
	if len(both) == 0 {
		return nil, nil
	}
	return both, err
}

// join makes one constraint of those that differ only in what they select.
func join(given constraints, log *ir.Log, op func(...selector.Set) (selector.Set, error)) (joined constraints) {
	if len(given) < 2 {
		return given
	}
	for _, group := range xslices.GroupBy(given, (*ir.Constraint).Scope) {
		sets := xslices.Map(group, func(c *ir.Constraint) selector.Set { return c.Selector })
		switch set, err := op(sets...); {
		case err != nil:
			blameRules(log, err, group)
		case len(set) == 0 && group[0].Relation == relation.PodAffinity:
			joined = append(joined, group...)
		case len(set) == 0: // an empty list of node terms would be refused, and none would allow every node
			key := corev1.LabelHostname
			joined = append(joined, group[0].WithSelector(selector.Set{{selector.Exists(key), selector.Missing(key)}}))
		default:
			joined = append(joined, group[0].WithSelector(set))
		}
	}
	return joined
}

// blameRules logs a failure to join rules at the last of them, and shows the others.
func blameRules(log *ir.Log, err error, group constraints, more ...diag.Related) {
	const mostShown = 20
	group = slices.SortedFunc(slices.Values(group), func(a, b *ir.Constraint) int { return a.Compare(b.Origin) })
	last := len(group) - 1
	var related []diag.Related
	for _, c := range group[max(last-mostShown, 0):last] {
		related = append(related, diag.Related{Span: c.At, Message: "together with this"})
	}
	log.SelectorError(err, group[last].At, append(related, more...)...)
}

// split gives each alternative a constraint of its own. Those of a preferred one are made disjoint, so that what matches
// twice scores once.
func split(given constraints, log *ir.Log) (items constraints) {
	budget := selector.LocalBudget()
	for _, c := range given {
		if c.Relation == relation.NodeAffinity && c.Selector.IsAll() {
			continue // every node would score alike, and an empty term matches none
		}
		if len(c.Selector) == 1 && len(c.Namespaces) <= 1 {
			items = append(items, c)
			continue
		}
		terms, namespaces := c.Selector, c.Namespaces
		var err error
		if c.Preferred {
			terms, err = budget.Disjoint(terms)
		}
		if c.Preferred && err == nil {
			namespaces, err = budget.Disjoint(namespaces)
		}
		pieces := ir.NamespacePieces(namespaces)
		if err == nil && len(terms)*len(pieces) > limit.Terms {
			err = selector.ErrTooLarge
		}
		if err != nil {
			log.SelectorError(err, c.At)
			continue
		}
		if len(items)+len(terms)*len(pieces) > limit.ListItems {
			log.Limit(code.Limit.Error(c.At, "with this rule, a workload gets more than %d items in one list", limit.ListItems).
				WithHelp("give the pods or nodes a label that they share, and select by that"))
			return nil
		}
		for _, term := range terms {
			for _, piece := range pieces {
				item := c.WithSelector(selector.Set{term})
				item.Namespaces = piece
				items = append(items, item)
			}
		}
	}
	return items
}

// dropImplied removes each constraint that another makes needless.
func dropImplied(given constraints) constraints {
	kept := slices.Clone(given)
	for i := len(kept) - 1; i >= 0; i-- {
		c := kept[i]
		implied := func(other *ir.Constraint) bool { return implies(other, c) }
		if slices.ContainsFunc(kept[:i], implied) || slices.ContainsFunc(kept[i+1:], implied) {
			kept = slices.Delete(kept, i, i+1)
		}
	}
	return kept
}

// implies never looks across topology keys: a node may lack one of them.
func implies(a, b *ir.Constraint) bool {
	if a.Relation == relation.PodAntiAffinity {
		a, b = b, a
	}
	return a.TopologyKey == b.TopologyKey && a.Relabelled == b.Relabelled && selectsWithin(a, b)
}

// selectsWithin reports whether wide selects every pod that narrow does.
func selectsWithin(narrow, wide *ir.Constraint) bool {
	subset := func(few, many []string) bool {
		return !slices.ContainsFunc(few, func(key string) bool { return !slices.Contains(many, key) })
	}
	return (wide.Namespaces.IsAll() || narrow.CrossNamespace == wide.CrossNamespace && narrow.Namespaces.SubsetOf(wide.Namespaces)) &&
		subset(wide.MatchLabelKeys, narrow.MatchLabelKeys) && subset(wide.MismatchLabelKeys, narrow.MismatchLabelKeys) && narrow.Selector.SubsetOf(wide.Selector)
}

// combineSpreads keeps one required and one preferred constraint to a topology key, which is all that Kubernetes takes.
func combineSpreads(given constraints, log *ir.Log) (kept constraints) {
	for _, c := range given {
		i := slices.IndexFunc(kept, func(other *ir.Constraint) bool { return sameSlot(c, other) })
		if i < 0 {
			kept = append(kept, c)
			continue
		}
		alike := *c
		if !c.Preferred { // of two required ones the stricter says it all; two preferred ones would score differently
			alike.MaxSkew = kept[i].MaxSkew
		}
		if alike.ID() != kept[i].ID() {
			log.Found.Add(spreadClash(c, kept[i]))
		} else if c.MaxSkew < kept[i].MaxSkew {
			kept[i] = c
		}
	}
	slices.SortStableFunc(kept, func(a, b *ir.Constraint) int { return strings.Compare(a.TopologyKey, b.TopologyKey) })
	return kept
}

func sameSlot(a, b *ir.Constraint) bool {
	return a.TopologyKey == b.TopologyKey && a.Preferred == b.Preferred
}

func spreadClash(rule, other *ir.Constraint) diag.Diagnostic {
	if other.FromRule && other.Compare(rule.Origin) > 0 {
		rule, other = other, rule
	}
	level, help := "required", "keep one of the two, or make one of them a preferred spread"
	if rule.Preferred {
		level, help = "preferred", "keep one of the two"
	}
	if !other.FromRule && other.MaxSkew == rule.MaxSkew && rule.HonorTaints && !other.HonorTaints {
		help = `delete the hand-written one, or add "with tainted" to the rule if that is all that differs`
	}
	return code.SpreadClash.Error(rule.At, "a pod can have one %s spread per %s, and this is a second, different one", level, ir.DomainNoun(rule.TopologyKey)).
		WithRelated(other.At, "the other one").WithHelp("%s", help)
}
