package solver

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
)

// ceiling returns the priority below which the group's pods may evict others.
func (s *state) ceiling(g *group) int32 {
	if g.NeverPreempts {
		return s.lowest
	}
	return g.Priority
}

// preempt chooses, as the scheduler does, the node where the least important victims make room for a pod that has
// none. It returns -1 if there is no such node, and leaves the state as it found it.
func (s *state) preempt(g *group) (victims []step, best int) {
	best = -1
	if s.ceiling(g) <= s.lowest || !g.checkAdmission(stop) {
		return nil, best
	}
	choices := 0
	for _, node := range g.usable.list {
		these := s.victimsOn(g, int(node))
		if len(these) == 0 {
			continue
		}
		if best < 0 || cmp.Or(cmp.Compare(these[0].group.Priority, victims[0].group.Priority), len(these)-len(victims)) < 0 {
			victims, best = these, int(node)
		}
		if choices++; choices == sample {
			break
		}
	}
	return victims, best
}

// victimsOn takes all the pods of lower priority off a node, and gives back each that leaves room, the most important first.
func (s *state) victimsOn(g *group, node int) (victims []step) {
	var lower []step
	for _, other := range s.pods[node] {
		if other.Priority < g.Priority {
			lower = append(lower, step{other, node, preempted})
		}
	}
	if len(lower) == 0 {
		return nil
	}
	slices.SortStableFunc(lower, func(a, b step) int { return cmp.Compare(b.group.Priority, a.group.Priority) })
	passes := func() bool {
		f := s.filter(g)
		return f.passes(node)
	}
	if s.replay(lower); !passes() {
		s.undo(lower)
		return nil
	}
	for _, m := range lower {
		if s.add(m.group, node, 1); !passes() {
			s.add(m.group, node, -1)
			victims = append(victims, m)
		}
	}
	s.undo(victims)
	return victims
}

// neverPreempts reports whether a brief search proves that no order and no choice of nodes brings one of the wanted pods
// to evict another. That is so of a pod whose partners would be its victims.
func (p *planner) neverPreempts(s *state, wanted demand) bool {
	groups := s.having(wanted)
	if len(groups)*len(s.nodes) > smallSearch {
		return false
	}
	x := newSearcher(p, s, groups, s.briefSteps())
	x.distinguish(s.victimsOf(groups))
	var evicts func() bool
	evicts = func() bool {
		return x.visit() && slices.ContainsFunc(groups, func(g *group) bool {
			if x.gaveUp || g.placed == wanted[g.id] || g.awaitsTurn() {
				return false
			}
			if nodes := x.candidates(g); len(nodes) > 0 {
				return slices.ContainsFunc(nodes, func(node int) bool { return x.try(g, node, 1, evicts) })
			}
			_, node := s.preempt(g)
			return node >= 0
		})
	}
	return !evicts() && !x.gaveUp
}

// isKept reports whether the group's pods exist, and are not on their way out.
func (g *group) isKept() bool { return g.stored != nil && !g.isOutdated() && !g.isTerminating() }

// isReplaced reports whether the controller creates another such pod, for any node, once one has gone.
func (g *group) isReplaced() bool {
	return g.stored == nil || g.isKept() && !g.Kind.OnePerNode && (!g.Kind.Bare || g.owner.Controlled) && g.NodeName == ""
}

// wantAgain adds the victims that are replaced to the pods that are left to place, and returns their groups.
func (s *state) wantAgain(steps []step, left demand) (groups []*group) {
	for _, m := range steps {
		if m.kind == preempted && m.group.isReplaced() {
			s.constrain(m.group.revision)
			left[m.group.id]++
			groups = append(groups, m.group)
		}
	}
	return groups
}

// evictedForGood returns how many of each group's pods the steps have evicted, and not placed again.
func (s *state) evictedForGood(steps []step) demand {
	missing := demand{}
	for _, m := range steps {
		if g := m.group; g.isKept() && m.kind != deleted {
			missing[g.id] -= int(m.by())
		}
	}
	return missing
}

// displacesApplied reports whether the steps cost an applied workload a pod that it had.
func (s *state) displacesApplied(steps []step) bool {
	return slices.ContainsFunc(s.having(s.evictedForGood(steps)), func(g *group) bool { return g.owner.Applied })
}

// preemptions tells of each workload that the steps place by evicting pods that run.
func (s *state) preemptions(steps []step) (found diag.List) {
	type eviction struct {
		step
		by *group
	}
	var evictions []eviction
	var preemptor *group
	for _, m := range slices.Backward(steps) {
		if m.kind == placed {
			preemptor = m.group
		} else if m.kind == preempted && m.group.isKept() {
			evictions = append(evictions, eviction{m, preemptor})
		}
	}
	if len(evictions) == 0 {
		return nil
	}
	missing := s.evictedForGood(steps)
	for _, all := range xslices.GroupBy(evictions, func(e eviction) *workload { return e.by.owner }) {
		victims := xslices.Unique(xslices.Map(all, func(e eviction) *group { return e.group }))
		nodes := xslices.SortedUnique(xslices.Map(all, func(e eviction) string { return s.nodes[e.node].Name }))
		severity, fate := diag.Note, "each finds another node"
		if homeless := xslices.Filter(victims, func(g *group) bool { return missing[g.id] > 0 }); len(homeless) > 0 {
			severity, fate = diag.Warning, fmt.Sprintf("%s cannot get every pod back", names(homeless))
		} else if c := wideAntiAffinity(all[0].by, victims); c != nil {
			severity, fate = diag.Warning, "the scheduler reserves only one node for it, so they may come straight back to that "+c.noun()+" and be evicted again, without end"
		}
		d := code.Preemption.At(severity, all[0].by.At, "%s gets its room by evicting %s of lower priority, of %s on %s; %s",
			all[0].by.Workload, spell.Count(len(all), "pod"), names(victims), spell.List(nodes, "and"), fate)
		found.Add(d.WithHelp("add room if those pods must not stop; the scheduler may choose other victims"))
	}
	return found
}

// wideAntiAffinity returns a counter that keeps g out of every domain of several nodes that holds one of some others.
func wideAntiAffinity(g *group, others []*group) *counter {
	for _, c := range g.antiAffinity {
		if !c.perNode && slices.ContainsFunc(others, c.has) {
			return c
		}
	}
	return nil
}
