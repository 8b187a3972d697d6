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
	guilty []diag.Related
	help   string
}

// shortages runs the counting proofs, the most telling first.
func (s *state) shortages(wanted tally) (proofs []shortage) {
	groups := s.having(wanted)
	rooms := make([]tally, len(s.groups))
	for _, g := range groups {
		rooms[g.id] = s.rooms(g, wanted[g.id])
		if proof, short := s.ownShortage(g, rooms[g.id], wanted); short {
			proofs = append(proofs, proof)
		}
	}
	if len(proofs) == 0 {
		proofs = s.waitingForever(groups)
	}
	if len(proofs) == 0 {
		proofs = s.resourceShortages(groups, rooms, wanted)
	}
	if len(proofs) == 0 {
		proofs = s.domainShortages(groups, rooms, wanted)
	}
	return proofs
}

// rooms returns how many more of a group's pods each node could hold, if no other pod came.
func (s *state) rooms(g *group, most int) tally {
	rooms := make(tally, len(s.nodes))
	for node, allowed := range g.allowed {
		if allowed && !s.down[node] {
			rooms[node] = roomIn(s.free[node], g.requests, most)
		}
	}
	for _, c := range g.avoids {
		self := c.has(g)
		if c.total == 0 && !self {
			continue
		}
		for node, d := range c.domain {
			if d >= 0 && c.count[d] > 0 {
				rooms[node] = 0
			} else if d >= 0 && self {
				rooms[node] = min(rooms[node], 1)
			}
		}
	}
	return rooms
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
func (t *topology) byDomain(rooms tally) (domains tally, outside int) {
	domains = make(tally, len(t.values))
	for node, d := range t.domain {
		if d < 0 {
			outside += rooms[node]
		} else {
			domains[d] += rooms[node]
		}
	}
	return domains, outside
}

// ownShortage bounds one group by each of its constraints, and words the tightest bound.
func (s *state) ownShortage(g *group, rooms, wanted tally) (shortage, bool) {
	most, tell := rooms.sum(), func() shortage { return s.tellRooms(g, rooms) }
	for _, c := range g.avoids {
		if !c.has(g) || c.why == nil {
			continue
		}
		domains, bound := c.byDomain(rooms)
		for _, room := range domains {
			bound += min(room, 1)
		}
		if bound <= most && bound > 0 {
			most, tell = bound, func() shortage { return s.tellOneEach(g, c, bound) }
		}
	}
	for _, c := range g.spreads {
		if bound, blocker := s.spreadBound(c, rooms, wanted); bound < most {
			most, tell = bound, func() shortage { return s.tellSpread(c, blocker) }
		}
	}
	for _, c := range g.joins {
		if bound, partners := joinBound(c, rooms, wanted); bound < most {
			most, tell = bound, func() shortage { return tellJoin(c, partners) }
		}
	}
	if most >= wanted[g.id] {
		return shortage{}, false
	}
	proof := tell()
	proof.groups, proof.text = []*group{g}, fmt.Sprintf("%d of %s fit: %s", most, podsOf(wanted[g.id], g), proof.text)
	if most > 0 && len(g.spreads)+len(g.joins) > 1 {
		proof.text = "at most " + proof.text
	}
	return proof, true
}

func podsOf(n int, g *group) string { return spell.Count(n, g.Name+" pod") }

// spreadBound: the floor of a spread can rise no higher than its emptiest domain can be filled,
// and no domain may go more than the skew above it. The blocker is that domain, or -1 if the floor stays 0.
func (s *state) spreadBound(c *counter, rooms, wanted tally) (bound, blocker int) {
	if c.self == 0 {
		return math.MaxInt, -1
	}
	own, _ := c.byDomain(rooms)
	reach := slices.Clone(own)
	for _, m := range c.members {
		if m != c.owner && wanted[m.id] > 0 {
			theirs, _ := c.byDomain(s.rooms(m, wanted[m.id]))
			for d, room := range theirs {
				reach[d] += min(room, wanted[m.id])
			}
		}
	}
	floor, present := math.MaxInt32, int32(0)
	for d, nodes := range c.present {
		if nodes > 0 {
			if present++; int(c.count[d])+reach[d] < floor {
				floor, blocker = int(c.count[d])+reach[d], d
			}
		}
	}
	if c.why.Relation == relation.Max || present < max(c.why.MinDomains, 1) {
		floor, blocker = 0, -1
	}
	for d, room := range own {
		bound += min(room, max(floor+int(c.why.MaxSkew)-int(c.count[d]), 0))
	}
	return bound, blocker
}

// joinBound: a group can use the domains that hold a partner, and one more for each partner that is still to come.
func joinBound(c *counter, rooms, wanted tally) (bound, partners int) {
	for _, m := range c.members {
		if m != c.owner {
			partners += wanted[m.id]
		}
	}
	seeds := partners
	if c.owner.selfSeed && c.total == 0 {
		seeds++
	}
	domains, _ := c.byDomain(rooms)
	for d, room := range domains {
		if c.count[d] > 0 {
			bound, domains[d] = bound+room, 0
		}
	}
	slices.Sort(domains)
	return bound + domains[max(len(domains)-seeds, 0):].sum(), seeds + c.total
}

// waitingForever finds groups that each need a pod of another before any can start.
func (s *state) waitingForever(groups []*group) []shortage {
	started := make([]bool, len(s.groups))
	waiting := s.partnersFirst(groups)
	for before := -1; before != len(waiting); {
		before = len(waiting)
		waiting = slices.DeleteFunc(waiting, func(g *group) bool {
			started[g.id] = len(g.joins) == 0 || g.selfSeed || g.joins[0].total > 0 ||
				slices.ContainsFunc(g.joins[0].members, func(m *group) bool { return started[m.id] })
			return started[g.id]
		})
	}
	if len(waiting) == 0 {
		return nil
	}
	proof := shortage{groups: waiting, text: "no pod of " + names(waiting) + " can start: each waits for another", help: "drop one of these terms, or make it preferred"}
	for _, g := range waiting {
		proof.guilty = append(proof.guilty, diag.Related{Span: g.joins[0].why.At, Message: g.Name + " needs a partner in its " + ir.DomainNoun(g.joins[0].key)})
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
