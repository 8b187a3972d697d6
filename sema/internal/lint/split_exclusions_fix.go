package lint

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// joinExclusions is the fix that puts the expressions of the terms that belong together into the first of them.
func (f *fixer) joinExclusions(d diag.Diagnostic) diag.Fix {
	holder := holderOf(f.nodeAt(d.Span), "nodeSelectorTerms", "[]")
	list := holder.Get("nodeSelectorTerms")
	items := list.List()
	const pathToTerm = "nodeSelectorTerms/" // in a JSON Patch, whose index the join would shift
	if len(items) == 0 || len(items) > limit.ExclusionTerms || holdsMark(list) || f.patches.Mentions(d.Span, pathToTerm) {
		return diag.Fix{}
	}
	terms := make([]selector.Term, len(items))
	for i, item := range items {
		var term corev1.NodeSelectorTerm
		decoded := tree.Decode(new(tree.Decoder), item, "a node term", &term)
		nodes, accepted := selector.FromNodeTerm(term)
		if !decoded || !accepted || len(nodes) != 1 {
			return diag.Fix{}
		}
		terms[i] = nodes[0]
	}
	belong := cancelOut
	if d.Severity == diag.Note {
		belong = func(a, b selector.Term) bool { return hasOnlyExclusions(a) && hasOnlyExclusions(b) }
	}
	c := edit.NewChange(list)
	var joined selector.Set
	for _, group := range groupTerms(terms, belong) {
		all := terms[group[0]]
		for _, i := range group[1:] {
			var possible bool
			if all, possible = all.And(terms[i]); !possible {
				return diag.Fix{}
			}
		}
		joinTerms(c, items, group)
		joined = append(joined, all)
	}
	t := f.newTrial()
	if len(joined) == len(terms) || len(groupTerms(joined, belong)) < len(joined) ||
		!t.tryOnCarriers(holder.Key("nodeSelectorTerms").Span(), func(c *ir.Constraint) { c.Selector = joined }) || !t.bringsNoConflict() {
		return diag.Fix{}
	}
	return offer("join the exclusions in one term", c.Edits()...)
}

// groupTerms returns the numbers of the terms that belong together, directly or by way of others.
func groupTerms(terms []selector.Term, belong func(a, b selector.Term) bool) (groups [][]int) {
	taken := make([]bool, len(terms))
	for first := range terms {
		if taken[first] {
			continue
		}
		group := []int{first}
		for next := 0; next < len(group); next++ {
			for i := first + 1; i < len(terms); i++ {
				if !taken[i] && belong(terms[i], terms[group[next]]) {
					taken[i], group = true, append(group, i)
				}
			}
		}
		slices.Sort(group)
		groups = append(groups, group)
	}
	return groups
}

// joinTerms moves to the first term of a group each expression of the others that it lacks.
func joinTerms(c *edit.Change, items []tree.Node, group []int) {
	for _, key := range []string{"matchExpressions", "matchFields"} {
		var has []tree.Value
		for _, i := range group {
			for _, e := range items[i].Get(key).Items() {
				if v := e.Value(); !slices.ContainsFunc(has, v.Equal) {
					if has = append(has, v); i != group[0] {
						c.Index(group[0]).Key(key).Append(c.StandIn(e, v))
					}
				}
			}
		}
	}
	for _, i := range group[1:] {
		c.Index(i).Drop()
	}
}
