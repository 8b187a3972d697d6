package planner

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/code"
	"github.com/sclc/sclc/internal/placement"
	"github.com/sclc/sclc/internal/spell"
)

// rollouts updates each Deployment in turn, from the placement that was found.
func (p *planner) rollouts(s *state, moves []move) (found diag.List) {
	for _, g := range s.groups {
		if g.next == nil || g.replicas == 0 {
			continue
		}
		surge, unavailable := g.Rollout.Bounds(g.replicas)
		switch p.roll(s, g, surge, unavailable) {
		case Impossible:
			found.Add(p.tellStuck(s, g, moves, surge, unavailable))
		case Unknown:
			found.Add(code.Budget.Warning(g.At, "the time ran out before the rollout of %s was settled", g.Workload).WithHelp("allow more time with --timeout"))
		case Fits:
		}
	}
	return found
}

// roller plays the Deployment controller. It counts on luck in which old pod goes and where a new one lands,
// so a rollout that it cannot finish is stuck for certain.
type roller struct {
	*searcher
	old                *group
	surge, unavailable int
}

// roll leaves the state as it found it.
func (p *planner) roll(s *state, g *group, surge, unavailable int) Verdict {
	r := roller{newSearcher(p, s, []*group{g.next}, unbounded), g, surge, unavailable}
	r.patient = 4 * g.replicas
	for node, pods := range s.pods {
		for _, pod := range pods {
			if pod == g {
				r.content[node] += mix(uint64(g.id + 1))
			}
		}
	}
	switch {
	case r.finishes(g.replicas, 0):
		return Fits
	case r.gaveUp:
		return Unknown
	}
	return Impossible
}

func (r *roller) finishes(old, updated int) bool {
	if updated == r.old.replicas {
		return true
	}
	if !r.visit() {
		return false
	}
	try := func(g *group, node int, by int32, old, updated int) bool {
		r.shift(g, node, by)
		defer r.shift(g, node, -by)
		return r.finishes(old, updated)
	}
	if old+updated < r.old.replicas+r.surge {
		for _, node := range r.choices(r.old.next) {
			if try(r.old.next, node, 1, old, updated+1) {
				return true
			}
		}
	}
	if old+updated > r.old.replicas-r.unavailable {
		for node := range r.pods {
			if slices.Contains(r.pods[node], r.old) && try(r.old, node, -1, old-1, updated) {
				return true
			}
		}
	}
	return false
}

func (p *planner) tellStuck(s *state, g *group, moves []move, surge, unavailable int) diag.Diagnostic {
	proof := shortage{groups: []*group{g}, help: p.fixes(s, g, moves, surge, unavailable)}
	for _, c := range slices.Concat(g.next.avoids, g.next.spreads, g.next.joins) {
		if line := c.line(); (c.has(g) || c.has(g.next)) && !slices.Contains(proof.guilty, line) {
			proof.guilty = append(proof.guilty, line)
		}
	}
	if len(proof.guilty) == 0 && g.RequestsAt.Source != nil {
		proof.guilty = []diag.Related{{Span: g.RequestsAt}}
	}
	why := fmt.Sprintf("with %s, maxUnavailable comes to %d and maxSurge to %d, and the next new pod has no node to go to while the old ones run",
		spell.Count(g.replicas, "replica"), unavailable, surge)

	// With the other pods elsewhere there might be room. It is an error unless that can be shown.
	wanted := s.wanted()
	wanted[g.id], wanted[g.next.id] = g.replicas-unavailable, 1
	s.undo(moves)
	roomy := unavailable == 0 && len(moves) > g.replicas && len(s.shortages(wanted)) == 0
	if roomy {
		other, stuck := p.persist(s, wanted)
		if roomy = len(stuck) == 0; roomy {
			other = slices.DeleteFunc(other, func(m move) bool { return m.group == g.next })
			s.replay(other)
			roomy = p.roll(s, g, surge, unavailable) == Fits
			s.undo(other)
		}
	}
	s.replay(moves)
	if roomy {
		return proof.diagnostic(code.StuckRollout, diag.Warning, fmt.Sprintf("an update of %s can hang, depending on where the pods land: %s", g.Workload, why))
	}
	return proof.diagnostic(code.StuckRollout, diag.Error, fmt.Sprintf("an update of %s cannot finish: %s", g.Workload, why))
}

// fixes tries the usual remedies, and names those that work.
func (p *planner) fixes(s *state, g *group, moves []move, surge, unavailable int) string {
	works := func(c Cluster) bool {
		if p.late() {
			return false
		}
		changed := newState(c)
		for _, m := range moves {
			changed.add(changed.groups[m.group.id], m.node, 1)
		}
		return p.roll(changed, changed.groups[g.id], surge, unavailable) == Fits
	}
	var fixes []string
	if works(p.changing(g.Workload, sameRevision)) {
		fixes = append(fixes, `add "same revision" to the rule (matchLabelKeys: [pod-template-hash])`)
	}
	if unavailable == 0 && p.roll(s, g, surge, 1) == Fits {
		fixes = append(fixes, "set maxUnavailable: 1")
	}
	if model := slices.Index(g.allowed, true); works(p.grown(model, corev1.LabelHostname)) {
		fixes = append(fixes, "add one more node")
	} else if works(p.grown(model, corev1.LabelHostname, corev1.LabelTopologyZone)) {
		fixes = append(fixes, "add a node in one more zone")
	}
	if len(fixes) == 0 {
		return "use strategy: Recreate, which stops every old pod first"
	}
	return spell.List(fixes, "or")
}

// sameRevision has a workload's terms about its own pods count only those of the same revision.
func sameRevision(w *placement.Workload) {
	w.Constraints = slices.Clone(w.Constraints)
	for i, c := range w.Constraints {
		if (c.Requires(placement.Apart) || c.Requires(placement.Spread)) && c.Select.Matches(w.Labels) {
			w.Constraints[i] = c.Selecting(c.Select)
			w.Constraints[i].Same = append(slices.Clip(c.Same), w.Kind.Revision)
		}
	}
}

// grown returns the cluster with a copy of a node, in a new domain of each of the keys.
func (c Cluster) grown(model int, keys ...string) Cluster {
	node := c.Nodes[model]
	node.Name = "(new)"
	for _, key := range keys {
		node.Labels = node.Labels.With(key, node.Name)
	}
	c.Nodes = append(slices.Clip(c.Nodes), node)
	return c
}
