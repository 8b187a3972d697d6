package solver

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/meter"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/kube"
)

// rollouts updates each Deployment in turn, from the placement that was found.
func (p *planner) rollouts(s *state) (found diag.List) {
	for _, g := range s.groups {
		if g.next == nil || g.replicas == 0 {
			continue
		}
		surge, unavailable := g.RollingUpdate.Bounds(g.replicas)
		switch p.roll(s, g, surge, unavailable) {
		case Impossible:
			found.Add(p.explainStuck(s, g, surge, unavailable))
		case Unknown:
			found.Add(code.Budget.Warning(g.At, "the time ran out before the rollout of %s was settled", g.Workload).WithHelp("allow more time with --timeout"))
		case Fits:
		}
	}
	return found
}

// roll imitates the Deployment controller. It counts on luck in which old pod goes and where a new one lands,
// so a rollout that it cannot finish is stuck for certain. It leaves the state as it found it.
func (p *planner) roll(s *state, g *group, surge, unavailable int) Verdict {
	x := newSearcher(p, s, []*group{g.next}, meter.Unlimited)
	x.grace.Grant(4 * g.replicas)
	for node, pods := range s.pods {
		for _, pod := range pods {
			if pod == g {
				x.nodeHash[node] += mix(uint64(g.id + 1))
			}
		}
	}
	var finishes func() bool
	finishes = func() bool {
		if g.next.placed == g.replicas {
			return true
		}
		if !x.visit() {
			return false
		}
		pods := g.placed + g.next.placed
		if pods < g.replicas+surge && slices.ContainsFunc(x.candidates(g.next), func(node int) bool { return x.try(g.next, node, 1, finishes) }) {
			return true
		}
		for node := 0; node < len(s.nodes) && pods > g.replicas-unavailable; node++ {
			if slices.Contains(s.pods[node], g) && x.try(g, node, -1, finishes) {
				return true
			}
		}
		return false
	}
	return x.verdict(finishes())
}

func (p *planner) explainStuck(s *state, g *group, surge, unavailable int) diag.Diagnostic {
	proof := shortage{groups: []*group{g}, causes: s.blockers(g.next), help: p.fixes(s, g, surge, unavailable)}
	why := fmt.Sprintf("with %s, maxUnavailable comes to %d and maxSurge to %d, and the next new pod has no node to go to while the old ones run",
		spell.Count(g.replicas, "replica"), unavailable, surge)
	s.undo(p.start)
	defer s.replay(p.start)
	if p.alwaysStuck(s, g, surge, unavailable) {
		return proof.diagnostic(code.StuckRollout, diag.Error, fmt.Sprintf("an update of %s cannot finish: %s", g.Workload, why))
	}
	return proof.diagnostic(code.StuckRollout, diag.Warning, fmt.Sprintf("an update of %s can hang, depending on where the pods land: %s", g.Workload, why))
}

// blockers returns what keeps a group's next pod off some node, the constraints of its own workload first.
func (s *state) blockers(g *group) (causes []diag.Related) {
	blame := func(cause diag.Related, blocks func(node int) bool) {
		for node, allowed := range g.allowed {
			if allowed && blocks(node) {
				causes = addCause(causes, cause)
			}
		}
	}
	for _, c := range moveFirst(g.antiAffinity, func(c *counter) bool { return c.owner.Workload == g.Workload }) {
		blame(c.related(), func(node int) bool { return c.at(node) > 0 })
	}
	f := s.filter(g)
	for i, c := range g.spreads {
		blame(c.related(), func(node int) bool { return s.available(g, node) && int(c.at(node)) > f.limits[i] })
	}
	for r, amount := range g.requests {
		if amount > 0 && g.RequestsAt.Source != nil {
			blame(g.relatedRequests(), func(node int) bool { return amount > s.free[node][r] })
		}
	}
	for _, c := range g.affinity {
		blame(c.related(), func(node int) bool { return !f.alone && c.at(node) == 0 })
	}
	return causes
}

