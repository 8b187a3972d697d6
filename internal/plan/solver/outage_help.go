package solver

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/kube"
)

// This file words an outage, and tries the rules that might prevent it.

// finding takes what the loss does, as in "can leave", and why.
func (c *cohort) finding(severity diag.Severity, t *topology, e exposure, verb, why string) diag.Diagnostic {
	w := c.groups[0].owner
	who := w.String()
	if len(ownersOf(c.groups)) > 1 {
		who = names(c.groups)
	}
	start := fmt.Sprint("the loss of ", label(t.noun(), t.values[e.domain]), " ", verb, " ", who)
	if c.budget == nil {
		return code.Outage.At(severity, w.At, "%s with none of its %d pods running: %s", start, c.pods, why)
	}
	return code.Outage.At(severity, w.At, "%s with %d of %d pods running, and the budget %s asks for %d: %s", start, c.pods-e.pods, c.pods, c.budget.Name, c.needed, why).
		WithRelated(c.budget.LimitAt, "the budget")
}

func (c *cohort) explainScaleDown(t *topology, e exposure) diag.Diagnostic {
	return c.finding(diag.Warning, t, e, "can leave", fmt.Sprintf("the lower count may keep %d of them there, as no constraint has a say in which pods go", e.pods)).
		WithHelp("plan again once the count is lower, and replace the pods if they then share a %s", t.noun())
}

func (p *planner) explainOutage(s *state, t *topology, c *cohort, e exposure, wanted demand) diag.Diagnostic {
	held := 0
	for _, g := range c.groups {
		isElsewhere := func(node int32) bool { return int(t.domain[node]) != e.domain }
		if wanted[g.id] > 0 && g.usable != g.allowed && !slices.ContainsFunc(g.usable.list, isElsewhere) && slices.ContainsFunc(g.allowed.list, isElsewhere) {
			held += wanted[g.id]
		}
	}
	severity, verb, why := diag.Warning, "leaves", fmt.Sprintf("it runs %d of them", e.running)
	switch {
	case e.running > c.spare():
	case e.running+held > c.spare():
		why = fmt.Sprintf("it holds the volumes of %d of them", e.running+held)
	case c.prefersApart(t, wanted):
		severity, verb, why = diag.Note, "can leave", fmt.Sprintf("only a preferred constraint keeps %d of them from sharing a %s", e.pods, t.noun())
	default:
		verb, why = "can leave", fmt.Sprintf("nothing keeps %d of them from sharing a %s", e.pods, t.noun())
	}
	if c.pods == 1 && e.running+held == 0 {
		severity, verb, why = diag.Warning, "leaves", "it has only one"
	}
	return c.finding(severity, t, e, verb, why).WithHelp("%s", p.outageHelp(s, t, c, e, held, wanted))
}

// prefersApart reports whether each new pod of the cohort would rather not share a domain with its like.
func (c *cohort) prefersApart(t *topology, wanted demand) bool {
	return !slices.ContainsFunc(c.groups, func(g *group) bool {
		return wanted[g.id] > 0 && !slices.ContainsFunc(g.preferred, func(soft *counter) bool {
			return soft.weight < 0 && soft.has(g) && (t.perNode || soft.topology == t)
		})
	})
}

