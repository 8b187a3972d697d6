// Package lower turns a workload's constraints into k8s.io/api values, and merges them with what the workload has.
// The result is an edit.Patch, which every back end writes down in its own way.
package lower

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Bound is a rule with the constraint that it puts on one workload.
type Bound struct {
	Rule *ir.Rule // nil for a default that is restated
	*ir.Constraint
}

func Restate(c *ir.Constraint) Bound { return Bound{Constraint: c} }

// AppendBound adds the constraint of a rule to those of a workload.
func AppendBound(bound []Bound, r *ir.Rule, c *ir.Constraint, w *ir.Workload) []Bound {
	if len(w.Relabels) == 0 {
		return append(bound, Bound{r, c})
	}
	return append(bound, xslices.Map(r.Relabelled(c, w), func(part *ir.Constraint) Bound { return Bound{r, part} })...)
}

// Merger merges under one mark. It is safe for concurrent use.
type Merger struct {
	Mark  manifest.Mark
	cache sync.Map // of *lowered, by the numbers of rules that are constant

	keepsDefaults bool
}

type lowered struct {
	given  constraints // the rules' own
	items  constraints
	values []tree.Value
	log    ir.Log
}

var noRules = &lowered{}

// beyond returns the items that a list does not have yet, and their values. The caller must not change either.
func (l *lowered) beyond(existing []manifest.Item) (items constraints, values []tree.Value) {
	if len(existing) == 0 {
		return l.items, l.values
	}
	for i, c := range l.items {
		if !has(existing, c) {
			items, values = append(items, c), append(values, l.values[i])
		}
	}
	return items, values
}

// Fields returns the placement fields that the rules give a workload which has none.
func Fields(w *ir.Workload, rules []*ir.Rule, log *ir.Log) tree.Value {
	bound := xslices.Map(rules, func(r *ir.Rule) Bound { return Bound{r, r.Bind(w, log)} })
	bound = slices.DeleteFunc(bound, func(b Bound) bool { return b.Constraint == nil })
	patch := &edit.Patch{}
	new(Merger).Merge(&manifest.Template{Workload: w, Patch: patch}, bound, log)
	patch.Resolve(tree.Node{})
	return patch.Apply(tree.Value{})
}

// Outcome is what a merge does to a template.
type Outcome struct {
	Changes [ir.Lists]bool
	Removed []Removal
}

func (o *Outcome) Changed() bool { return slices.Contains(o.Changes[:], true) }

// Removal is a generated item that goes, or an expression of a node term that stays.
type Removal struct {
	manifest.Item
	List ir.List
	Term *manifest.Item // that holds the expression
}

// Merge records in the template's patch the least that brings it in line with its rules.
func (m *Merger) Merge(t *manifest.Template, bound []Bound, log *ir.Log) (outcome Outcome) {
	if len(bound) > limit.WorkloadRules && bound[0].Rule != nil {
		log.TooManyRules(cmp.Or(bound[limit.WorkloadRules].Rule, bound[0].Rule), t.AppliedTo())
		return outcome
	}
	var hasRules [ir.Lists]bool
	for _, b := range bound {
		hasRules[b.List()] = true
	}
	for list := range ir.Lists {
		if !hasRules[list] && len(t.Items[list]) == 0 {
			continue
		}
		m := m
		if t.KeepsDefaults[list] {
			m = &Merger{Mark: m.Mark, keepsDefaults: true}
		}
		wanted := m.lowerCached(list, bound, t.Items[list])
		log.Merge(&wanted.log)
		if list == ir.RequiredNodeAffinity {
			m.mergeNodeTerms(t, wanted.items, log, &outcome)
		} else {
			m.mergeList(t, list, wanted, bound, log, &outcome)
		}
	}
	return outcome
}

// lowerCached lowers the rules of one list, once for all workloads if they are constant.
func (m *Merger) lowerCached(list ir.List, bound []Bound, existing []manifest.Item) *lowered {
	given, key, constant := make(constraints, 0, 8), make([]byte, 0, 32), true
	for _, b := range bound {
		// A rule that the list says already is left out before it can be joined with others.
		if b.List() != list || list != ir.RequiredNodeAffinity && list != ir.SpreadConstraints && has(existing, b.Constraint) {
			continue
		}
		given = append(given, b.Constraint)
		if constant = constant && b.Rule != nil && b.Constraint == &b.Rule.Constraint; constant {
			key = binary.AppendUvarint(key, uint64(b.Rule.Number))
		}
	}
	if len(given) == 0 {
		return noRules
	}
	if !constant {
		return m.lower(list, slices.Clone(given))
	}
	l, known := m.cache.Load(string(key))
	if !known {
		l = m.lower(list, slices.Clone(given))
		m.cache.Store(string(key), l)
	}
	return l.(*lowered)
}

func (m *Merger) lower(list ir.List, given constraints) *lowered {
	l := &lowered{given: given}
	l.items = Combine(list, given, &l.log)
	if list != ir.RequiredNodeAffinity {
		l.values = xslices.Map(l.items, func(c *ir.Constraint) tree.Value { return m.marked(valueOf(c)) })
	}
	return l
}

func (m *Merger) marked(v tree.Value) tree.Value {
	v.Comment = m.Mark.Comment(m.keepsDefaults)
	return v
}

func valueOf(c *ir.Constraint) tree.Value {
	switch c.Relation.Row().Operand {
	case relation.Taints:
		return tree.ValueOf(c.Toleration)
	case relation.Count, relation.OptionalCount:
		return tree.ValueOf(c.SpreadConstraint())
	case relation.Nodes:
		return tree.ValueOf(corev1.PreferredSchedulingTerm{
			Weight: c.Weight, Preference: corev1.NodeSelectorTerm{MatchExpressions: c.Selector[0].NodeExpressions()},
		})
	case relation.Pods:
		if c.Preferred {
			return tree.ValueOf(corev1.WeightedPodAffinityTerm{Weight: c.Weight, PodAffinityTerm: c.PodTerm()})
		}
	}
	return tree.ValueOf(c.PodTerm())
}

// has reports whether an item that stays has the same effect as c. Another owner's item may be removed later,
// so it counts only where a second one would add to a score or be refused.
func has(existing []manifest.Item, c *ir.Constraint) bool {
	id, repeatable := "", !c.Preferred && !c.Relation.IsSpread()
	return slices.ContainsFunc(existing, func(item manifest.Item) bool {
		if item.Constraint == nil || item.Constraint.TopologyKey != c.TopologyKey || repeatable && item.Mark != "" {
			return false
		}
		if id == "" {
			id = c.ID()
		}
		return item.Constraint.ID() == id
	})
}
