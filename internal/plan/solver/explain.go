package solver

import (
	"fmt"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
)

// explain reports why the pods do not fit.
func (p *planner) explain(s *state, o outcome) (found diag.List) {
	if o.proofs == nil {
		o.proofs = []shortage{p.narrow(s, o.stuck)}
	}
	for _, proof := range o.proofs {
		found.Add(proof.diagnostic(code.NoFit, diag.Error, proof.text))
	}
	return found
}

func (proof shortage) diagnostic(c code.Code, severity diag.Severity, message string) diag.Diagnostic {
	d := c.At(severity, proof.groups[0].At, "%s", message)
	if d.Help = proof.help; len(proof.causes) > 0 {
		d.Span, d.Related = proof.causes[0].Span, proof.causes[1:]
	}
	return d
}

// narrow explains what only the search could prove: it drops each workload, and then each constraint,
// that the proof can do without.
func (p *planner) narrow(s *state, groups []*group) shortage {
	const glance = 200_000
	wanted := s.wanted()
	groups = s.having(wanted.only(groups))
	for _, g := range slices.Clone(groups) {
		if p.late() {
			break
		}
		rest := s.having(wanted.only(s.withDependencies(slices.DeleteFunc(slices.Clone(groups), func(other *group) bool { return other == g }))))
		if len(rest) > 0 && len(rest) < len(groups) {
			if verdict, _ := p.search(s, wanted.only(rest), glance); verdict == Impossible {
				groups = rest
			}
		}
	}
	proof := shortage{groups: groups, help: "relax one of these constraints, lower the replicas, or add nodes"}
	cluster := p.Cluster
	for _, g := range groups {
		for _, c := range g.Constraints {
			if c.Preferred || c.Relation == relation.Toleration {
				continue
			}
			verdict, without := Unknown, cluster.withWorkload(g.Workload, func(w *ir.Workload) {
				w.Constraints = slices.DeleteFunc(slices.Clone(w.Constraints), func(other *ir.Constraint) bool { return other == c })
			})
			if !p.late() {
				verdict, _ = p.search(newState(without), wanted.only(groups), glance)
			}
			if verdict == Impossible {
				cluster = without
			} else {
				proof.causes = append(proof.causes, relatedTo(g, c))
			}
		}
	}
	for _, g := range groups {
		if g.RequestsAt.Source != nil && slices.ContainsFunc(s.nodes, func(n Node) bool { return n.Allocatable != nil }) {
			proof.causes = append(proof.causes, diag.Related{Span: g.RequestsAt, Message: "the requests of " + g.Name})
		}
	}
	proof.text = fmt.Sprintf("the %s of %s cannot all be placed on %s: every order of creation and every choice of nodes leaves one pending",
		spell.Count(wanted.only(groups).sum(), "pod"), names(groups), spell.Count(len(s.nodes), "node"))
	return proof
}

// withWorkload returns a copy of the cluster in which one workload is changed. Its groups keep their numbers.
func (c Cluster) withWorkload(target *ir.Workload, change func(*ir.Workload)) Cluster {
	c.Pods = slices.Clone(c.Pods)
	for i, p := range c.Pods {
		if p.At == target.At && p.String() == target.String() {
			w := *p.Workload
			change(&w)
			c.Pods[i].Workload = &w
		}
	}
	return c
}

// deadEnd plays the real scheduler, which takes the best node for each pod in turn and never moves one.
// It reports an order of creation in which a pod is left pending.
func (p *planner) deadEnd(s *state) diag.List {
	wanted := s.wanted()
	given := s.having(wanted)
	reversed := slices.Clone(given)
	slices.Reverse(reversed)
	const affordable = 1 << 21 // pods times nodes
	turns := min(max(affordable/max(wanted.sum()*len(s.nodes), 1), 1), len(s.nodes), 8)
	for turn := 0; turn < turns && !p.late(); turn++ {
		for _, order := range [][]*group{given, reversed} {
			order = slices.Clone(order)
			slices.SortStableFunc(order, func(a, b *group) int { return a.lateness() - b.lateness() })
			bindings, left := s.greedy(order, wanted, scoring{rotation: turn})
			s.undo(bindings)
			if stuck := s.having(left); len(stuck) > 0 {
				return diag.List{s.explainDeadEnd(bindings, stuck[0])}
			}
		}
	}
	return nil
}

// lateness puts DaemonSets first, as they are on a node from its start.
func (g *group) lateness() int {
	if g.Kind.OnePerNode {
		return 0
	}
	return 1
}

func (s *state) explainDeadEnd(bindings []binding, stuck *group) diag.Diagnostic {
	steps := make([]string, len(bindings))
	for i, m := range bindings {
		steps[i] = m.group.Name + " on " + s.nodes[m.node].Name
	}
	d := code.DeadEnd.Warning(stuck.At, "the pods fit, but the scheduler never moves one: once it has put %s, a pod of %s has nowhere to go",
		spell.List(steps, "and"), stuck.Workload).
		WithHelp("create %s first or give it a higher priority, steer the others away from what it needs, or add a node", stuck.Name)
	for _, c := range slices.Concat(stuck.affinity, stuck.spreads, stuck.antiAffinity) {
		if line := c.related(); !slices.Contains(d.Related, line) {
			d.Related = append(d.Related, line)
		}
	}
	return d
}
