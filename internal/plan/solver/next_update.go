package solver

import (
	"maps"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/xslices"
)

// nextUpdate returns an update that changes nothing but the revision, from the pods that the workload has now.
func (w *workload) nextUpdate() *update {
	return w.newUpdate([]*group{w.next}, counts{w.current.groups[0].size}, xslices.Filter(w.groups(), func(g *group) bool { return g.placed > 0 }), nil)
}

// nextUpdates tries a later update of each workload that starts new pods beside its old ones, one at a time.
func (p *planner) nextUpdates(s *state) (found diag.List) {
	for _, w := range s.workloads {
		if w.next == nil || podsOf(w.groups()) == 0 || p.isStuck[w] {
			continue
		}
		u := w.nextUpdate()
		release := s.hold(w.next, int(u.old[0].on[0]), (*volume).outlivesPod)
		switch r := p.roll(s, u); r.verdict {
		case Impossible:
			found.Add(p.explainNextUpdate(s, stuckUpdate{update: u, rollout: r}))
		case Unknown:
			found.Add(p.outOfTime(w.At, "the rollout of "+w.String()))
		case Fits:
			found.Add(p.attachedElsewhere(s, []*update{u})...)
		}
		release()
	}
	return found
}

// severity is that of a finding about an update. One that only might come, of a workload that the change leaves as it
// runs, is no fault of the change.
func (u *update) severity() diag.Severity {
	if u.fresh[0] == u.next && podsOf(u.current.groups) == 0 {
		return diag.Note
	}
	return diag.Warning
}

func (p *planner) explainNextUpdate(s *state, u stuckUpdate) diag.Diagnostic {
	switch {
	case len(u.existing) > 0:
		return p.explainStuck(s, u, u.severity(), "an update of %s cannot finish from where its pods then are")
	case p.isAlwaysStuck(s, u.update):
		return p.explainStuck(s, u, diag.Error, "an update of %s cannot finish")
	}
	return p.explainStuck(s, u, diag.Warning, "an update of %s can hang, depending on where the pods land")
}

// isAlwaysStuck reports whether it can prove that the update is stuck wherever the change puts the pods.
func (p *planner) isAlwaysStuck(s *state, u *update) bool {
	if len(s.victimsOf(u.fresh)) > 0 || slices.ContainsFunc(p.history, func(m step) bool { return m.kind == preempted }) {
		return false
	}
	added := removal(xslices.Filter(s.groups, func(g *group) bool { return g.stored == nil })...)
	s.replay(added)
	defer s.undo(added)
	// Leaving out the pods that cannot help makes it only easier, and much quicker.
	all, dependencies := s.wanted(), s.withDependencies(slices.Concat(u.old, u.fresh))
	if u.unavailable == 0 { // a new pod must then run beside all the old ones
		oneMore := maps.Clone(all)
		oneMore[u.next.id] = 1
		if len(s.shortages(oneMore.only(dependencies))) > 0 || !p.timed.Spent() && len(s.shortages(oneMore)) > 0 {
			return true
		}
	}
	if p.timed.Spent() {
		return false
	}
	stuckAfterEvery := func(wanted demand) bool {
		x := newSearcher(p, s, append(s.having(wanted), u.next), s.briefSteps())
		return x.findPlacement(wanted, func() bool { return p.roll(s, u).verdict != Impossible }) == Impossible
	}
	few := all.only(dependencies)
	return stuckAfterEvery(few) || few.sum() < all.sum() && stuckAfterEvery(all)
}
