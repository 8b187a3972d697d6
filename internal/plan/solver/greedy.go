package solver

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
)

// pass is how far a greedy pass got.
type pass struct {
	steps []step
	left  demand
}

// retryGreedy tries more greedy passes, each time moving what was left over to the front. It returns the best of all.
// A large cluster gets fewer, since a repair takes less time there.
func (p *planner) retryGreedy(s *state, order []*group, wanted demand, first pass) pass {
	best, last := first, first
	for n := 1; n < min(8, 1<<15/wanted.sum()) && best.left.sum() > 0 && !p.timed.Spent(); n++ {
		order = moveFirst(order, func(g *group) bool { return last.left[g.id] > 0 })
		last.steps, last.left = s.tryGreedy(order, wanted, scoring{pack: n%2 == 0, lookAhead: true, rotation: n})
		if last.left.sum() < best.left.sum() {
			best = last
		}
	}
	return best
}

// tryGreedy is greedy with the partners first, and leaves the state as it found it.
func (s *state) tryGreedy(order []*group, wanted demand, how scoring) (steps []step, left demand) {
	steps, left = s.greedy(s.partnersFirst(order), wanted, how)
	s.undo(steps)
	return steps, left
}

// moveFirst returns the items that pass a test and then the rest, each in their order.
func moveFirst[T any](items []T, test func(T) bool) []T {
	return slices.Concat(xslices.Partition(items, test))
}

// hardestFirst puts the groups with the least choice first, and then the largest.
func (s *state) hardestFirst(wanted demand) []*group {
	const ample = 8 // times the room that the pods need
	type difficulty struct {
		*group
		slack int
		size  float64
	}
	totals := map[*revision]int{}
	order := xslices.Map(s.having(wanted), func(g *group) difficulty {
		if totals[g.revision] == 0 {
			totals[g.revision] = wanted.of(g.revision)
		}
		d, pods, capacity := difficulty{group: g}, totals[g.revision], 0
		if !s.clock.allows(min(len(s.nodes), reach)) {
			return d
		}
		for node, room := range s.rooms(g, pods) {
			if capacity == 0 {
				d.size = s.utilization(g, node)
			}
			if capacity += room; capacity >= ample*pods {
				break
			}
		}
		d.slack = min(capacity/pods, ample)
		return d
	})
	slices.SortStableFunc(order, func(a, b difficulty) int { return cmp.Or(a.slack-b.slack, cmp.Compare(b.size, a.size)) })
	return xslices.Map(order, func(d difficulty) *group { return d.group })
}

// partnersFirst moves each group's partners, required or preferred, and its earlier replicas in front of it.
func (s *state) partnersFirst(order []*group) (sorted []*group) {
	todo := make(map[*group]bool, len(order))
	for _, g := range order {
		todo[g] = true
	}
	var visit func(*group)
	visit = func(g *group) {
		if !todo[g] {
			return
		}
		todo[g] = false
		visit(g.previous)
		for _, c := range slices.Concat(g.affinity, g.preferred) {
			for _, partner := range c.members {
				if todo[partner] && (c.weight >= 0 || !slices.ContainsFunc(partner.preferred, func(back *counter) bool { return back.has(g) })) {
					visit(partner)
				}
			}
		}
		sorted = append(sorted, g)
	}
	for _, g := range order {
		visit(g)
	}
	return sorted
}

// greedy places pods one by one and never takes one back. Like the scheduler, it tries a pending pod again
// once others have been placed. The pods stay on their nodes. The victims of a preemption are wanted again.
// It breaks off if the clock is late.
func (s *state) greedy(order []*group, wanted demand, how scoring) (steps []step, left demand) {
	left, order = maps.Clone(wanted), slices.Clip(order)
	hopeless := map[*group]bool{}
	mayEvict := how.preempt && slices.ContainsFunc(order, func(g *group) bool { return s.ceiling(g) > s.lowest })
	for before := -1; before < len(steps); {
		before = len(steps)
		for _, g := range order {
			if left[g.id] == 0 || hopeless[g] {
				continue
			}
			near, anywhere := s.picker(g, how.toward, left, how), s.picker(g, g.usable.list, left, how)
			for left[g.id] > 0 && !g.awaitsTurn() {
				if !s.clock.allows(min(len(s.nodes), reach)) {
					return steps, left
				}
				node := near.best()
				if node < 0 {
					node = anywhere.best()
				}
				if node < 0 && how.preempt {
					var victims []step
					victims, node = s.preempt(g)
					s.replay(victims)
					steps, order = append(steps, victims...), append(order, s.wantAgain(victims, left)...)
					anywhere = s.picker(g, g.usable.list, left, how)
				}
				if node < 0 {
					hopeless[g] = !mayEvict && !g.gainsByOthers()
					break
				}
				s.add(g, node, 1)
				left[g.id]--
				steps = append(steps, step{g, node, placed})
			}
		}
	}
	return steps, left
}

// gainsByOthers reports whether more pods of other groups could let one of this group onto a node.
func (g *group) gainsByOthers() bool {
	return len(g.affinity)+len(g.volumes) > 0 || slices.ContainsFunc(g.spreads, func(c *counter) bool {
		return slices.ContainsFunc(c.members, func(m *group) bool { return m != g })
	})
}
