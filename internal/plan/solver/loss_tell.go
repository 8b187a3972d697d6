package solver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
)

// This file words what a loss costs.

func (c shortfall) message(noun string) string {
	g, lost, cause := c.groups[0], c.domains[0], c.text
	if c.missing == 0 {
		return fmt.Sprintf("%s does not come back after the loss of its %s: %s", g.Workload, noun, cause)
	}
	if !strings.Contains(lost, noun) {
		lost = noun + " " + lost
	}
	var left string
	switch {
	case len(c.groups) > 1:
		left = names(c.groups) + " unable to get all their replicas back"
	case c.missing == g.replicas:
		left = g.String() + " with no pod"
	default:
		left = fmt.Sprintf("%s with %d of its %d replicas", g.Workload, g.replicas-c.missing, g.replicas)
	}
	for _, count := range []string{" fit: ", " fits: "} { // the proof counts the evicted pods alone
		if _, rest, counts := strings.Cut(cause, count); counts {
			cause = rest
		}
	}
	text := fmt.Sprintf("the loss of %s leaves %s: %s", lost, left, cause)
	if len(c.domains) > 1 {
		text += ". The loss of " + spell.List(c.domains[1:], "or") + " costs replicas too"
	}
	return text
}

// lossHelp replaces the help of a proof, which is meant for the first start.
func (p *planner) lossHelp(s *state, c shortfall, key string, nodes []int) string {
	g, lost := c.groups[0], c.domains[0]
	blamed := func(k *counter) bool {
		return k.constraint != nil && slices.ContainsFunc(c.causes, func(r diag.Related) bool { return r.Span == k.constraint.At })
	}
	for _, k := range g.spreads {
		if !blamed(k) || !p.honorHelps(s, g, k.constraint, nodes) {
			continue
		}
		if k.constraint.FromRule {
			return `remove "with tainted" from the rule, so that lost nodes do not count`
		}
		return `add "nodeTaintsPolicy: Honor" to the spread, so that lost nodes do not count`
	}
	elsewhere := false
	for node, allowed := range g.allowed {
		elsewhere = elsewhere || allowed && !slices.Contains(nodes, node)
	}
	if !elsewhere {
		return fmt.Sprintf("it can run only in %s: add a %s that it can use, or let it use more of them", lost, ir.DomainNoun(key))
	}
	if slices.ContainsFunc(g.affinity, blamed) {
		return "see that its partner has pods outside " + lost + " with room beside them, or make the affinity preferred"
	}
	for _, k := range slices.Concat(g.antiAffinity, g.spreads) {
		if blamed(k) {
			return fmt.Sprintf("keep a %s to spare or relax the constraint, unless fewer replicas will do until %s is back", k.noun(), lost)
		}
	}
	return "keep room to spare on the other nodes, unless fewer replicas will do until " + lost + " is back"
}

// honorHelps reports whether a group would get its pods back if a spread left tainted nodes out.
func (p *planner) honorHelps(s *state, g *group, spread *ir.Constraint, nodes []int) bool {
	if spread.HonorTaints || spread.Relation == relation.Max || p.late() {
		return false
	}
	changed := s.replayedOn(p.withConstraints(g, []*ir.Constraint{spread}, func(c *ir.Constraint) { c.HonorTaints = true }))
	shortfalls, decided := p.lose(changed, nodes)
	return decided && !slices.ContainsFunc(shortfalls, func(c shortfall) bool { return slices.Contains(c.groups, changed.groups[g.id]) })
}
