package solver

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/kube"
)

// fixes tries the usual fixes for a stuck update from the pods of the state, and names those that work.
func (p *planner) fixes(s *state, u stuckUpdate) string {
	if p.isTerse {
		return ""
	}
	defer p.advise()()
	works := func(c Cluster) bool {
		if p.timed.Spent() {
			return false
		}
		changed := p.replayedOn(c, p.history, u.before)
		changed.constrainApplied(changed.workloads[u.index])
		return p.finishesSafely(changed, u.on(changed))
	}
	var fixes []string
	terms := p.sameRevision(s, u.update, works)
	if len(terms) > 0 {
		fixes = append(fixes, explainSameRevision(u.update, terms))
	}
	if fix := p.stopOneFirst(s, u.update); fix != "" {
		fixes = append(fixes, fix)
	}
	if fix := raiseQuota(u.update, func() bool { return p.finishesSafely(s, u.update) }); fix != "" {
		fixes = append(fixes, fix)
	}
	if old := removal(u.old...); u.strategy != byNode && len(old) > 0 {
		model := slices.MinFunc(old, func(a, b step) int { return a.node - b.node }).node
		if works(p.withNodeLike(model, corev1.LabelHostname)) {
			fixes = append(fixes, "add one more node like "+s.nodes[model].Name)
		} else if works(p.withNodeLike(model, corev1.LabelHostname, corev1.LabelTopologyZone)) {
			fixes = append(fixes, "add a node in one more zone")
		}
	}
	if p.timed.Spent() {
		return spell.List(append(fixes, "raise --timeout, which ran out before every fix was tried"), "or")
	}
	if (len(fixes) == 0 || u.fresh[0] != u.next || len(u.fresh[0].volumes) > 0) && p.recreates(s, u.update) {
		if u.Platform != nil {
			fixes = append(fixes, "set type: Recreate in "+u.Platform.Strategy+", which stops every old pod first")
		} else if u.strategy == byReplicaSet {
			fixes = append(fixes, "use strategy: {type: Recreate}, which stops every old pod first")
		} else {
			fixes = append(fixes, "delete all of its old pods once the change is applied")
		}
	}
	if len(fixes) == 0 {
		return "relax these constraints, or make them preferred"
	}
	if len(u.existing) == 0 && slices.ContainsFunc(terms, func(c *ir.Constraint) bool { return c.Relation == relation.PodAntiAffinity }) {
		return spell.List(fixes, "or") + "; pods that run already keep their old anti-affinity, so the first helps only once they are replaced"
	}
	return spell.List(fixes, "or")
}

// finishesSafely reports whether an update finishes, and no way is found in which it hangs or stalls.
func (p *planner) finishesSafely(s *state, u *update) bool {
	if r := p.roll(s, u); r.verdict != Fits || r.stalls {
		return false
	} else if v, _ := u.wrongNode(s); v != nil {
		return false
	} else if u.fresh[0] == u.next {
		return true
	}
	_, hangs := p.findHang(s, []*update{u})
	return !hangs
}

func (p *planner) stopOneFirst(s *state, u *update) string {
	eased := *u
	if eased.unavailable = 1; u.strategy == byNode {
		eased.surge = 0
	}
	fix := "set maxUnavailable: 1"
	if u.Platform != nil {
		fix = "set rollingUpdate: {maxUnavailable: 1} in " + u.Platform.Strategy
	}
	switch {
	case u.strategy == byOrdinal || u.unavailable > 0 || !p.finishesSafely(s, &eased):
		return ""
	case u.strategy == byNode:
		return "set maxSurge: 0 and maxUnavailable: 1"
	case u.Replicas == 1:
		return fix + " (its only pod then stops first)"
	}
	return fix
}

// raiseQuota tries room for one more pod in each quota that has none.
func raiseQuota(u *update, works func() bool) string {
	short := xslices.Filter(u.fresh[0].charges, func(c charge) bool { return c.amount > c.left })
	lefts := xslices.Map(short, func(c charge) int64 { return c.left })
	raises := xslices.Map(short, func(c charge) string {
		return fmt.Sprintf("%s in the ResourceQuota %s by %s", c.Resource, c.Name, c.format(float64(c.amount-c.left)))
	})
	for _, c := range short {
		c.left = c.amount
	}
	helps := len(short) > 0 && works()
	for i, c := range short {
		c.left = lefts[i]
	}
	if !helps {
		return ""
	}
	return "raise " + spell.List(raises, "and")
}

