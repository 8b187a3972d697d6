package solver

import (
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
)

// This file holds the proofs about states in which some pods may or may not go. They take all of those pods away, and
// lift each constraint that the pods could have helped to meet. What fails even then fails whichever of them go.

// relax takes away the pods that may go, and lifts from some groups the affinity, spread and order that rest on those
// or on the unsure. It returns the function that undoes this.
func (s *state) relax(groups, mayGo, unsure []*group) (restore func()) {
	doubtful, shaken := map[*group]bool{}, map[*workload]bool{}
	for _, g := range slices.Concat(mayGo, unsure) {
		doubtful[g], shaken[g.owner] = true, true
	}
	isDoubtful := func(c *counter) bool {
		return slices.ContainsFunc(c.members, func(m *group) bool { return doubtful[m] })
	}
	lifted := s.amend(groups, func(g *group) {
		if slices.ContainsFunc(g.affinity, isDoubtful) {
			g.affinity, g.selfAffine = nil, false
		}
		g.spreads = slices.DeleteFunc(slices.Clone(g.spreads), isDoubtful)
		if shaken[g.owner] {
			g.previous = nil
		}
	})
	gone := removal(xslices.Unique(mayGo)...)
	s.replay(gone)
	return func() {
		s.undo(gone)
		lifted()
	}
}

// amend edits what some groups ask of a node, for a trial. It returns the function that undoes this.
func (s *state) amend(groups []*group, edit func(*group)) (restore func()) {
	before, revisions := xslices.Map(groups, func(g *group) group { return *g }), revisionsOf(groups)
	merged := xslices.Map(revisions, func(r *revision) *group { return r.merged })
	for _, g := range groups {
		edit(g)
	}
	for _, r := range revisions {
		s.merge(r)
	}
	return func() {
		for i, g := range groups {
			b := &before[i]
			g.affinity, g.selfAffine, g.antiAffinity, g.spreads = b.affinity, b.selfAffine, b.antiAffinity, b.spreads
			g.previous, g.volumes, g.usable = b.previous, b.volumes, b.usable
		}
		for i, r := range revisions {
			r.merged = merged[i]
		}
	}
}

// victimsOf returns the groups that exist, and whose pods one of these groups may evict.
func (s *state) victimsOf(groups []*group) []*group {
	ceiling := s.lowest
	for _, g := range groups {
		ceiling = max(ceiling, s.ceiling(g))
	}
	if ceiling == s.lowest {
		return nil
	}
	return xslices.Filter(s.groups, func(g *group) bool { return g.stored != nil && g.placed > 0 && g.Priority < ceiling })
}

// refuteDespite tries to prove that the pods do not fit, whichever pods of lower priority they evict and whichever of
// some others go. It takes each priority with those below it, since no pod can count on room that another's victim leaves.
func (p *planner) refuteDespite(s *state, wanted demand, mayGo []*group) (outcome, bool) {
	groups := s.having(wanted)
	for _, level := range xslices.SortedUnique(xslices.Map(groups, s.ceiling)) {
		some := wanted.only(s.withDependencies(xslices.Filter(groups, func(g *group) bool { return s.ceiling(g) <= level })))
		victims := s.victimsOf(s.having(some))
		for _, g := range victims {
			if g.owner.Applied && g.isReplaced() && g.owner.excess() == 0 && s.couldReturn(g) {
				some[g.id] = g.placed
			}
		}
		restore := s.relax(s.having(some), slices.Concat(victims, mayGo), nil)
		o := p.solve(s, some)
		restore()
		if o.verdict != Impossible {
			continue
		}
		for i := range o.proofs {
			if len(victims) > 0 && o.proofs[i].groups[0].Refusal == nil {
				o.proofs[i].text += ", even with every pod of lower priority evicted"
			}
		}
		return o, true
	}
	return outcome{}, false
}

// couldReturn reports whether each pod of the group could be placed where it is, whichever other pods had gone.
func (s *state) couldReturn(g *group) bool {
	s.constrain(g.revision)
	return len(g.affinity)+len(g.spreads) == 0 && !slices.ContainsFunc(removal(g), func(m step) bool {
		s.add(g, m.node, -1)
		defer s.add(g, m.node, 1)
		return !s.available(g, m.node)
	})
}

// isStuckForCertain reports whether an update cannot finish, whatever the rest of the change does first, and
// whichever of some more pods go.
func (p *planner) isStuckForCertain(s *state, u *update, mayGo []*group) bool {
	var mayCome []*group
	mayGo = slices.Concat(mayGo, s.terminating(), s.victimsOf(u.fresh))
	for _, g := range s.groups {
		if g.owner != u.workload && g.isOutdated() {
			mayGo = append(mayGo, g)
		} else if g.owner != u.workload && g.replicas > 0 {
			mayCome = append(mayCome, g)
		}
	}
	defer s.relax(u.fresh, mayGo, mayCome)()
	if p.roll(s, u).verdict != Impossible {
		return false
	}
	scaled := s.scaleOldUp([]*update{u}, scoring{})
	defer s.undo(scaled)
	return len(scaled) == 0 || p.roll(s, u).verdict == Impossible
}
