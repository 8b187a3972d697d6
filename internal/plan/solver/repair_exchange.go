package solver

import "slices"

// This file finds the moves of a repair.

// bundle is pods of one node that leave it together.
type bundle struct {
	pods     []*group
	requests []int64
}

// bundlesOn returns no pod, each pod of a node, and each two of a few.
func (r *repairer) bundlesOn(node int) []bundle {
	b := &r.bins[node]
	if b.bundles != nil {
		return b.bundles
	}
	b.bundles = []bundle{{requests: make([]int64, len(r.resources))}}
	for i, g := range b.pods {
		b.bundles = append(b.bundles, bundle{[]*group{g}, g.requests})
		for j := 0; j < i && len(b.pods) <= 6; j++ {
			both := slices.Clone(g.requests)
			for k, amount := range b.pods[j].requests {
				both[k] += amount
			}
			b.bundles = append(b.bundles, bundle{[]*group{b.pods[j], g}, both})
		}
	}
	return b.bundles
}

// exchange is some pods of one node for some, or none, of another.
type exchange struct {
	from, to   int
	goes, gets []*group
}

// bestExchange returns what lowers the excess most, between an overfull node and one of a sample of others.
func (r *repairer) bestExchange(node int) (best exchange, found bool) {
	a, own := &r.bins[node], r.bundlesOn(node)
	none, most := own[0].requests, 1e-9
	start, ownCost := r.random.IntN(len(r.bins)), r.excess(a, none, none)
	for i := range min(len(r.bins), sample) {
		other := (start + i) % len(r.bins)
		if other == node || r.lost[other] {
			continue
		}
		b, theirs := &r.bins[other], r.bundlesOn(other)
		r.steps.Spend(len(own) * len(theirs))
		cost := ownCost + r.excess(b, none, none)
		for _, goes := range own[1:] {
			for _, gets := range theirs {
				gain := cost - r.excess(a, goes.requests, gets.requests)
				if gain <= most {
					continue
				}
				if gain -= r.excess(b, gets.requests, goes.requests); gain <= most {
					continue
				}
				if e := (exchange{node, other, goes.pods, gets.pods}); r.permits(e) {
					best, most, found = e, gain, true
				}
			}
		}
	}
	return best, found
}

func (e exchange) steps() (gone, come []step) {
	for _, g := range e.goes {
		gone, come = append(gone, step{g, e.from, deleted}), append(come, step{g, e.to, placed})
	}
	for _, g := range e.gets {
		gone, come = append(gone, step{g, e.to, deleted}), append(come, step{g, e.from, placed})
	}
	return gone, come
}

func (r *repairer) carryOut(e exchange) {
	gone, come := e.steps()
	for _, m := range gone {
		r.take(m.group, m.node)
	}
	for _, m := range come {
		r.put(m.group, m.node)
	}
}

// permits reports whether the pods pass the filters on their new nodes, and no other pod loses its partner.
func (r *repairer) permits(e exchange) bool {
	gone, come := e.steps()
	if slices.ContainsFunc(come, func(m step) bool { return !m.group.usable.has[m.node] }) {
		return false
	}
	r.steps.Spend(50) // it takes as long as so many comparisons
	r.replay(gone)
	defer r.undo(gone)
	taken, left := r.takePassing(come, func(*group) bool { return true })
	defer r.undo(taken)
	return len(left) == 0 && !slices.ContainsFunc(gone, r.isMissed)
}

// isMissed reports whether a pod has left a domain without the partner that another needs there, or too far below the
// others of a spread.
func (s *state) isMissed(gone step) bool {
	return slices.ContainsFunc(gone.group.countedBy, func(c *counter) bool {
		here := c.at(gone.node)
		if c.eligibility != nil {
			return !c.isCap() && c.eligible[gone.node] && c.has(c.owner) && c.highest() > int(here+c.constraint.MaxSkew)
		}
		return here == 0 && c.isAffinity() && slices.ContainsFunc(c.owner.on, func(node int32) bool { return c.domain[node] == c.domain[gone.node] })
	})
}
