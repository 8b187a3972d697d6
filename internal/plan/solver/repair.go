package solver

import (
	"math/rand/v2"
	"slices"

	"github.com/sclc/sclc/internal/base/meter"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// This file is a local search for tight clusters. It gives every pod a node at once, though some nodes are then overfull,
// and exchanges pods between nodes until none is. It proves nothing: its result counts only once the pods have passed
// the filters one by one.

// repairer works on a state whose nodes are without limit, so that the filters judge all but room. It keeps the room itself.
type repairer struct {
	*state
	bins     []bin     // by node
	scale    []float64 // by resource: 1 for a pod of the mean size
	overfull []int     // nodes; some may have been mended since
	random   *rand.Rand
	steps    *meter.Meter
}

// bin is a node, with the wanted pods that are on it.
type bin struct {
	pods    []*group
	room    []int64   // by resource; negative if it is overfull
	weight  []float64 // by resource; it grows while the node stays overfull, until others take on the excess
	bundles []bundle  // nil until they are needed
}

// repair completes the steps of a greedy pass that has left some pods, or returns nil. It leaves the state as it found it.
func (s *state) repair(start pass, steps *meter.Meter, random *rand.Rand) []step {
	free, r := s.free, &repairer{state: s, steps: steps, random: random}
	r.begin(start)
	isMended := r.overfill(start.left) && r.mend()
	placement := r.placement()
	s.undo(placement)
	if s.free = free; !isMended {
		return nil
	}
	return s.inOrderOfCreation(placement)
}

// begin takes over the room of the nodes, and puts the pods of a pass on them.
func (r *repairer) begin(start pass) {
	r.scale = make([]float64, len(r.resources))
	r.bins = xslices.Map(r.free, func(free []int64) bin {
		return bin{room: xslices.Map(free, func(amount int64) int64 { return max(amount, 0) }), weight: slices.Repeat([]float64{1}, len(free))}
	})
	r.free = xslices.Map(r.free, func(free []int64) []int64 { return slices.Repeat([]int64{cluster.Unlimited}, len(free)) })
	for _, m := range start.steps {
		r.put(m.group, m.node)
	}
	groups := xslices.Unique(append(xslices.Map(start.steps, func(m step) *group { return m.group }), r.having(start.left)...))
	for i := range r.scale {
		total := 1.0
		for _, g := range groups {
			total += float64(g.requests[i])
		}
		r.scale[i] = float64(len(groups)) / total
	}
}

func (r *repairer) put(g *group, node int) {
	r.add(g, node, 1)
	b := &r.bins[node]
	b.pods, b.bundles = append(b.pods, g), nil
	wasOverfull := b.isOverfull()
	for i, amount := range g.requests {
		b.room[i] -= amount
	}
	if b.isOverfull() && !wasOverfull && !slices.Contains(r.overfull, node) {
		r.overfull = append(r.overfull, node)
	}
}

func (r *repairer) take(g *group, node int) {
	r.add(g, node, -1)
	b := &r.bins[node]
	b.pods, b.bundles = withoutLast(b.pods, g), nil
	for i, amount := range g.requests {
		b.room[i] += amount
	}
}

func (b *bin) isOverfull() bool { return slices.Min(b.room) < 0 }

func (r *repairer) placement() (steps []step) {
	for node, b := range r.bins {
		for _, g := range b.pods {
			steps = append(steps, step{g, node, placed})
		}
	}
	return steps
}

// overfill puts each of some pods where it adds the least excess, and reports whether each passes the filters somewhere.
func (r *repairer) overfill(left demand) bool {
	var pods []*group
	for _, g := range r.partnersFirst(r.having(left)) {
		pods = append(pods, slices.Repeat([]*group{g}, left[g.id])...)
	}
	none := make([]int64, len(r.resources))
	return len(retry(pods, func(g *group) bool {
		if g.awaitsTurn() || !r.clock.allows(len(g.usable.list)) {
			return false
		}
		f, best, least := r.filter(g), NoNode, 0.0
		for _, n := range g.usable.list {
			b := &r.bins[n]
			if added := r.excess(b, none, g.requests) - r.excess(b, none, none); (best == NoNode || added < least) && f.passes(int(n)) {
				best, least = int(n), added
			}
		}
		if best != NoNode {
			r.put(g, best)
		}
		return best != NoNode
	})) == 0
}

// excess is what a node would cost if it gave some requests and got others. Any excess costs as much as half a pod,
// so that it is gathered on few nodes.
func (r *repairer) excess(b *bin, gives, gets []int64) (cost float64) {
	for i, room := range b.room {
		if over := gets[i] - gives[i] - room; over > 0 {
			cost += b.weight[i] * (0.5 + float64(over)*r.scale[i])
		}
	}
	return cost
}

// mend reports whether it has left no node overfull.
func (r *repairer) mend() bool {
	for len(r.overfull) > 0 {
		i := r.random.IntN(len(r.overfull))
		node := r.overfull[i]
		if b := &r.bins[node]; !b.isOverfull() {
			r.overfull = slices.Delete(r.overfull, i, i+1)
		} else if !r.steps.Spend(1) {
			return false
		} else if e, found := r.bestExchange(node); found {
			r.carryOut(e)
		} else {
			for i, room := range b.room {
				if room < 0 {
					b.weight[i]++
				}
			}
		}
	}
	return true
}

// takePassing takes each step once its pod has its turn and passes the filters, until none is left that does.
func (s *state) takePassing(steps []step, hasTurn func(*group) bool) (taken, left []step) {
	left = retry(slices.Clone(steps), func(m step) bool {
		if f := s.filter(m.group); !hasTurn(m.group) || !f.passes(m.node) {
			return false
		}
		s.add(m.group, m.node, 1)
		taken = append(taken, m)
		return true
	})
	return taken, left
}

// inOrderOfCreation looks for an order in which the scheduler accepts a placement, or returns nil. It leaves the state as it found it.
func (s *state) inOrderOfCreation(placement []step) []step {
	slices.SortStableFunc(placement, func(a, b step) int { return a.group.id - b.group.id })
	taken, left := s.takePassing(placement, func(g *group) bool { return !g.awaitsTurn() && s.clock.allows(1) })
	if s.undo(taken); len(left) > 0 {
		return nil
	}
	return taken
}

// retry drops the items that pass a test, again and again until none does, and returns the rest.
func retry[T any](items []T, passes func(T) bool) []T {
	for before := -1; before != len(items); {
		before = len(items)
		items = slices.DeleteFunc(items, passes)
	}
	return items
}
