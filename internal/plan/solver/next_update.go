package solver

import (
	"maps"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
)

// nextUpdate returns an update that changes nothing but the revision, from the pods that the workload has now.
func (w *workload) nextUpdate() *update {
	return w.newUpdate([]*group{w.next}, counts{w.current.groups[0].size}, xslices.Filter(w.groups(), func(g *group) bool { return g.placed > 0 }), nil)
}

// nextUpdates tries a later update of each workload that starts new pods beside its old ones, one at a time.
func (p *planner) nextUpdates(s *state) (found diag.List) {
	var stuck []stuckUpdate
	var unsettled []*workload
	for _, w := range s.workloads {
		if w.next == nil || podsOf(w.groups()) == 0 || p.isStuck[w] {
			continue
		}
		u := w.nextUpdate()
		release := s.holdNext(u)
		switch r := p.roll(s, u); r.verdict {
		case Impossible:
			stuck = append(stuck, stuckUpdate{update: u, rollout: r})
		case Unknown:
			unsettled = append(unsettled, w)
		case Fits:
			found.Add(p.attachedElsewhere(s, []*update{u})...)
		}
		release()
	}
	isAlwaysStuck := p.alwaysStuck(s, stuck)
	for _, u := range stuck {
		if !p.allows(len(s.nodes)) {
			unsettled = append(unsettled, u.workload)
			continue
		}
		release := s.holdNext(u.update)
		found.Add(p.explainNextUpdate(s, u, isAlwaysStuck[u.update]))
		release()
	}
	if len(unsettled) > 0 {
		found.Add(p.outOfTime(unsettled[0].At, "the rollout of "+spell.List(xslices.Map(unsettled, (*workload).String), "and")))
	}
	return found
}

// holdNext holds the pods of a next update to the disks of the present ones, until the function is called that it returns.
func (s *state) holdNext(u *update) (release func()) {
	return s.hold(u.next, int(u.old[0].on[0]), (*volume).outlivesPod)
}

// severity is that of a finding about an update. One that only might come, of a workload that the change leaves as it
// runs, is no fault of the change.
func (u *update) severity() diag.Severity {
	if u.fresh[0] == u.next && podsOf(u.current.groups) == 0 {
		return diag.Note
	}
	return diag.Warning
}

func (p *planner) explainNextUpdate(s *state, u stuckUpdate, isAlwaysStuck bool) diag.Diagnostic {
	switch {
	case len(u.existing) > 0:
		return p.explainStuck(s, u, u.severity(), "an update of %s cannot finish from where its pods then are")
	case isAlwaysStuck:
		return p.explainStuck(s, u, diag.Error, "an update of %s cannot finish")
	}
	return p.explainStuck(s, u, diag.Warning, "an update of %s can hang, depending on where the pods land")
}

// alwaysStuck returns those updates of new workloads that it can prove stuck wherever the change puts the pods.
func (p *planner) alwaysStuck(s *state, stuck []stuckUpdate) map[*update]bool {
	stuck = xslices.Filter(stuck, func(u stuckUpdate) bool { return len(u.existing) == 0 && len(s.victimsOf(u.fresh)) == 0 })
	if len(stuck) == 0 || slices.ContainsFunc(p.history, func(m step) bool { return m.kind == preempted }) {
		return nil
	}
	for _, u := range stuck {
		defer s.holdNext(u.update)()
	}
	added := removal(xslices.Filter(s.groups, func(g *group) bool { return g.stored == nil })...)
	s.replay(added)
	defer s.undo(added)
	defer p.halve()()
	all, proved := s.wanted(), map[*update]bool{}
	isAffordable := len(all)*len(s.nodes) <= 1<<20
	for _, u := range stuck {
		// Leaving out the pods that cannot help makes it only easier, and much quicker.
		few := all.only(s.withDependencies(slices.Concat(u.old, u.fresh)))
		tries := []demand{few}
		if isAffordable && len(few) < len(all) {
			tries = append(tries, all)
		}
		proved[u.update] = slices.ContainsFunc(tries, u.lacksRoomBeside(s)) ||
			slices.ContainsFunc(tries, func(wanted demand) bool { return p.isStuckAfterEvery(s, u.update, wanted) })
	}
	return proved
}

// lacksRoomBeside returns a test by counting, for an update whose first new pod must run beside all the old ones.
func (u *update) lacksRoomBeside(s *state) func(demand) bool {
	return func(wanted demand) bool {
		if u.unavailable > 0 {
			return false
		}
		oneMore := maps.Clone(wanted)
		oneMore[u.next.id] = 1
		return len(s.shortages(oneMore, u.fresh)) > 0
	}
}

// isStuckAfterEvery reports whether a brief search finds no placement of some pods after which the update finishes.
func (p *planner) isStuckAfterEvery(s *state, u *update, wanted demand) bool {
	if p.timed.Spent() {
		return false
	}
	x := newSearcher(p, s, append(s.having(wanted), u.next), s.briefSteps())
	return x.findPlacement(wanted, func() bool { return p.roll(s, u).verdict != Impossible }) == Impossible
}
