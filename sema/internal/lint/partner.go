package lint

import (
	"slices"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
)

// partners looks for the pods that each constraint selects.
type partners struct {
	*linter
	order    []*search
	byOrigin map[*ir.Origin]*search
	answers  map[query]*ir.Workload
}

// search is how one rule or term has fared, over all the workloads that carry it.
type search struct {
	last   use // neighbours mostly share a constraint and a namespace
	met    use // one that finds a pod
	lonely use // one that finds none
}

func newPartners(l *linter) *partners {
	return &partners{linter: l, byOrigin: map[*ir.Origin]*search{}, answers: map[query]*ir.Workload{}}
}

func (p *partners) look(u use) {
	ownPods := slices.ContainsFunc(u.Selector, func(t selector.Term) bool { return u.mayReach(t, u.owner) })
	if ownPods && !u.FromRule {
		return
	}
	s := p.byOrigin[u.Origin]
	if s == nil {
		s = &search{}
		p.byOrigin[u.Origin], p.order = s, append(p.order, s)
	}
	if ownPods {
		s.met = u
		return
	}
	if s.lonely.owner != nil && s.met.owner != nil || s.last.Constraint == u.Constraint && s.last.owner.Namespace == u.owner.Namespace {
		return
	}
	s.last = u
	q := query{u.ID(), u.owner.Namespace}
	partner, known := p.answers[q]
	if !known {
		partner = p.pods.find(u.Selector, u)
		p.answers[q] = partner
	}
	if partner != nil {
		s.met = u
	} else if s.lonely.owner == nil {
		s.lonely = u
	}
}

func (p *partners) report() {
	for _, s := range p.order {
		// A sweeping rule may well find nothing to avoid in some namespace, but a pod that needs a partner needs it in each.
		if u := s.lonely; u.owner != nil && (s.met.owner == nil || u.Requires(relation.PodAffinity)) {
			p.lonely(u)
		}
	}
	for _, s := range p.order {
		if u := s.met; u.owner != nil && u.FromRule && p.rules[u.Origin].Self == nil {
			p.misspelledAlternative(u)
		}
	}
}

func (p *partners) lonely(u use) {
	if u.Selector.Matches(nil) { // it only excludes, and so is about the rest of the cluster
		return
	}
	if partner := p.pods.find(u.Selector, use{}); partner != nil {
		p.otherNamespace(u, partner)
		return
	}
	near := p.nearestPods(u, u.Selector)
	if p.compiling && !near.slip {
		return
	}
	if u.Relation == relation.PodAffinity && near.workload == u.owner && !near.slip { // it is hardly the partner that was meant
		near = nearest{}
	}
	p.noPartner(u, u.Selector, near, consequence(u))
}

// misspelledAlternative reports a slip in one name of a list, which the other names would hide.
func (p *partners) misspelledAlternative(u use) {
	alternatives := u.Selector.Split()
	if len(alternatives) < 2 {
		return
	}
	for _, t := range alternatives {
		if s := (selector.Set{t}); p.pods.find(s, use{}) == nil {
			if near := p.nearestPods(u, s); near.slip && !u.Selector.Matches(near.workload.Labels) {
				p.noPartner(u, s, near, "")
				return
			}
		}
	}
}

func (p *partners) noPartner(u use, s selector.Set, near nearest, consequence string) {
	if !p.first(code.NoPartner, u.At) {
		return
	}
	d := code.NoPartner.Warning(p.target(u), "no pod in the input matches %s%s", spell.Quote(p.spelling(u).Set(s)), consequence)
	p.add(u, near.hint(d, "correct the selector, or give the manifest of the pods that it means as well"))
}

// nearestPods leaves out, for a compile, the workloads that carry the rule: a partner is often named much like them.
func (p *partners) nearestPods(u use, s selector.Set) nearest {
	return p.nearest(s, func(w *ir.Workload) selector.Labels {
		if p.compiling && slices.ContainsFunc(w.Constraints, func(c *ir.Constraint) bool { return c.Origin == u.Origin }) {
			return nil
		}
		return w.Labels
	})
}

// spelling shows every key of a hand-written selector.
func (l *linter) spelling(u use) selector.Spelling {
	if u.FromRule {
		return l.Program.Spelling()
	}
	return selector.Spelling{}
}

func consequence(u use) string {
	switch {
	case u.Requires(relation.PodAffinity):
		return ", so " + u.owner.String() + " stays Pending unless one runs already"
	case u.Relation == relation.PodAffinity:
		return ", so there is nothing to be near"
	case u.Relation == relation.PodAntiAffinity:
		return ", so nothing is kept apart"
	}
	return ", so nothing is counted"
}

func (p *partners) otherNamespace(u use, partner *ir.Workload) {
	if !p.first(code.OtherNamespace, u.At) {
		return
	}
	where, help := "its own namespace, "+u.owner.Namespace, u.either(`add "in %s" to the rule`, `add "namespaces: [%s]" to the term`)
	switch {
	case u.CrossNamespace:
		where, help = "the namespaces that are named", "add %s to the namespaces"
	case u.Relation.IsSpread():
		help = "a spread never counts pods in another namespace: move the workload to %s, or count other pods"
	}
	p.add(u, code.OtherNamespace.Warning(p.target(u), "%s matches pods in namespace %s, but %s looks only in %s",
		spell.Quote(p.spelling(u).Set(u.Selector)), partner.Namespace, u.owner, where).
		WithRelated(partner.At, "%s is in %s", partner, partner.Namespace).WithHelp(help, partner.Namespace))
}
