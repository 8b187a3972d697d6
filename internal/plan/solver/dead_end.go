package solver

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
)

// This file finds the ways in which pods that fit can be stranded all the same.

// deadEnd imitates the real scheduler, which takes the best node for each pod in turn and never moves one.
// It reports an order of creation in which a pod is left pending.
func (p *planner) deadEnd(s *state, wanted demand) diag.List {
	given, reversed := s.having(wanted), s.having(wanted)
	slices.SortStableFunc(reversed, func(a, b *group) int { return b.groups[0].id - a.groups[0].id })
	const affordable = 1 << 21 // pods times nodes
	rotations := min(max(affordable/max(wanted.sum()*len(s.nodes), 1), 1), len(s.nodes), 8)
	for rotation := 0; rotation < rotations && !p.isTerse && !p.timed.Spent(); rotation++ {
		for _, order := range [][]*group{given, reversed} {
			order = moveFirst(order, func(g *group) bool { return g.Kind.OnePerNode }) // a node has them from its start
			steps, left := s.greedy(order, wanted, scoring{rotation: rotation, preempt: true})
			s.undo(steps)
			if stuck := xslices.Filter(s.having(left), func(g *group) bool { return g.owner.Applied }); len(stuck) > 0 && !p.isLate() {
				return diag.List{p.explainDeadEnd(s, steps, stuck[0])}
			}
		}
	}
	return nil
}

func (p *planner) explainDeadEnd(s *state, steps []step, stuck *group) diag.Diagnostic {
	p.crowded = true
	var moves []string
	for _, m := range steps {
		if m.kind == placed {
			moves = append(moves, m.group.Name+" on "+s.nodes[m.node].Name)
		}
	}
	d := code.DeadEnd.Warning(stuck.At, "the pods fit, but the scheduler never moves one: once it has put %s, a pod of %s has nowhere to go",
		spell.List(moves, "and"), stuck.Workload).
		WithHelp("create %s first or give it a higher priority, steer the others away from what it needs, or add a node", stuck.Name)
	d.Related = xslices.Unique(xslices.Map(stuck.required(), (*counter).related))
	return d
}
