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
		o.proofs = []shortage{p.explainSearch(s, s.wanted().only(o.stuck))}
	}
	for _, proof := range o.proofs {
		found.Add(proof.diagnostic(code.NoFit, diag.Error, proof.count+proof.text))
	}
	return found
}

func (proof shortage) diagnostic(c code.Code, severity diag.Severity, message string) diag.Diagnostic {
	d := c.At(severity, proof.groups[0].At, "%s", message)
	d.Help = proof.help
	if len(proof.causes) > 0 {
		d.Span, d.Related = proof.causes[0].Span, proof.causes[1:]
	}
	return d
}

// unsatisfiableCore drops each workload without which the rest still cannot be placed.
func (p *planner) unsatisfiableCore(s *state, wanted counts, steps int) []*group {
	for _, r := range revisionsOf(s.having(wanted)) {
		if p.timed.Spent() {
			break
		}
		rest := wanted.only(s.withDependencies(slices.DeleteFunc(s.having(wanted), func(g *group) bool { return g.revision == r })))
		if rest.sum() < wanted.sum() && p.refutes(s, rest, steps) {
			wanted = rest
		}
	}
	return s.having(wanted)
}

// explainSearch explains what only the search could prove, by the workloads and constraints that the proof needs.
func (p *planner) explainSearch(s *state, wanted counts) shortage {
	const steps = 4 * quickSteps
	proof := shortage{groups: p.unsatisfiableCore(s, wanted, steps), help: "relax one of these constraints, lower the replicas, or add nodes"}
	wanted = wanted.only(proof.groups)
	cluster := p.Cluster
	var requests []diag.Related
	for _, r := range revisionsOf(proof.groups) {
		for _, c := range r.Constraints {
			if c.Preferred || c.Relation == relation.Toleration {
				continue
			}
			without := cluster.withConstraints(r, func(all []*ir.Constraint) []*ir.Constraint {
				return slices.DeleteFunc(all, func(other *ir.Constraint) bool { return other == c })
			})
			if !p.timed.Spent() && p.refutes(newState(without), wanted, steps) {
				cluster = without
			} else {
				proof.causes = append(proof.causes, r.relatedConstraint(c))
			}
		}
		if r.RequestsAt.Source != nil && slices.ContainsFunc(s.nodes, func(n Node) bool { return n.Allocatable != nil }) {
			requests = append(requests, r.relatedRequests())
		}
	}
	proof.causes = append(proof.causes, requests...)
	proof.text = fmt.Sprintf("the %s of %s cannot all be placed on %s: every order of creation and every choice of nodes leaves one pending",
		spell.Count(wanted.sum(), "pod"), names(proof.groups), spell.Count(len(s.nodes), "node"))
	return proof
}

// withConstraints returns a copy of the cluster in which one workload has other constraints. The groups keep their ids.
func (c Cluster) withConstraints(r *revision, change func([]*ir.Constraint) []*ir.Constraint) Cluster {
	c.Pods = slices.Clone(c.Pods)
	for i, p := range c.Pods {
		if p.At == r.At && p.String() == r.String() {
			c.Pods[i].Workload = new(*p.Workload)
			c.Pods[i].Constraints = change(slices.Clone(p.Constraints))
		}
	}
	return c
}

// deadEnd imitates the real scheduler, which takes the best node for each pod in turn and never moves one.
// It reports an order of creation in which a pod is left pending.
func (p *planner) deadEnd(s *state) diag.List {
	wanted := s.wanted()
	given, reversed := s.having(wanted), s.having(wanted)
	slices.SortStableFunc(reversed, func(a, b *group) int { return b.groups[0].id - a.groups[0].id })
	const affordable = 1 << 21 // pods times nodes
	rotations := min(max(affordable/max(wanted.sum()*len(s.nodes), 1), 1), len(s.nodes), 8)
	for rotation := 0; rotation < rotations && !p.timed.Spent(); rotation++ {
		for _, order := range [][]*group{given, reversed} {
			order = moveFirst(order, func(g *group) bool { return g.Kind.OnePerNode }) // a node has them from its start
			bindings, left := s.greedy(order, wanted, scoring{rotation: rotation})
			s.undo(bindings)
			if stuck := s.having(left); len(stuck) > 0 {
				return diag.List{s.explainDeadEnd(bindings, stuck[0])}
			}
		}
	}
	return nil
}

func (s *state) explainDeadEnd(bindings []binding, stuck *group) diag.Diagnostic {
	steps := make([]string, len(bindings))
	for i, b := range bindings {
		steps[i] = b.group.Name + " on " + s.nodes[b.node].Name
	}
	d := code.DeadEnd.Warning(stuck.At, "the pods fit, but the scheduler never moves one: once it has put %s, a pod of %s has nowhere to go",
		spell.List(steps, "and"), stuck.Workload).
		WithHelp("create %s first or give it a higher priority, steer the others away from what it needs, or add a node", stuck.Name)
	for _, c := range stuck.required() {
		if related := c.related(); !slices.Contains(d.Related, related) {
			d.Related = append(d.Related, related)
		}
	}
	return d
}
