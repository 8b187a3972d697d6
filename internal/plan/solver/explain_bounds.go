package solver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
)

// This file words the counting proofs.

func (t *topology) noun() string {
	if t.key == selector.NameField {
		return "node"
	}
	return ir.DomainNoun(t.key)
}

func (c *counter) related() diag.Related {
	switch {
	case c.port != nil:
		return diag.Related{Span: c.port.At, Message: fmt.Sprintf("%s takes host port %d", c.owner.Name, c.port.Port)}
	case c.constraint == nil:
		return diag.Related{Span: c.owner.At, Message: c.owner.Name + " runs once on each node"}
	}
	return relatedTo(c.owner, c.constraint)
}

func relatedTo(g *group, c *ir.Constraint) diag.Related {
	return diag.Related{Span: c.At, Message: "the " + c.Relation.Row().Noun + " of " + g.Name}
}

func isAre(names []string) string {
	if len(names) == 1 {
		return names[0] + " is "
	}
	return spell.List(names, "and") + " are "
}

// closed says which of some nodes are closed to a group, and why.
func (s *state) closed(g *group, among func(node int) bool) (parts []string, causes []diag.Related) {
	var reasons []string
	nodes := map[string][]string{}
	for node, n := range s.nodes {
		if reason, c := s.refusal(g, node); reason != "" && among(node) {
			if nodes[reason] == nil {
				reasons = append(reasons, reason)
			}
			if nodes[reason] = append(nodes[reason], n.Name); c != nil && !slices.ContainsFunc(causes, func(r diag.Related) bool { return r.Span == c.At }) {
				causes = append(causes, diag.Related{Span: c.At, Message: "this rules out " + n.Name})
			}
		}
	}
	for _, reason := range reasons {
		parts = append(parts, isAre(nodes[reason])+reason)
	}
	return parts, causes
}

func everyNode(int) bool { return true }

func (s *state) explainCapacity(g *group, capacity counts) shortage {
	parts, causes := s.closed(g, everyNode)
	open := slices.IndexFunc(capacity, func(room int) bool { return room > 0 })
	help := "select nodes that exist, tolerate their taints, or add nodes"
	if i := slices.IndexFunc(g.antiAffinity, func(c *counter) bool { return c.port != nil }); i >= 0 {
		if causes = append(causes, g.antiAffinity[i].related()); open >= 0 {
			parts = slices.Insert(parts, 0, fmt.Sprintf("each takes host port %d, and so a node of its own", g.antiAffinity[i].port.Port))
		}
		help = "add nodes, lower the replicas, or use a Service in place of the host port"
	} else if open >= 0 {
		tightest := 0
		for r, each := range g.requests {
			if each > 0 && (g.requests[tightest] == 0 || s.free[open][r]/each < s.free[open][tightest]/g.requests[tightest]) {
				tightest = r
			}
		}
		name := s.resources[tightest]
		parts = slices.Insert(parts, 0, fmt.Sprintf("the nodes then run out of %s (each pod takes %s, and %s has %s free)",
			name, amount(name, float64(g.requests[tightest])), s.nodes[open].Name, amount(name, float64(s.free[open][tightest]))))
		causes, help = slices.Insert(causes, 0, g.requestLine(name, g.requests[tightest])), "add nodes, or lower the requests or the replicas"
	} else if len(causes) == 0 && strings.Contains(strings.Join(parts, ""), "short of") && g.RequestsAt.Source != nil {
		causes, help = []diag.Related{{Span: g.RequestsAt, Message: "the requests of " + g.Name}}, "lower the requests, or add larger nodes"
	}
	return shortage{text: strings.Join(parts, "; "), causes: causes, help: help}
}

func (s *state) explainOnePerDomain(g *group, c *counter, domains int) shortage {
	parts, causes := s.closed(g, everyNode)
	text := fmt.Sprintf("each needs a %s of its own, and it can use %d", c.noun(), domains)
	return shortage{
		text: strings.Join(slices.Insert(parts, 0, text), "; "), causes: slices.Insert(causes, 0, c.related()),
		help: fmt.Sprintf("add a %s for each further replica, or make the anti-affinity preferred", c.noun()),
	}
}