// alwaysStuck reports whether it can prove that the rollout is stuck wherever the first start puts the pods.
func (p *planner) alwaysStuck(s *state, g *group, surge, unavailable int) bool {
	// Leaving out the pods that cannot help makes it only easier, and much quicker.
	all, dependencies := s.wanted(), s.withDependencies([]*group{g, g.next})
	if unavailable == 0 { // a new pod must then run beside all the old ones
		oneMore := slices.Clone(all)
		oneMore[g.next.id] = 1
		if len(s.shortages(oneMore.only(dependencies))) > 0 || !p.timed.Spent() && len(s.shortages(oneMore)) > 0 {
			return true
		}
	}
	if p.timed.Spent() {
		return false
	}
	few := all.only(dependencies)
	stuck := func() bool { return p.roll(s, g, surge, unavailable) == Impossible }
	return p.forEveryPlacement(s, g.next, few, stuck) || few.sum() < all.sum() && p.forEveryPlacement(s, g.next, all, stuck)
}

// forEveryPlacement reports whether something holds of every placement of the wanted pods, none of which is placed yet.
// It is false if they are too many to try. Nodes are told apart for one more group, whose pods come later.
func (p *planner) forEveryPlacement(s *state, later *group, wanted counts, holds func() bool) bool {
	const affordable = 1 << 17 // steps times nodes
	groups := s.having(wanted)
	x := newSearcher(p, s, append(slices.Clip(groups), later), affordable/len(s.nodes))
	var fails func() bool
	fails = func() bool {
		if !x.visit() {
			return x.gaveUp
		}
		left := xslices.Filter(groups, func(g *group) bool { return g.placed != wanted[g.id] })
		if len(left) == 0 {
			return !holds()
		}
		return slices.ContainsFunc(left, func(g *group) bool {
			return slices.ContainsFunc(x.candidates(g), func(node int) bool { return x.try(g, node, 1, fails) })
		})
	}
	return !fails()
}

// fixes tries the usual fixes for a stuck rollout, and names those that work.
func (p *planner) fixes(s *state, g *group, surge, unavailable int) string {
	works := func(c Cluster) bool {
		if p.timed.Spent() {
			return false
		}
		changed := p.replayedOn(c)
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
	own := xslices.Filter(slices.Concat(g.next.antiAffinity, g.next.spreads), func(c *counter) bool {
		return c.constraint != nil && c.owner == g.next && c.has(g) && c.has(g.next) && len(c.members) == 2 &&
			!p.Version.Lacks(kube.MatchLabelKeys(c.constraint.Relation.IsSpread()))
	})
	terms := xslices.Map(own, func(c *counter) *ir.Constraint { return c.constraint })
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
	edits := xslices.Map(terms, func(c *ir.Constraint) string {
		if c.FromRule {
			return `"same revision" to the rule on line ` + c.Line()
		}
		return fmt.Sprintf(`"matchLabelKeys: [%s]" to the term on line %d`, g.Kind.RevisionLabel, c.At.Line())
	})
	return "add " + spell.List(slices.Compact(edits), "and")
}

// recreates reports whether the new pods fit once all the old ones have gone.
func (p *planner) recreates(s *state, g *group) bool {
	old := xslices.Filter(p.start, func(m binding) bool { return m.group == g })
	s.undo(old)
	defer s.replay(old)
	wanted := make(counts, len(s.groups))
	wanted[g.next.id] = g.replicas
	_, stuck := p.greedyWithRetries(s, wanted)
	return len(stuck) == 0
}

// replayedOn returns the first start on a changed cluster. A node that it adds gets its DaemonSets' pods.
func (p *planner) replayedOn(c Cluster) *state {
	changed := newState(c)
	for _, m := range p.start {
		changed.add(changed.groups[m.group.id], m.node, 1)
	}
	for node := len(p.Nodes); node < len(c.Nodes); node++ {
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
