package solver

import (
	"cmp"
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// constrain gives a revision the counters that its filters read. Pods that exist get them only once one of them must be
// placed again, since most never are.
func (s *state) constrain(r *revision) {
	if r.nodeFilter != nil {
		return
	}
	r.nodeFilter = s.nodeFilterOf(r)
	b := constrainer{state: s, terms: map[*ir.Constraint]*counter{}, covered: map[[2]*counter]bool{}}
	ports := s.portCounters(r)
	for _, g := range r.groups {
		g.usable = s.withinReach(r.allowed, g.volumes)
		g.antiAffinity = slices.Clone(ports)
		b.addTerms(g)
		b.addRepellers(g)
	}
	s.merge(r)
}

type constrainer struct {
	*state
	terms   map[*ir.Constraint]*counter // the latest for each
	covered map[[2]*counter]bool        // the first counts all that the second does
}

// matching returns the groups that all of some terms of g select.
func (s *state) matching(g *group, terms ...*ir.Constraint) (members []*group) {
	var ids []int
	for _, t := range terms[0].In(&g.pod).Pods {
		ids = append(ids, s.byLabel.Candidates(t)...)
	}
	members = xslices.Map(xslices.SortedUnique(ids), func(id int) *group { return s.groups[id] })
	for _, c := range terms {
		selection := c.In(&g.pod)
		members = slices.DeleteFunc(members, func(m *group) bool {
			return selection.Selects(&m.pod) != kube.Yes || c.Relation.IsSpread() && m.isTerminating()
		})
	}
	return members
}

// termCounter returns the counter, for a constraint of g, of the pods that all the terms select.
// The groups of a revision share it where they can, so that splitting a workload costs little.
func (b *constrainer) termCounter(g *group, c *ir.Constraint, terms ...*ir.Constraint) *counter {
	if g == g.groups[0] || slices.ContainsFunc(terms, g.variesByOrdinal) {
		b.terms[c] = b.newCounter(g, c, b.topology(c.TopologyKey), b.matching(g, terms...))
	}
	b.terms[c].owner = g
	return b.terms[c]
}

func (s *state) newCounter(owner *group, constraint *ir.Constraint, t *topology, members []*group) *counter {
	c := &counter{topology: t, constraint: constraint, owner: owner, members: members}
	if constraint != nil && constraint.RequiresSpread() {
		c.eligibility = s.eligibilityOf(owner.revision, constraint, t)
	}
	return c.track()
}

func (b *constrainer) addTerms(g *group) {
	var affinity []*ir.Constraint
	for _, c := range g.Constraints {
		switch {
		case c.Relation == relation.NodeAffinity, c.Relation == relation.Toleration:
		case c.Requires(relation.PodAntiAffinity):
			g.antiAffinity = append(g.antiAffinity, b.termCounter(g, c, c))
		case c.Requires(relation.PodAffinity):
			affinity = append(affinity, c)
		case c.RequiresSpread() && g.Kind.OnePerNode && !c.IgnoreAffinity:
			// Each pod selects just its own node, which is then the only domain. That makes the spread a cap, or void.
			if c.MinDomains > 1 || c.Relation == relation.Max {
				capped := *c
				capped.Relation = relation.Max
				g.spreads = append(g.spreads, b.newCounter(g, &capped, b.perNode(), b.matching(g, c)))
			}
		case c.RequiresSpread():
			g.spreads = append(g.spreads, b.termCounter(g, c, c))
		default:
			preferred := b.termCounter(g, c, c)
			preferred.weight = int(cmp.Or(c.Weight, 100))
			if c.Relation != relation.PodAffinity {
				preferred.weight = -preferred.weight
			}
			g.preferred = append(g.preferred, preferred)
		}
	}
	for _, c := range affinity { // the scheduler counts only the pods that match all of the terms
		g.affinity = append(g.affinity, b.termCounter(g, c, affinity...))
	}
	g.selfAffine = len(affinity) > 0 && g.affinity[0].has(g)
	if g.Kind.OnePerNode {
		g.antiAffinity = append(g.antiAffinity, b.newCounter(g, nil, b.perNode(), g.rivals()))
	}
}

// rivals returns the groups of a DaemonSet beside whose pods its controller creates none of g.
func (g *group) rivals() []*group {
	switch w := g.owner; {
	case g == w.next:
		return []*group{g}
	case w.surges():
		return xslices.Filter(w.groups(), func(m *group) bool { return !m.isOutdated() })
	default:
		return w.groups()
	}
}

// repeller is the groups that have one and the same required anti-affinity term, which keeps newcomers out too.
type repeller struct {
	*counter  // tracked only once it selects a pod that is to be placed
	selection kube.Selection
}

func (s *state) indexRepellers() {
	byID := map[string]*repeller{}
	for _, g := range s.groups {
		for _, c := range g.Constraints {
			if !c.Requires(relation.PodAntiAffinity) {
				continue
			}
			selection := c.In(&g.pod)
			id := append(selection.Pods.AppendID([]byte(c.TopologyKey+"\x00")), 0)
			if c.CrossNamespace {
				id = c.Namespaces.AppendID(append(id, 0))
			} else {
				id = append(id, g.Namespace...)
			}
			r := byID[string(id)]
			if r == nil {
				r = &repeller{&counter{topology: s.topology(c.TopologyKey), constraint: c, owner: g, repels: true}, selection}
				byID[string(id)] = r
				s.bySelector.Add(len(s.repellers), selection.Pods)
				s.repellers = append(s.repellers, r)
			}
			if len(r.members) == 0 || r.members[len(r.members)-1] != g {
				r.members = append(r.members, g)
			}
		}
	}
}

// addRepellers leaves out those whose pods g avoids by a term of its own, as most workloads that avoid themselves do.
func (b *constrainer) addRepellers(g *group) {
	own := g.antiAffinity
	for _, i := range b.bySelector.Candidates(g.pod.Labels.Known()) {
		r := b.repellers[i]
		if r.selection.Selects(&g.pod) != kube.Yes || slices.ContainsFunc(own, func(c *counter) bool { return b.covers(c, r.counter) }) {
			continue
		}
		if !r.isTracked {
			r.track()
		}
		g.antiAffinity = append(g.antiAffinity, r.counter)
	}
}

func (b *constrainer) covers(wide, c *counter) bool {
	if wide.constraint == nil || wide.topology != c.topology {
		return false
	} else if len(c.members) == 1 {
		return wide.has(c.members[0])
	}
	covers, known := b.covered[[2]*counter{wide, c}]
	if !known {
		covers = !slices.ContainsFunc(c.members, func(m *group) bool { return !wide.has(m) })
		b.covered[[2]*counter{wide, c}] = covers
	}
	return covers
}

// portCounters count the pods whose host ports clash with a revision's.
func (s *state) portCounters(r *revision) (counters []*counter) {
	for i, p := range r.Ports {
		clashes := func(q cluster.HostPort) bool {
			return q.Port == p.Port && q.Protocol == p.Protocol && (q.IP == p.IP || q.IP == "" || p.IP == "")
		}
		c := s.newCounter(r.groups[0], nil, s.perNode(), xslices.Filter(s.byPort[p.Port], func(g *group) bool { return slices.ContainsFunc(g.Ports, clashes) }))
		c.port = &r.Ports[i]
		counters = append(counters, c)
	}
	return counters
}