func (s *state) explainSpread(c *counter, blocker int) shortage {
	proof := shortage{causes: []diag.Related{c.related()}, help: "add nodes, raise the limit, or lower the replicas"}
	if blocker < 0 {
		parts, _ := s.closed(c.owner, everyNode)
		text := fmt.Sprintf("a %s may hold at most %d", c.noun(), c.constraint.MaxSkew)
		if c.constraint.Relation != relation.Max {
			text += fmt.Sprintf(" while there are fewer than minDomains, %d, of them", c.constraint.MinDomains)
		}
		proof.text = strings.Join(slices.Insert(parts, 0, text), "; ")
		return proof
	}
	state := "has no more room"
	parts, causes := s.closed(c.owner, func(node int) bool { return c.eligible[node] && int(c.domain[node]) == blocker })
	if len(parts) > 0 && c.perNode {
		state = parts[0][strings.Index(parts[0], " is ")+1:]
	} else if len(parts) > 0 {
		state = "has too little room, as " + strings.Join(parts, " and ")
	}
	proof.text = fmt.Sprintf("%s is counted by the spread on line %d but %s, and no %s may hold more than %d above it",
		c.values[blocker], c.constraint.At.Line(), state, c.noun(), c.constraint.MaxSkew)
	proof.causes, proof.help = append(proof.causes, causes...), "make room in "+c.values[blocker]+", raise maxSkew, or make the spread preferred"
	if strings.Contains(state, "tainted") || strings.Contains(state, "lost") {
		proof.help = `set nodeTaintsPolicy: Honor (in a rule, leave out "with tainted"), so that tainted nodes do not count`
	}
	return proof
}

func explainAffinity(c *counter, partners int) shortage {
	proof := shortage{causes: []diag.Related{c.related()}}
	switch {
	case partners == 0:
		proof.text, proof.help = "no pod among the inputs matches all of its required affinity terms", "add the partner's manifest or its running pods to the inputs"
	case c.owner.selfAffine && partners == 1:
		proof.text, proof.help = fmt.Sprintf("they must all share one %s, and none has room for more", c.noun()), "ask for a wider domain, or lower the replicas"
	default:
		proof.text = fmt.Sprintf("each must share a %s with one of %s, and those have room for no more", c.noun(), spell.Count(partners, "partner pod"))
		proof.help = "raise the partner's replicas, or ask for a wider domain"
	}
	for _, own := range c.owner.antiAffinity {
		if partners > 0 && own.has(c.owner) {
			proof.causes = append(proof.causes, own.related())
		}
	}
	return proof
}

func (m *matching) explain(clique []*group, needs counts, t *topology) shortage {
	var proof shortage
	var sum []string
	total, reach := 0, 0
	for i, g := range clique {
		if m.visited[i] {
			proof.groups, sum, total = append(proof.groups, g), append(sum, fmt.Sprint(needs[i])), total+needs[i]
		}
	}
	for d := range t.values {
		for i := range clique {
			if m.visited[i] && m.capacity[i][d] > 0 {
				reach++
				break
			}
		}
	}
	seen := map[diag.Span]bool{}
	for _, g := range proof.groups {
		for _, other := range proof.groups {
			if c := g.antiAffinityTo(other, t); c != nil && !seen[c.related().Span] {
				seen[c.related().Span], proof.causes = true, append(proof.causes, c.related())
			}
		}
	}
	if len(sum) > 8 {
		sum = append(sum[:7], "…")
	}
	proof.text = fmt.Sprintf("%s may not share a %s, so they need %s = %d, and can use %d", names(proof.groups), t.noun(), strings.Join(sum, " + "), total, reach)
	proof.help = fmt.Sprintf("add %s, lower the replicas, or let some of them share", spell.Count(total-reach, t.noun()))
	return proof
}
