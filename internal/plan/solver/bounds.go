package solver

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
)

// shortage is a proof by counting that some groups do not fit.
type shortage struct {
	groups []*group
	text   string // the arithmetic
	causes []diag.Related
	help   string
}

// shortages runs the counting proofs, the most telling first.
func (s *state) shortages(wanted counts) (proofs []shortage) {
	groups := s.having(wanted)
	capacity := make([]counts, len(s.groups))
	for _, g := range groups {
		capacity[g.id] = s.capacity(g, wanted[g.id])
		if proof, short := s.ownShortage(g, capacity[g.id], wanted); short {
			proofs = append(proofs, proof)
		}
	}
	if len(proofs) == 0 {
		proofs = s.affinityCycle(groups)
	}
	if len(proofs) == 0 {
		proofs = s.resourceShortages(groups, capacity, wanted)
	}
	if len(proofs) == 0 {
		proofs = s.domainShortages(groups, capacity, wanted)
	}
	return proofs
}

// capacity returns how many more of a group's pods each node could hold, if no other pod came.
func (s *state) capacity(g *group, most int) counts {
	capacity := make(counts, len(s.nodes))
	for node, allowed := range g.allowed {
		if allowed && !s.lost[node] {
			capacity[node] = roomIn(s.free[node], g.requests, most)
		}
	}
	for _, c := range g.antiAffinity {
		self := c.has(g)
		if c.total == 0 && !self {
			continue
		}
		for node, d := range c.domain {
			if d >= 0 && c.count[d] > 0 {
				capacity[node] = 0
			} else if d >= 0 && self {
				capacity[node] = min(capacity[node], 1)
			}
		}
	}
	return capacity
}

// roomIn multiplies first, as division is slow and most nodes have room for all.
func roomIn(free, requests []int64, most int) int {
	for r, amount := range requests {
		has := max(free[r], 0)
		if high, all := bits.Mul64(uint64(amount), uint64(most)); high > 0 || all > uint64(has) {
			most = int(has / amount)
		}
	}
	return most
}

// byDomain sums rooms over a topology, and returns the room on nodes without its label apart.
func (t *topology) byDomain(capacity counts) (domains counts, outside int) {
	domains = make(counts, len(t.values))
	for node, d := range t.domain {
		if d < 0 {
			outside += capacity[node]
		} else {
			domains[d] += capacity[node]
		}
	}
	return domains, outside
}

// ownShortage bounds one group by each of its constraints, and words the tightest bound.
func (s *state) ownShortage(g *group, capacity, wanted counts) (shortage, bool) {
	most, tell := capacity.sum(), func() shortage { return s.explainCapacity(g, capacity) }
	for _, c := range g.antiAffinity {
		if !c.has(g) || c.constraint == nil {
			continue
		}
		domains, bound := c.byDomain(capacity)
		for _, room := range domains {
			bound += min(room, 1)
		}
		if bound <= most && bound > 0 {
			most, tell = bound, func() shortage { return s.explainOnePerDomain(g, c, bound) }
		}
	}
	for _, c := range g.spreads {
		if bound, blocker := s.spreadBound(c, capacity, wanted); bound < most {
			most, tell = bound, func() shortage { return s.explainSpread(c, blocker) }
		}
	}
	for _, c := range g.affinity {
		if bound, partners := affinityBound(c, capacity, wanted); bound < most {
			most, tell = bound, func() shortage { return explainAffinity(c, partners) }
		}
	}
	if most >= wanted[g.id] {
		return shortage{}, false
	}
	proof := tell()
	proof.groups, proof.text = []*group{g}, fmt.Sprintf("%d of %s fit: %s", most, podsOf(wanted[g.id], g), proof.text)
	if most > 0 && len(g.spreads)+len(g.affinity) > 1 {
		proof.text = "at most " + proof.text
	}
	return proof, true
}

func podsOf(n int, g *group) string { return spell.Count(n, g.Name+" pod") }

// spreadBound: the floor of a spread can rise no higher than its emptiest domain can be filled,
// and no domain may go more than the skew above it. The blocker is that domain, or -1 if the floor stays 0.
func (s *state) spreadBound(c *counter, capacity, wanted counts) (bound, blocker int) {
	if c.self == 0 {
		return math.MaxInt, -1
	}
	own, _ := c.byDomain(capacity)
	reach := slices.Clone(own)
	for _, m := range c.members {
		if m != c.owner && wanted[m.id] > 0 {
			theirs, _ := c.byDomain(s.capacity(m, wanted[m.id]))
			for d, room := range theirs {
				reach[d] += min(room, wanted[m.id])
			}
		}
	}
	floor, present := math.MaxInt32, int32(0)
	for d, nodes := range c.eligibleNodes {
		if nodes > 0 {
			if present++; int(c.count[d])+reach[d] < floor {
				floor, blocker = int(c.count[d])+reach[d], d
			}
		}
	}
	if c.constraint.Relation == relation.Max || present < max(c.constraint.MinDomains, 1) {
		floor, blocker = 0, -1
	}
	for d, room := range own {
		bound += min(room, max(floor+int(c.constraint.MaxSkew)-int(c.count[d]), 0))
	}
	return bound, blocker
}

// joinBound: a group can use the domains that hold a partner, and one more for each partner that is still to come.
func affinityBound(c *counter, capacity, wanted counts) (bound, partners int) {
	for _, m := range c.members {
		if m != c.owner {
			partners += wanted[m.id]
		}
	}
	seeds := partners
	if c.owner.selfAffine && c.total == 0 {
		seeds++
	}
	domains, _ := c.byDomain(capacity)
	for d, room := range domains {
		if c.count[d] > 0 {
			bound, domains[d] = bound+room, 0
		}
	}
	slices.Sort(domains)
	return bound + domains[max(len(domains)-seeds, 0):].sum(), seeds + c.total
}

// affinityCycle finds groups that each need a pod of another before any can start.
func (s *state) affinityCycle(groups []*group) []shortage {
	started := make([]bool, len(s.groups))
	waiting := s.partnersFirst(groups)
	for before := -1; before != len(waiting); {
		before = len(waiting)
		waiting = slices.DeleteFunc(waiting, func(g *group) bool {
			started[g.id] = len(g.affinity) == 0 || g.selfAffine || g.affinity[0].total > 0 ||
				slices.ContainsFunc(g.affinity[0].members, func(m *group) bool { return started[m.id] })
			return started[g.id]
		})
	}
	if len(waiting) == 0 {
		return nil
	}
	proof := shortage{groups: waiting, text: "no pod of " + names(waiting) + " can start: each waits for another", help: "drop one of these terms, or make it preferred"}
	for _, g := range waiting {
		proof.causes = append(proof.causes, diag.Related{Span: g.affinity[0].constraint.At, Message: g.Name + " needs a partner in its " + ir.DomainNoun(g.affinity[0].key)})
	}
	return []shortage{proof}
}

func names(groups []*group) string {
	all := make([]string, len(groups))
	for i, g := range groups {
		all[i] = g.Name
	}
	return spell.List(slices.Compact(all), "and")
}
