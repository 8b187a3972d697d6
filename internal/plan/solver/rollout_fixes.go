package solver

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
)

// fixes tries the usual fixes for a stuck rollout, and names those that work.
func (p *planner) fixes(s *state, g *group, surge, unavailable int) string {
	works := func(c Cluster) bool {
		if p.timed.Spent() {
			return false
		}
		changed := s.replayedOn(c)
		return p.roll(changed, changed.groups[g.id], surge, unavailable) == Fits
	}
	var fixes []string
	terms := p.sameRevision(g, works)
	if len(terms) > 0 {
		fixes = append(fixes, explainSameRevision(g, terms))
	}
	if unavailable == 0 && p.roll(s, g, surge, 1) == Fits {
		fixes = append(fixes, "set maxUnavailable: 1")
		if g.replicas == 1 {
			fixes[len(fixes)-1] += " (its only pod then stops first)"
		}
	}
	model := slices.IndexFunc(s.pods, func(pods []*group) bool { return slices.Contains(pods, g) })
	if works(p.withNodeLike(model, corev1.LabelHostname)) {
		fixes = append(fixes, "add one more node like "+s.nodes[model].Name)
	} else if works(p.withNodeLike(model, corev1.LabelHostname, corev1.LabelTopologyZone)) {
		fixes = append(fixes, "add a node in one more zone")
	}
	if p.timed.Spent() {
		return spell.List(append(fixes, "raise --timeout, which ran out before every fix was tried"), "or")
	}
	if len(fixes) == 0 && p.recreates(s, g) {
		return "use strategy: {type: Recreate}, which stops every old pod first"
	} else if len(fixes) == 0 {
		return "relax these constraints, or make them preferred"
	}
	if slices.ContainsFunc(terms, func(c *ir.Constraint) bool { return c.Relation == relation.PodAntiAffinity }) {
		return spell.List(fixes, "or") + "; pods that run already keep their old anti-affinity, so the first helps only once they are replaced"
	}
	return spell.List(fixes, "or")
}

// sameRevision returns the terms that let the rollout finish if they count only pods of the same revision.
// A term that selects another workload too is left alone, as it would cease to hold against that one.
func (p *planner) sameRevision(g *group, works func(Cluster) bool) []*ir.Constraint {
	var terms []*ir.Constraint
	for _, c := range slices.Concat(g.next.antiAffinity, g.next.spreads) {
		if c.constraint != nil && c.owner == g.next && c.has(g) && c.has(g.next) && len(c.members) == 2 {
			terms = append(terms, c.constraint)
		}
	}
	enough := func(terms []*ir.Constraint) bool {
		return len(terms) > 0 && works(p.withEdited(g, terms, func(c *ir.Constraint) { c.MatchLabelKeys = append(slices.Clip(c.MatchLabelKeys), g.Kind.RevisionLabel) }))
	}
	if !enough(terms) {
		return nil
	}
	for i := len(terms) - 1; i >= 0; i-- {
		if fewer := slices.Delete(slices.Clone(terms), i, i+1); enough(fewer) {
			terms = fewer
		}
	}
	return terms
}

func explainSameRevision(g *group, terms []*ir.Constraint) string {
	edits := make([]string, len(terms))
	for i, c := range terms {
		edits[i] = fmt.Sprintf(`"matchLabelKeys: [%s]" to the term on line %d`, g.Kind.RevisionLabel, c.At.Line())
		if c.FromRule {
			edits[i] = fmt.Sprintf(`"same revision" to the rule on line %d`, c.At.Line())
		}
	}
	return "add " + spell.List(slices.Compact(edits), "and")
}

// recreates reports whether the new pods fit once all the old ones have gone.
func (p *planner) recreates(s *state, g *group) bool {
	old := slices.DeleteFunc(s.newBindings(), func(m binding) bool { return m.group != g })
	s.undo(old)
	defer s.replay(old)
	wanted := make(counts, len(s.groups))
	wanted[g.next.id] = g.replicas
	_, stuck := p.greedyWithRetries(s, wanted)
	return len(stuck) == 0
}

// newBindings returns the pods on the nodes, but for those that were running already.
func (s *state) newBindings() (bindings []binding) {
	for node, pods := range s.pods {
		for _, g := range pods {
			if g.NodeName == "" {
				bindings = append(bindings, binding{g, node})
			}
		}
	}
	return bindings
}

// replayedOn returns the same placement on a changed cluster. A node that it adds gets its DaemonSets' pods.
func (s *state) replayedOn(c Cluster) *state {
	changed := newState(c)
	for _, m := range s.newBindings() {
		changed.add(changed.groups[m.group.id], m.node, 1)
	}
	for node := len(s.nodes); node < len(c.Nodes); node++ {
		for _, g := range changed.groups {
			if g.Kind.OnePerNode && g.NodeName == "" && changed.available(g, node) {
				changed.add(g, node, 1)
			}
		}
	}
	return changed
}

// withEdited returns the cluster with some of a group's constraints edited.
func (c Cluster) withEdited(g *group, terms []*ir.Constraint, edit func(*ir.Constraint)) Cluster {
	return c.withConstraints(g.revision, func(all []*ir.Constraint) []*ir.Constraint {
		for i, term := range all {
			if slices.Contains(terms, term) {
				all[i] = new(*term)
				edit(all[i])
			}
		}
		return all
	})
}

// withNodeLike returns the cluster with a copy of a node, in a new domain of each of the keys.
func (c Cluster) withNodeLike(model int, keys ...string) Cluster {
	node := c.Nodes[model]
	node.Name = "(new)"
	for _, key := range keys {
		node.Labels = node.Labels.With(key, node.Name)
	}
	c.Nodes = append(slices.Clip(c.Nodes), node)
	return c
}
