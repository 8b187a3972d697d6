package solver

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
)

// cohort is pods of which some must keep running: those of a budget, or else the replicas of a workload.
type cohort struct {
	groups       []*group // in order of id
	budget       *ir.DisruptionBudget
	pods, needed int
}

// spare returns how many of the pods may be lost at once.
func (c *cohort) spare() int { return max(c.pods-c.needed, 0) }

func (s *state) cohorts(budgets []*ir.DisruptionBudget) (all []*cohort) {
	serves := func(g *group) bool {
		return g.placed > 0 && !g.Kind.OnePerNode && !g.Kind.RunsToCompletion
	}
	guarded := map[*workload]bool{}
	for _, b := range budgets {
		groups := xslices.Filter(s.selected(b), serves)
		c := &cohort{groups: groups, budget: b, pods: podsOf(groups)}
		expected := 0
		for _, w := range ownersOf(groups) {
			expected += w.Replicas
		}
		c.needed = b.DesiredHealthy(max(expected, c.pods))
		for _, w := range ownersOf(groups) {
			guarded[w] = guarded[w] || c.needed > 0
		}
		if c.pods > 0 {
			all = append(all, c)
		}
	}
	for _, w := range s.workloads {
		if groups := xslices.Filter(w.groups(), serves); podsOf(groups) > 1 && !guarded[w] {
			all = append(all, &cohort{groups: groups, pods: podsOf(groups), needed: 1})
		}
	}
	return all
}

// exposure is how many pods of a cohort one domain may hold.
type exposure struct {
	domain, pods int
	running      int // of those, the ones that are there already
}

// outages judges the pods that run where they are, and the new ones wherever their required constraints allow.
func (p *planner) outages(s *state, t *topology, cohorts []*cohort) (found diag.List) {
	planned := xslices.Filter(s.groups, (*group).isPlanned)
	wanted := demand{}
	for _, g := range planned {
		s.constrain(g.revision)
		wanted[g.id] = g.placed
	}
	shown := xslices.Map(cohorts, func(c *cohort) exposure { return c.worstIn(t) })
	scaled := xslices.Map(cohorts, func(c *cohort) exposure { return p.worstScaleDown(t, c) })
	gone := removal(planned...)
	s.replay(gone)
	defer s.undo(gone)
	for i, c := range cohorts {
		more, ok := p.settles(func() diag.List {
			e := p.worstExposure(s, t, c, wanted)
			if shown[i].pods > e.pods {
				e = shown[i]
			}
			if e.pods > c.spare() {
				return diag.List{p.fault(p.explainOutage(s, t, c, e, wanted), c.groups[0].owner.subject())}
			} else if scaled[i].pods > c.spare() {
				return diag.List{c.explainScaleDown(t, scaled[i])}
			}
			return nil
		})
		if found.Add(more...); !ok {
			rest := slices.Concat(xslices.Map(cohorts[i:], func(c *cohort) []*group { return c.groups })...)
			return append(found, p.outOfTime(diag.Span{}, "what a lost "+t.noun()+" leaves running of "+names(rest)))
		}
	}
	return found
}

// worstIn returns the domain that holds the most of the cohort's pods at present.
func (c *cohort) worstIn(t *topology) (worst exposure) {
	byDomain := c.byDomain(t)
	for _, d := range slices.Sorted(maps.Keys(byDomain)) {
		if byDomain[d].pods > worst.pods {
			worst = byDomain[d]
		}
	}
	return worst
}

func (c *cohort) byDomain(t *topology) map[int]exposure {
	all := map[int]exposure{}
	for _, m := range removal(c.groups...) {
		if d := int(t.domain[m.node]); d >= 0 {
			e := all[d]
			if e.domain, e.pods = d, e.pods+1; !m.group.isPlanned() {
				e.running++
			}
			all[d] = e
		}
	}
	return all
}

// worstScaleDown returns the most of the cohort's pods that one domain can keep, whichever pods a lower count deletes.
func (p *planner) worstScaleDown(t *topology, c *cohort) (worst exposure) {
	var all map[int]exposure
	for _, w := range ownersOf(c.groups) {
		if len(p.scaledAway[w]) == 0 {
			continue
		} else if all == nil {
			all = c.byDomain(t)
		}
		own := (&cohort{groups: w.staying()}).byDomain(t)
		for _, m := range p.scaledAway[w] {
			if d := int(t.domain[m.node]); d >= 0 && own[d].pods < w.Replicas { // it stays, and one elsewhere goes
				own[d], all[d] = exposure{pods: own[d].pods + 1}, exposure{domain: d, pods: all[d].pods + 1}
				if all[d].pods > worst.pods {
					worst = all[d]
				}
			}
		}
	}
	return worst
}

// worstExposure places the cohort's wanted pods so as to crowd one domain. It stops looking once that is an outage.
func (p *planner) worstExposure(s *state, t *topology, c *cohort, wanted demand) exposure {
	worst := c.worstIn(t)
	groups := xslices.Filter(c.groups, func(g *group) bool { return wanted[g.id] > 0 })
	if len(groups) == 0 || !p.allows(len(groups)*len(s.nodes)) {
		return worst
	}
	room := s.roomByDomain(t, c, groups, wanted)
	var risky []int
	for d, pods := range room {
		if pods > max(c.spare(), worst.pods) {
			risky = append(risky, d)
		}
	}
	slices.SortStableFunc(risky, func(a, b int) int { return room[b] - room[a] })
	some := wanted.only(s.withDependencies(groups))
	const tries = 4
	for _, d := range risky[:min(len(risky), tries)] {
		steps, left := s.greedy(s.partnersFirst(s.having(some)), some, scoring{toward: t.nodes[d], lookAhead: true})
		if e := c.worstIn(t); e.pods > worst.pods && left.only(groups).sum() == 0 {
			worst = e
		}
		if s.undo(steps); worst.pods > c.spare() {
			return worst
		}
	}
	if len(risky) > 0 && len(s.having(some))*len(s.nodes) <= 1<<10 {
		x := newSearcher(p, s, s.having(some), s.briefSteps())
		x.distinguish(c.groups)
		for node, d := range t.domain {
			if !t.perNode || d < 0 {
				x.nodeHash[node] += mix(^uint64(d + 1))
			}
		}
		x.findPlacement(some, func() bool {
			if e := c.worstIn(t); e.pods > worst.pods {
				worst = e
			}
			return worst.pods > c.spare()
		})
	}
	return worst
}

// roomByDomain bounds the pods of a cohort that each domain can come to hold.
func (s *state) roomByDomain(t *topology, c *cohort, groups []*group, wanted demand) counts {
	room := make(counts, len(t.values))
	for d, e := range c.byDomain(t) {
		room[d] = e.pods
	}
	for _, r := range revisionsOf(groups) {
		own, most := make(counts, len(t.values)), wanted.of(r)
		whole := cmp.Or(r.merged, r.groups[0])
		if slices.ContainsFunc(whole.antiAffinity, func(apart *counter) bool { return apart.topology == t && apart.has(whole) }) {
			most = 1
		}
		for _, spread := range whole.spreads {
			if spread.topology == t && spread.has(whole) {
				most = min(most, spread.fullest(spread.total+wanted.only(spread.members).sum()))
			}
		}
		for _, g := range xslices.Filter(r.groups, func(g *group) bool { return wanted[g.id] > 0 }) {
			domains, _ := t.byDomain(s.capacity(g, wanted[g.id]))
			for d, pods := range domains {
				own[d] += min(pods, wanted[g.id])
			}
		}
		for d, pods := range own {
			room[d] += min(pods, most)
		}
	}
	return room
}
