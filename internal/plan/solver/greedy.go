package solver

import (
	"cmp"
	"math"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
)

// scoring is how a greedy pass chooses among the nodes that pass.
type scoring struct {
	pack      bool // fill nodes up, whatever is preferred
	lookAhead bool // leave room for the pods that are still to come, which the real scheduler never does
	rotation  int  // which of equally good nodes to take
}

// greedyWithRetries tries greedy passes, each time moving what was left over to the front. It returns the bindings,
// or the groups that were left over at best.
func (p *planner) greedyWithRetries(s *state, wanted counts) (bindings []binding, stuck []*group) {
	order, fewest := s.hardestFirst(wanted), math.MaxInt
	const passes = 8
	for pass := 0; pass < passes && (pass == 0 || !p.timed.Spent()); pass++ {
		bindings, left := s.greedy(s.partnersFirst(order), wanted, scoring{pack: pass >= 2 && pass%2 == 0, lookAhead: true, rotation: pass})
		s.undo(bindings)
		if left.sum() == 0 {
			return bindings, nil
		}
		if left.sum() < fewest {
			fewest, stuck = left.sum(), s.having(left)
		}
		order = moveFirst(order, func(g *group) bool { return left[g.id] > 0 })
	}
	return nil, stuck
}

// moveFirst returns the items that pass a test and then the rest, each in their order.
func moveFirst[T any](items []T, test func(T) bool) []T {
	return slices.Concat(xslices.Partition(items, test))
}

// hardestFirst puts the groups with the least choice first, and then the largest.
func (s *state) hardestFirst(wanted counts) []*group {
	order := s.having(wanted)
	slack, size := make([]int, len(s.groups)), make([]float64, len(s.groups))
	for _, g := range order {
		pods := wanted.of(g.revision).sum()
		capacity := s.capacity(g, pods)
		slack[g.id] = min(capacity.sum()/pods, 8)
		if node := slices.IndexFunc(capacity, func(room int) bool { return room > 0 }); node >= 0 {
			size[g.id] = s.utilization(g, node)
		}
	}
	slices.SortStableFunc(order, func(a, b *group) int {
		return cmp.Or(slack[a.id]-slack[b.id], cmp.Compare(size[b.id], size[a.id]))
	})
	return order
}

// partnersFirst moves each group's partners, required or preferred, and its earlier replicas in front of it.
func (s *state) partnersFirst(order []*group) (sorted []*group) {
	todo := make([]bool, len(s.groups))
	for _, g := range order {
		todo[g.id] = true
	}
	var visit func(*group)
	visit = func(g *group) {
		if g == nil || !todo[g.id] {
			return
		}
		todo[g.id] = false
		visit(g.previous)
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
// once others have been placed. The pods stay on their nodes.
func (s *state) greedy(order []*group, wanted counts, how scoring) (bindings []binding, left counts) {
	left = slices.Clone(wanted)
	for placed := -1; placed < len(bindings); {
		placed = len(bindings)
		for _, g := range order {
			for left[g.id] > 0 && !g.awaitsTurn() {
				node := s.bestNode(g, left, how)
				if node < 0 {
					break
				}
				s.add(g, node, 1)
				left[g.id]--
				bindings = append(bindings, binding{g, node})
			}
		}
	}
	return bindings, left
}

// bestNode returns the node that passes with the highest score, or -1.
func (s *state) bestNode(g *group, left counts, how scoring) int {
	f := s.filter(g)
	var waiting []*counter // the terms of pods that will need this one
	for _, c := range g.countedBy {
		if how.lookAhead && left[c.owner.id] > 0 && c.owner != g && c.isAffinity() {
			waiting = append(waiting, c)
		}
	}
	best, bestScore := -1, math.Inf(-1)
	for i := range s.nodes {
		node := (i + how.rotation*(1+len(s.nodes)/7)) % len(s.nodes)
		if !f.passes(node) {
			continue
		}
		score := s.utilization(g, node)
		if !how.pack {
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

func (s *state) preferenceScore(g *group, node int) int {
	score := g.nodeScore[node]
	for _, c := range g.preferred {
		score += c.weight * int(c.at(node))
	}
	return score
}

// utilization scores, from 0 to 0.5, the largest part of a node's free resources that the pod would take.
func (s *state) utilization(g *group, node int) (most float64) {
	for r, amount := range g.requests {
		if amount > 0 {
			most = max(most, float64(amount)/float64(s.free[node][r]))
		}
	}
	return most / 2
}

// crowding scores below any weight. It puts a workload's pods on different nodes, as the scheduler does by default.
func (s *state) crowding(g *group, node int) float64 {
	crowd := float64(len(s.pods[node])) / 64
	for _, other := range s.pods[node] {
		if other.revision == g.revision {
			crowd++
		}
	}
	return crowd / (1 + crowd) / 2
}

// deadEnd imitates the real scheduler, which takes the best node for each pod in turn and never moves one.
// It reports an order of creation in which a pod is left pending.
func (p *planner) deadEnd(s *state) diag.List {
	wanted := s.wanted()
	given, reversed := s.having(wanted), s.having(wanted)
	slices.SortStableFunc(reversed, func(a, b *group) int { return b.groups[0].id - a.groups[0].id })
	const affordable = 1 << 21 // pods times nodes
	rotations := min(max(affordable/max(wanted.sum()*len(s.nodes), 1), 1), len(s.nodes), 8)
	for rotation := 0; rotation < rotations && !p.timed.Spent(); rotation++ {
		for _, order := range [][]*group{given, reversed} {
			order = moveFirst(order, func(g *group) bool { return g.Kind.OnePerNode }) // a node has them from its start
			bindings, left := s.greedy(order, wanted, scoring{rotation: rotation})
			s.undo(bindings)
			if stuck := s.having(left); len(stuck) > 0 {
				return diag.List{s.explainDeadEnd(bindings, stuck[0])}
			}
		}
	}
	return nil
}

func (s *state) explainDeadEnd(bindings []binding, stuck *group) diag.Diagnostic {
	steps := xslices.Map(bindings, func(b binding) string { return b.group.Name + " on " + s.nodes[b.node].Name })
	d := code.DeadEnd.Warning(stuck.At, "the pods fit, but the scheduler never moves one: once it has put %s, a pod of %s has nowhere to go",
		spell.List(steps, "and"), stuck.Workload).
		WithHelp("create %s first or give it a higher priority, steer the others away from what it needs, or add a node", stuck.Name)
	d.Related = xslices.Unique(xslices.Map(stuck.required(), (*counter).related))
	return d
}
