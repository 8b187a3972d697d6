// Package lower lowers a workload's rules to k8s.io/api values and merges them with what the workload has.
// The result is an edit.Patch, which every back end writes down in its own way.
package lower

import (
	"encoding/binary"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// Bound is a rule with the constraint that it puts on one workload.
type Bound struct {
	Rule *ir.Rule
	*ir.Constraint
}

// Merger merges under one mark. It is safe for concurrent use.
type Merger struct {
	Mark manifest.Mark

	mutex sync.RWMutex
	cache map[string]*lowered // by the numbers of rules that are the same on every workload
}

// lowered is what some rules add to one list.
type lowered struct {
	items  constraints
	values []tree.Value
	found  diag.List
}

// Merge records in the template's patch how to bring it in line with its rules.
// It returns the number of generated items that no rule asks for any more.
func (m *Merger) Merge(t *manifest.Template, bound []Bound, found *diag.List) (removed int) {
	if len(bound) > limit.WorkloadRules {
		found.Add(ir.TooMany(bound[limit.WorkloadRules].Rule).WithRelated(t.At, "applied to %s", t.Workload))
		return 0
	}
	var spec *edit.Patch
	for list := range ir.Lists {
		existing := t.Items[list]
		wanted := m.lower(list, bound, existing)
		if wanted == nil && len(existing) == 0 {
			continue
		}
		if wanted == nil {
			wanted = &lowered{}
		}
		if spec == nil {
			spec = t.Patch()
		}
		found.Add(wanted.found...)
		if list == ir.RequiredNodeAffinity {
			removed += m.mergeNodeTerms(spec, existing, wanted.items, found)
		} else {
			removed += mergeList(spec, list, existing, wanted, found)
		}
	}
	return removed
}

// lower does the work for a set of rules once, where it does not depend on the workload. It returns nil for no rules.
func (m *Merger) lower(list ir.List, bound []Bound, existing []manifest.Item) *lowered {
	var given constraints
	key, fixed := make([]byte, 0, 32), true
	for _, b := range bound {
		// A rule that is there already is left out before it can be joined with others.
		if b.List() == list && (list == ir.RequiredNodeAffinity || list == ir.SpreadConstraints || !has(existing, b.Constraint)) {
			given, key, fixed = append(given, b.Constraint), binary.AppendUvarint(key, uint64(b.Rule.Number)), fixed && b.Constraint == &b.Rule.Constraint
		}
	}
	if len(given) == 0 {
		return nil
	}
	if !fixed {
		return m.lowerAnew(list, given)
	}
	m.mutex.RLock()
	l := m.cache[string(key)]
	m.mutex.RUnlock()
	if l == nil {
		l = m.lowerAnew(list, given)
		m.mutex.Lock()
		defer m.mutex.Unlock()
		if m.cache == nil {
			m.cache = map[string]*lowered{}
		}
		m.cache[string(key)] = l
	}
	return l
}

func (m *Merger) lowerAnew(list ir.List, given constraints) *lowered {
	l := &lowered{}
	l.items = Combine(list, given, &l.found)
	if list != ir.RequiredNodeAffinity {
		for _, c := range l.items {
			l.values = append(l.values, m.marked(valueOf(c)))
		}
	}
	return l
}

func (m *Merger) marked(v tree.Value) tree.Value {
	v.Comment = string(m.Mark)
	return v
}

func valueOf(c *ir.Constraint) tree.Value {
	switch {
	case c.Relation == ir.Tolerate:
		return tree.ValueOf(c.Toleration)
	case c.Relation == ir.Spread:
		return tree.ValueOf(c.SpreadConstraint())
	case c.Relation == ir.On:
		return tree.ValueOf(corev1.PreferredSchedulingTerm{
			Weight: c.Weight, Preference: corev1.NodeSelectorTerm{MatchExpressions: c.Selector[0].NodeExpressions()},
		})
	case c.Preferred:
		return tree.ValueOf(corev1.WeightedPodAffinityTerm{Weight: c.Weight, PodAffinityTerm: c.PodTerm()})
	}
	return tree.ValueOf(c.PodTerm())
}

// has reports whether an item that stays has the same effect as c. Another owner's may go again, so it counts
// only where a second one would add to a score or be refused.
func has(existing []manifest.Item, c *ir.Constraint) bool {
	id, repeatable := "", !c.Preferred && c.Relation != ir.Spread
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

func mergeList(spec *edit.Patch, list ir.List, existing []manifest.Item, wanted *lowered, found *diag.List) (removed int) {
	var add, stale []tree.Value
	for i, c := range wanted.items {
		if has(existing, c) {
			continue
		}
		add = append(add, wanted.values[i])
		for _, item := range existing {
			if list == ir.SpreadConstraints && item.Constraint != nil && sameSlot(c, item.Constraint) {
				found.Add(spreadClash(c, item.Constraint))
			}
		}
	}
	for _, item := range existing {
		if item.Stale {
			stale = append(stale, item.Node.Value())
		}
	}
	// Items that are right stay as they are, even if a formatter has laid them out anew.
	if slices.EqualFunc(stale, add, tree.Value.Equal) {
		return 0
	}
	patch := spec.Key(list.Path()...)
	for i, item := range existing {
		if item.Stale {
			patch.Index(i).Drop()
		}
	}
	patch.Append(add...)
	return countMissing(stale, add)
}

func countMissing(old, now []tree.Value) (missing int) {
	for _, v := range old {
		if !slices.ContainsFunc(now, v.Equal) {
			missing++
		}
	}
	return missing
}
