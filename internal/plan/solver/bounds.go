package solver

import (
	"cmp"
	"fmt"
	"iter"
	"math/bits"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
)

// shortage is a proof by counting that some groups do not fit.
type shortage struct {
	groups []*group
	count  string // how many of the wanted pods fit, if that is known
	text   string // the arithmetic
	causes []diag.Related
	help   string
}

// shortages looks for proofs that the wanted pods do not fit. All but some suspects are known to, so a proof must be
// about one of those.
func (s *state) shortages(wanted demand, suspects []*group) (proofs []shortage) {
	for _, r := range revisionsOf(suspects) {
		if s.clock.allows(len(r.groups) * len(s.nodes)) {
			proofs = append(proofs, s.ownShortage(r, wanted)...)
		}
	}
	if len(proofs) > 0 {
		return proofs
	}
	groups := s.having(wanted)
	if proofs = s.affinityCycle(groups); len(proofs) == 0 {
		proofs = append(quotaShortage(groups, wanted), stockShortage(groups, wanted)...)
	}
	if len(proofs) == 0 {
		proofs = s.resourceShortage(groups, suspects, wanted)
	}
	if len(proofs) == 0 {
		proofs = s.domainShortage(groups, suspects, wanted)
	}
	return proofs
}

// hasRoom reports whether the capacity of a group comes to so many pods.
func (s *state) hasRoom(g *group, pods int) bool {
	for _, room := range s.rooms(g, pods) {
		if pods -= room; pods <= 0 {
			return true
		}
	}
	return false
}

// capacity returns how many more of a group's pods each node could hold, if no other pod came.
func (s *state) capacity(g *group, most int) counts {
	capacity := make(counts, len(s.nodes))
	for node, room := range s.rooms(g, most) {
		capacity[node] = room
	}
	return capacity
}