// outageHelp tries a spread and then a cap, with all of the cohort's pods placed anew and on new volumes.
func (p *planner) outageHelp(s *state, t *topology, c *cohort, e exposure, held int, wanted demand) string {
	if p.isTerse {
		return ""
	}
	defer p.advise()()
	key := t.key
	if t == s.perNode() {
		key = corev1.LabelHostname
	}
	for _, g := range c.groups {
		s.constrain(g.revision)
	}
	rules := []*ir.Constraint{
		{Relation: relation.Spread, TopologyKey: key, SpreadPolicy: ir.SpreadPolicy{MaxSkew: 1, HonorTaints: true}},
		{Relation: relation.Max, TopologyKey: key, SpreadPolicy: ir.SpreadPolicy{MaxSkew: int32(min(c.spare(), 1<<30))}},
	}
	for _, rule := range rules {
		if p.timed.Spent() {
			return "raise --timeout, which ran out before a fix was tried"
		}
		rule.Origin = &ir.Origin{At: c.groups[0].At}
		if c.spare() == 0 || rule.Relation == relation.Max && p.Version.Lacks(kube.MinDomains) || !p.prevents(s, t, c, rule, wanted) {
			continue
		}
		if platform := c.groups[0].Platform; platform.Refuses(rule.Relation) {
			return fmt.Sprintf(`%[1]s has no spread; a required "^ self per %[2]s" on the party keeps its pods apart, if each has a %[2]s of its own`, platform.Name, t.noun())
		}
		help := fmt.Sprintf("add the rule %q", p.spellRule(c, rule, t))
		if slices.ContainsFunc(c.groups, func(g *group) bool { return g.usable != g.allowed }) && e.running+held > 0 {
			help += fmt.Sprintf(", and give %d of those replicas a new volume in another %s", max(e.running+held-c.spare(), 1), t.noun())
		} else if e.running > 0 {
			help += "; it holds once the pods have been replaced"
		}
		return help
	}
	if c.spare() == 0 {
		return "add replicas, or ask for fewer in the budget"
	} else if c.budget != nil {
		return fmt.Sprintf("let the pods use more %ss, add replicas, or ask for fewer in the budget", t.noun())
	}
	return fmt.Sprintf("let the pods use another %s", t.noun())
}

// prevents reports whether the cohort's pods fit under one more constraint, and cannot then have an outage.
func (p *planner) prevents(s *state, t *topology, c *cohort, rule *ir.Constraint, wanted demand) bool {
	// Kubernetes takes one hard spread for each key.
	if slices.ContainsFunc(c.groups, func(g *group) bool {
		return slices.ContainsFunc(g.spreads, func(own *counter) bool { return own.key == rule.TopologyKey })
	}) {
		return false
	}
	wanted = wanted.only(s.withDependencies(c.groups))
	for _, g := range c.groups {
		wanted[g.id] += g.placed
	}
	gone := removal(c.groups...)
	s.replay(gone)
	defer s.undo(gone)
	domains := s.topology(rule.TopologyKey)
	trial := s.newCounter(c.groups[0], rule, domains, c.groups)
	defer trial.untrack()
	isPartial := slices.Contains(domains.domain, -1)
	defer s.amend(c.groups, func(g *group) {
		if len(g.Volumes.Own) > 0 || g.Kind.Numbered { // a claim that the replicas share cannot be made anew for one
			g.volumes, g.usable = nil, g.allowed
		}
		if within := g.usable; isPartial {
			g.usable = newNodeSet(len(s.nodes), func(node int) bool { return within.has[node] && domains.domain[node] >= 0 })
		}
		g.spreads = append(slices.Clip(g.spreads), trial)
	})()
	_, left := s.tryGreedy(s.hardestFirst(wanted), wanted, scoring{lookAhead: true})
	return left.sum() == 0 && p.worstExposure(s, t, c, wanted).pods <= c.spare()
}

func (p *planner) spellRule(c *cohort, rule *ir.Constraint, t *topology) string {
	w := c.groups[0].owner
	pods, of := fmt.Sprintf("kind(%s) and name(%s)", w.Kind.Name, w.Name), ""
	if len(ownersOf(c.groups)) > 1 {
		pods = p.Spelling.Set(c.budget.Selector)
		of = " of " + pods
	} else if len(w.Self) > 0 && !w.SelfByRevision {
		pods = p.Spelling.Term(w.Self)
	}
	verb := "spread"
	if rule.Relation == relation.Max {
		verb = fmt.Sprint("max ", rule.MaxSkew)
	}
	return fmt.Sprintf("required: %s %s%s per %s", pods, verb, of, t.noun())
}