// sameRevision returns the terms that let the update finish if they count only pods of the same revision.
// A term that selects another workload too is left alone, as it would cease to hold against that one.
func (p *planner) sameRevision(s *state, u *update, works func(Cluster) bool) []*ir.Constraint {
	if u.Platform != nil && u.Platform.LacksLabelKeys {
		return nil
	}
	g := u.fresh[0]
	own := xslices.Filter(slices.Concat(g.antiAffinity, g.spreads), func(c *counter) bool {
		return c.constraint != nil && !c.repels && c.has(g) && slices.ContainsFunc(u.old, c.has) &&
			!slices.ContainsFunc(c.members, func(m *group) bool { return m.owner != u.workload }) &&
			!p.Version.Lacks(kube.MatchLabelKeys(c.constraint.Relation.IsSpread()))
	})
	if len(own) == 0 || p.isStuckWithout(s, u, own) {
		return nil
	}
	terms := xslices.Map(own, func(c *counter) *ir.Constraint { return c.constraint })
	enough := func(terms []*ir.Constraint) bool {
		return len(terms) > 0 && works(p.withEdited(u.workload, terms, func(c *ir.Constraint) { c.MatchLabelKeys = append(slices.Clip(c.MatchLabelKeys), u.Kind.RevisionLabel) }))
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

// isStuckWithout reports whether an update could not finish even without some of its terms. That is far quicker to try
// than a change to them.
func (p *planner) isStuckWithout(s *state, u *update, terms []*counter) bool {
	isKept := func(c *counter) bool {
		return !slices.ContainsFunc(terms, func(term *counter) bool { return term.constraint == c.constraint })
	}
	defer s.amend(u.fresh, func(g *group) {
		g.antiAffinity, g.spreads = xslices.Filter(g.antiAffinity, isKept), xslices.Filter(g.spreads, isKept)
	})()
	return p.roll(s, u).verdict == Impossible
}

func explainSameRevision(u *update, terms []*ir.Constraint) string {
	edits := xslices.Map(terms, func(c *ir.Constraint) string {
		if c.FromRule {
			return `"same revision" to the rule on line ` + c.Line()
		}
		return fmt.Sprintf(`"matchLabelKeys: [%s]" to the term on line %d`, u.Kind.RevisionLabel, c.At.Line())
	})
	return "add " + spell.List(slices.Compact(edits), "and")
}

// recreates reports whether the new pods fit once all the old ones have gone.
func (p *planner) recreates(s *state, u *update) bool {
	old := removal(u.old...)
	s.replay(old)
	defer s.undo(old)
	return p.solve(s, u.wanted()).verdict == Fits
}

// replayedOn returns a changed cluster after some steps. Each node that it adds gets its DaemonSets' pods.
func (p *planner) replayedOn(c Cluster, histories ...[]step) *state {
	changed := newState(c, p.clock)
	for _, history := range histories {
		for _, m := range history {
			changed.add(changed.groups[m.group.id], m.node, m.by())
		}
	}
	for node := len(p.Nodes); node < len(c.Nodes); node++ {
		for _, w := range changed.workloads {
			if groups := w.groups(); w.Kind.OnePerNode && len(groups) > 0 {
				if changed.constrain(groups[0].revision); changed.available(groups[0], node) {
					changed.add(groups[0], node, 1)
				}
			}
		}
	}
	return changed
}

// withEdited returns the cluster with some constraints of a workload's template edited.
func (c Cluster) withEdited(w *workload, terms []*ir.Constraint, edit func(*ir.Constraint)) Cluster {
	return c.withConstraints(w, func(all []*ir.Constraint) []*ir.Constraint {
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
	c.Nodes = append(slices.Clip(c.Nodes), c.Nodes[model].Fresh("(new)", keys...))
	return c
}