// rooms yields the nodes of a capacity that have any.
func (s *state) rooms(g *group, most int) iter.Seq2[int, int] {
	apart := xslices.Filter(g.antiAffinity, func(c *counter) bool { return c.has(g) })
	return func(yield func(node, room int) bool) {
		for _, n := range g.usable.list {
			node := int(n)
			if !s.available(g, node) {
				continue
			}
			room := roomIn(s.free[node], g.requests, most)
			if slices.ContainsFunc(apart, func(c *counter) bool { return c.domain[node] >= 0 }) {
				room = min(room, 1)
			}
			if !yield(node, room) {
				return
			}
		}
	}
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

// byDomain sums a capacity over a topology, and returns the room on nodes without its label apart.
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

// ownShortage bounds a revision by its own constraints: as a whole, and then group by group.
func (s *state) ownShortage(r *revision, wanted demand) []shortage {
	total := wanted.of(r)
	whole := cmp.Or(r.merged, r.groups[0])
	room := s.capacity(whole, total)
	most, explain := s.bound(whole, whole.spreads, room, wanted, func(m *group) bool { return m.revision == r })
	exact := len(whole.spreads)+len(whole.affinity) <= 1 && len(whole.charges) == 0
	var short []*group
	if most >= total && r.merged != nil {
		most, exact = 0, false
		for _, g := range s.having(wanted.only(r.groups)) {
			// The spreads are left to the search: to bound each for each group would take cubic time.
			fit, explainGroup := s.bound(g, nil, s.capacity(g, wanted[g.id]), wanted, func(m *group) bool { return m == g })
			most += min(fit, wanted[g.id])
			if fit < wanted[g.id] && short == nil {
				short, explain = []*group{g}, explainGroup
			}
			if short != nil && r.Ordinals.InOrder {
				break
			}
		}
	}
	if most >= total {
		return nil
	}
	proof := explain()
	proof.groups = r.groups
	running := 0
	if r.stored == nil {
		running = podsOf(r.owner.staying())
	}
	proof.count = fmt.Sprintf("%d of %s fit: ", running+most, spell.Count(running+total, r.ShortName()+" pod"))
	if most > 0 && !exact {
		proof.count = "at most " + proof.count
	}
	if short != nil {
		proof.groups, proof.text = short, "for "+names(short)+", "+proof.text
	}
	return []shortage{proof}
}

// bound returns the tightest bound on the pods of g, which stands for its own groups, and how to explain it.
func (s *state) bound(g *group, spreads []*counter, capacity counts, wanted demand, own func(*group) bool) (most int, explain func() shortage) {
	most, explain = capacity.sum(), func() shortage { return s.explainCapacity(g, capacity) }
	for _, c := range g.antiAffinity {
		if !c.has(g) || c.constraint == nil {
			continue
		}
		domains, bound := c.byDomain(capacity)
		for _, room := range domains {
			bound += min(room, 1)
		}
		if bound <= most && bound > 0 {
			most, explain = bound, func() shortage { return s.explainOnePerDomain(g, c, bound) }
		}
	}
	for i := range g.volumes {
		if v := &g.volumes[i]; v.bound(capacity) < most {
			most, explain = v.bound(capacity), v.explain
		}
	}
	others := func(c *counter) []*group {
		return slices.DeleteFunc(slices.Clone(c.members), func(m *group) bool { return own(m) || wanted[m.id] == 0 })
	}
	for _, c := range spreads {
		if !c.has(g) {
			continue
		}
		if bound, blocker := s.spreadBound(c, others(c), capacity, wanted); bound < most {
			most, explain = bound, func() shortage { return s.explainSpread(g, c, blocker) }
		}
	}
	for _, c := range g.affinity {
		toCome := wanted.only(others(c)).sum()
		if g.selfAffine && c.total == 0 {
			toCome++
		}
		if bound := affinityBound(c, toCome, capacity); bound < most {
			most, explain = bound, func() shortage { return explainAffinity(g, c, toCome+c.total) }
		}
	}
	return most, explain
}

// spreadBound uses that the global minimum can rise no higher than the emptiest domain can be filled, and that no
// domain may exceed it by more than the skew. The blocker is that domain, or -1 if the minimum stays 0.
func (s *state) spreadBound(c *counter, others []*group, capacity counts, wanted demand) (bound, blocker int) {
	own, _ := c.byDomain(capacity)
	reach := slices.Clone(own)
	for _, m := range others {
		theirs, _ := c.byDomain(s.capacity(m, wanted[m.id]))
		for d, room := range theirs {
			reach[d] += min(room, wanted[m.id])
		}
	}
	for d := range reach {
		reach[d] += int(c.count.of(int32(d)))
	}
	most, blocker := c.mostInDomain(reach)
	for d, room := range own {
		bound += min(room, max(most-int(c.count.of(int32(d))), 0))
	}
	return bound, blocker
}

// affinityBound allows the domains that hold a partner, and one more for each partner that is still to come.
func affinityBound(c *counter, toCome int, capacity counts) (bound int) {
	domains, _ := c.byDomain(capacity)
	for d, room := range domains {
		if c.count.of(int32(d)) > 0 {
			bound += room
			domains[d] = 0
		}
	}
	slices.Sort(domains)
	return bound + domains[max(len(domains)-toCome, 0):].sum()
}

// affinityCycle finds groups that each need a pod of another before any can start.
func (s *state) affinityCycle(groups []*group) []shortage {
	started := map[int]bool{}
	hasPartner := func(g *group) bool {
		return len(g.affinity) == 0 || g.selfAffine || g.affinity[0].total > 0 ||
			slices.ContainsFunc(g.affinity[0].members, func(m *group) bool { return started[m.id] })
	}
	waiting := retry(s.partnersFirst(groups), func(g *group) bool {
		started[g.id] = hasPartner(g) && (g.previous == nil || started[g.previous.id] || g.previous.isFull() || slices.ContainsFunc(g.previous.fillers, func(m *group) bool { return started[m.id] }))
		return started[g.id]
	})
	if len(waiting) == 0 {
		return nil
	}
	proof := shortage{groups: waiting, text: "no pod of " + names(waiting) + " can start: each waits for another", help: "drop one of these terms, or make it preferred"}
	for _, r := range revisionsOf(slices.DeleteFunc(slices.Clone(waiting), hasPartner)) {
		c := r.groups[0].affinity[0]
		proof.causes = append(proof.causes, diag.Related{Span: c.constraint.At, Message: r.ShortName() + " needs a partner in its " + ir.DomainNoun(c.key)})
	}
	if i := slices.IndexFunc(waiting, hasPartner); i >= 0 {
		proof.causes = append(proof.causes, diag.Related{Span: waiting[i].At, Message: waiting[i].Name + " creates a pod only once the one before it runs"})
		proof.help = "drop one of these terms, make it preferred, or set podManagementPolicy: Parallel"
	}
	return []shortage{proof}
}
