package solver

import (
	"cmp"
	"math"
	"slices"
)

// scoring is how a greedy pass chooses among the nodes that pass.
type scoring struct {
	pack      bool // fill nodes up, whatever is preferred
	lookAhead bool // leave room for the pods that are still to come, which the real scheduler never does
	rotation  int  // of equally good nodes, which to take
}

// greedyWithRetries tries greedy passes, each time moving what was left over to the front. It returns the moves,
// or the groups that were left over at best.
func (p *planner) greedyWithRetries(s *state, wanted counts) (bindings []binding, stuck []*group) {
	order, fewest := s.hardestFirst(wanted), math.MaxInt
	const passes = 8
	for pass := 0; pass < passes && (pass == 0 || !p.late()); pass++ {
		bindings, left := s.greedy(s.partnersFirst(order), wanted, scoring{pack: pass >= 2 && pass%2 == 0, lookAhead: true, rotation: pass})
		s.undo(bindings)
		if left.sum() == 0 {
			return bindings, nil
		}
		if left.sum() < fewest {
			fewest, stuck = left.sum(), s.having(left)
		}
		slices.SortStableFunc(order, func(a, b *group) int { return min(left[b.id], 1) - min(left[a.id], 1) })
	}
	return nil, stuck
}

// hardestFirst puts the groups with the least choice first, and then the largest.
func (s *state) hardestFirst(wanted counts) []*group {
	order := s.having(wanted)
	slack, size := make([]float64, len(s.groups)), make([]float64, len(s.groups))
	for _, g := range order {
		capacity := s.capacity(g, wanted[g.id])
		slack[g.id] = min(float64(capacity.sum())/float64(wanted[g.id]), 8)
		if node := slices.IndexFunc(capacity, func(room int) bool { return room > 0 }); node >= 0 {
			size[g.id] = s.utilization(g, node)
		}
	}
	slices.SortStableFunc(order, func(a, b *group) int {
		return cmp.Or(cmp.Compare(math.Floor(slack[a.id]), math.Floor(slack[b.id])), cmp.Compare(size[b.id], size[a.id]))
	})
	return order
}

// partnersFirst moves each group's partners, wished for or needed, in front of it.
func (s *state) partnersFirst(order []*group) (sorted []*group) {
	todo := make([]bool, len(s.groups))
	for _, g := range order {
		todo[g.id] = true
	}
	var visit func(*group)
	visit = func(g *group) {
		if !todo[g.id] {
			return
		}
		todo[g.id] = false
		for _, c := range slices.Concat(g.affinity, g.preferred) {
			for _, partner := range c.members {
				if c.weight >= 0 || !slices.ContainsFunc(partner.preferred, func(back *counter) bool { return back.has(g) }) {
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
// once others have been placed. The moves stay made.
func (s *state) greedy(order []*group, wanted counts, t scoring) (bindings []binding, left counts) {
	left = slices.Clone(wanted)
	for placed := -1; placed < len(bindings); {
		placed = len(bindings)
		for _, g := range order {
			for ; left[g.id] > 0; left[g.id]-- {
				node := s.bestNode(g, left, t)
				if node < 0 {
					break
				}
				s.add(g, node, 1)
				bindings = append(bindings, binding{g, node})
			}
		}
	}
	return bindings, left
}

// bestNode returns the node that passes with the highest score, or -1.
func (s *state) bestNode(g *group, left counts, t scoring) int {
	f := s.filter(g)
	var waiting []*counter // the terms of pods that will need this one
	for _, c := range g.countedBy {
		if t.lookAhead && left[c.owner.id] > 0 && c.owner != g && slices.Contains(c.owner.affinity, c) {
			waiting = append(waiting, c)
		}
	}
	best, bestScore := -1, math.Inf(-1)
	for i := range s.nodes {
		node := (i + t.rotation*(1+len(s.nodes)/7)) % len(s.nodes)
		if !f.passes(node) {
			continue
		}
		score := s.utilization(g, node)
		if !t.pack {
			score = float64(s.preferenceScore(g, node)) - score - s.crowding(g, node)
		}
		for _, c := range waiting {
			if c.at(node) == 0 && (!c.perNode || s.available(c.owner, node)) {
				score += 1e6
			}
		}
		if score > bestScore {
			best, bestScore = node, score
		}
	}
	return best
}

func (s *state) preferenceScore(g *group, node int) (score int) {
	if g.nodeScore != nil {
		score = g.nodeScore[node]
	}
	for _, c := range g.preferred {
		score += c.weight * int(c.at(node))
	}
	return score
}

// utilization returns the largest part of what is free on a node that the pod would take, from 0 to 1.
func (s *state) utilization(g *group, node int) (most float64) {
	for r, amount := range g.requests {
		if amount > 0 {
			most = max(most, float64(amount)/float64(s.free[node][r]))
		}
	}
	return most / 2
}

// crowding is below any weight. It sets a workload's pods on different nodes, as the scheduler does by default.
func (s *state) crowding(g *group, node int) float64 {
	crowd := float64(len(s.pods[node])) / 64
	for _, other := range s.pods[node] {
		if other == g {
			crowd++
		}
	}
	return crowd / (1 + crowd) / 2
}
