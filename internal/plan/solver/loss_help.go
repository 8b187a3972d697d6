package solver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/kube"
)

// This file words the findings about pods that do not come back.

// label names a domain, so that it reads as one.
func label(noun, domain string) string {
	if strings.Contains(domain, noun) {
		return domain
	}
	return noun + " " + domain
}

func (f *shortfall) message(noun string) string {
	w := f.workloads[0]
	name, pods := w.String(), podsOf(w.groups())
	if f.missing == 0 {
		return fmt.Sprintf("%s does not come back after the loss of its %s: %s", name, noun, f.text)
	}
	left := fmt.Sprintf("%s with %d of its %d replicas", name, pods-f.missing, pods)
	if len(f.workloads) > 1 {
		all := xslices.Map(f.workloads, func(w *workload) string { return w.ShortName() })
		left = spell.List(slices.Compact(all), "and") + " unable to get all their replicas back"
	} else if f.missing == pods {
		left = name + " with no pod"
	}
	if f.budget != nil {
		left += ", which meets the budget " + f.budget.Name
	}
	text := fmt.Sprintf("the loss of %s leaves %s: %s", label(noun, f.domains[0]), left, f.text)
	if len(f.domains) > 1 {
		text += ". The loss of " + spell.List(f.domains[1:], "or") + " costs replicas too"
	}
	return text
}

// lossHelp replaces the help of a proof, which is meant for the first start. The state is that after the loss.
func (p *planner) lossHelp(s *state, f *shortfall, l *loss, noun string) string {
	g, lost := f.groups[0], f.domains[0]
	if f.held != nil {
		return fmt.Sprintf("the volume of the claim %s holds its pod to %s: see that the other replicas can do without it, or use storage that reaches more than one %s", f.held.Claim, lost, noun)
	}
	blamed := func(c *counter) bool {
		return c.constraint != nil && slices.ContainsFunc(f.causes, func(r diag.Related) bool { return r.Span == c.constraint.At })
	}
	for _, c := range g.spreads {
		if !blamed(c) || !p.honorHelps(s, g, c, l) {
			continue
		}
		if c.constraint.FromRule {
			return `remove "with tainted" from the rule, so that lost nodes do not count`
		}
		return `add "nodeTaintsPolicy: Honor" to the spread, so that lost nodes do not count`
	}
	if !slices.ContainsFunc(g.allowed.list, func(node int32) bool { return !s.lost[node] }) {
		return fmt.Sprintf("it can run only in %s: add a %s that it can use, or let it use more of them", lost, noun)
	}
	if slices.ContainsFunc(g.affinity, blamed) {
		return "see that its partner has pods outside " + lost + " with room beside them, or make the affinity preferred"
	}
	for _, c := range slices.Concat(g.antiAffinity, g.spreads) {
		if blamed(c) {
			return fmt.Sprintf("keep a %s to spare or relax the constraint, unless fewer replicas will do until %s is back", c.noun(), lost)
		}
	}
	return "keep room to spare on the other nodes, unless fewer replicas will do until " + lost + " is back"
}

// honorHelps reports whether a workload would get the rest of its pods back if a spread left tainted nodes out.
func (p *planner) honorHelps(s *state, g *group, spread *counter, l *loss) bool {
	defer p.advise()()
	if spread.constraint.HonorTaints || spread.constraint.Relation == relation.Max || p.Version.Lacks(kube.NodeTaintsPolicy) || p.timed.Spent() {
		return false
	}
	honoring := *spread.constraint
	honoring.HonorTaints = true
	trial := s.newCounter(g, &honoring, spread.topology, spread.members)
	defer trial.untrack()
	defer s.amend(g.owner.groups(), func(m *group) {
		if i := slices.IndexFunc(m.spreads, func(c *counter) bool { return c.topology == spread.topology }); i >= 0 {
			m.spreads = slices.Replace(slices.Clone(m.spreads), i, i+1, trial)
		}
	})()
	wanted := demand{}
	for _, m := range g.owner.groups() {
		if why, _ := m.neverReplaced(); why == "" {
			wanted[m.id] = l.missing[m]
		}
	}
	_, left := s.tryGreedy(s.having(wanted), wanted, scoring{})
	return left.sum() == 0
}
