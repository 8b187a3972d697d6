package solver

import (
	"maps"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/xslices"
)

// This file follows a change from the pods that run to its end. All of its controllers work at once, so it is tried in
// several orders.

// manner is one order of a change.
type manner struct {
	updatesFirst  bool // and only then the pods that are simply added
	withoutOld    bool // a higher count adds no pod of the old revision first
	withoutSearch bool
	rotation      int
}

// course is how far a change gets.
type course struct {
	steps      []step
	isFinished bool
	stuck      []stuckUpdate
	pending    []*group // of the pods that are added
	stalled    []stuckUpdate
}

// stuckUpdate is an update, with the steps of the change before it and its own.
type stuckUpdate struct {
	*update
	rollout
	before []step
}

// change returns the steps of a way in which the change finishes, if it finds one, and what may go wrong.
// It starts after the scale-down, and leaves the state as it found it.
func (p *planner) change(s *state, shrinking []*group) (steps []step, found diag.List) {
	if found = p.blockedByPending(s); len(found) > 0 {
		return nil, found
	}
	if len(s.outdated()) == 0 {
		if found = p.deadEnd(s, s.wanted()); len(found) == 0 && slices.ContainsFunc(s.groups, func(g *group) bool { return g.stored != nil || len(g.volumes) > 0 }) {
			found = p.mayHang(s)
		}
		return nil, found
	}
	first := p.run(s, manner{})
	if first.isFinished {
		if found = p.mayHang(s); len(found) == 0 {
			found = p.explainCourse(s, p.run(s, manner{updatesFirst: true, withoutSearch: true, rotation: 1}), nil)
		}
		for _, u := range first.stalled {
			if p.allows(len(s.nodes) + len(u.before)) {
				found.Add(p.explainStall(s, u))
			}
		}
		return first.steps, append(found, p.attachedElsewhere(s, s.changes())...)
	}
	for _, how := range []manner{{withoutOld: true}, {updatesFirst: true}, {updatesFirst: true, withoutOld: true}} {
		if c := p.run(s, how); c.isFinished {
			return c.steps, p.explainCourse(s, first, nil)
		}
	}
	steps, verdict := p.runExactly(s, shrinking)
	mayGo := shrinking
	if slices.ContainsFunc(first.steps, func(m step) bool { return m.kind == preempted }) { // other victims may be chosen
		mayGo = slices.Concat(mayGo, s.victimsOf(s.having(s.wanted())))
	}
	return steps, p.explainCourse(s, first, func(u *update) bool {
		return verdict != Fits && (verdict == Impossible && len(first.stuck) == 1 || p.isStuckForCertain(s, u.change(), mayGo))
	})
}

// changes returns the updates that have something to do.
func (s *state) changes() (updates []*update) {
	for _, w := range s.workloads {
		if w.Applied {
			if u := w.change(); !u.isDone() {
				updates = append(updates, u)
			}
		}
	}
	return updates
}

// recreate deletes the old pods of the workloads that stop them all first. They stay deleted.
func (s *state) recreate() []step {
	steps := removal(xslices.Filter(s.groups, func(g *group) bool { return g.isOutdated() && g.owner.strategy() == allAtOnce })...)
	s.replay(steps)
	return steps
}

// scaleOldUp does what a Deployment does whose count rises with its template: the old ReplicaSet gets the new count
// first. The pods stay on their nodes.
func (s *state) scaleOldUp(updates []*update, how scoring) (steps []step) {
	for _, u := range updates {
		if u.strategy == byReplicaSet && podsOf(u.kept) == 0 && podsOf(u.old) > 0 && podsOf(u.old) < u.Replicas {
			wanted := demand{}
			wanted[u.old[0].id] = u.Replicas - podsOf(u.old)
			s.constrain(u.old[0].revision)
			more, _ := s.greedy(u.old[:1], wanted, how)
			steps = append(steps, more...)
		}
	}
	return steps
}

// run takes each update whole, and tries again what is stuck once others have moved. It leaves the state as it found it.
func (p *planner) run(s *state, how manner) (c course) {
	c.steps = s.recreate()
	defer func() { s.undo(c.steps) }()
	additions, updates := xslices.Partition(s.changes(), func(u *update) bool { return u.strategy == allAtOnce })
	if !how.withoutOld {
		c.steps = append(c.steps, s.scaleOldUp(updates, scoring{})...)
	}
	left := demand{}
	for _, u := range additions {
		maps.Copy(left, u.wanted())
	}
	order := s.partnersFirst(s.hardestFirst(left))
	for round, before := 0, -1; round < 2 || before < len(c.steps); round++ {
		before = len(c.steps)
		if round > 0 || !how.updatesFirst {
			var added []step
			added, left = s.greedy(order, left, scoring{lookAhead: true, preempt: true, rotation: how.rotation})
			c.steps = append(c.steps, added...)
		}
		c.stuck = nil
		updates = slices.DeleteFunc(updates, func(u *update) bool {
			r := s.rollGreedily(u, scoring{preempt: true, rotation: how.rotation})
			if r.verdict == Impossible && !how.withoutSearch {
				r = p.roll(s, u)
			}
			if at := (stuckUpdate{u, r, slices.Clip(c.steps)}); r.verdict != Fits {
				c.stuck = append(c.stuck, at)
				return false
			} else if r.stalls {
				c.stalled = append(c.stalled, at)
			}
			s.replay(r.steps)
			c.steps, order = append(c.steps, r.steps...), append(order, s.wantAgain(r.steps, left)...)
			return true
		})
	}
	displaced := s.evictedForGood(c.steps)
	c.pending = xslices.Filter(s.groups, func(g *group) bool { return g.owner.Applied && left[g.id]+displaced[g.id] > 0 })
	c.isFinished = len(c.stuck)+len(c.pending) == 0
	return c
}

// runExactly searches every interleaving of a small change. It says impossible only if no pod may go that it leaves.
func (p *planner) runExactly(s *state, shrinking []*group) ([]step, Verdict) {
	steps := s.recreate()
	defer func() { s.undo(steps) }()
	updates := s.changes()
	if !s.isSmall(updates...) {
		return nil, Unknown
	}
	isSure := len(shrinking)+len(s.terminating())+len(s.victimsOf(s.having(s.wanted()))) == 0
	for {
		x := p.searchUpdates(s, updates, quickSteps)
		if x.finishes() {
			return slices.Concat(steps, x.path()), Fits
		}
		isSure = isSure && !x.gaveUp
		scaled := s.scaleOldUp(updates, scoring{})
		if steps = append(steps, scaled...); len(scaled) == 0 {
			break
		}
	}
	if isSure {
		return nil, Impossible
	}
	return nil, Unknown
}

// mayHang looks for choices of the controllers and the scheduler with which a change that can finish does not.
func (p *planner) mayHang(s *state) diag.List {
	if p.isTerse {
		return nil
	}
	before := s.recreate()
	updates := s.changes()
	scaled, steps, hangs := p.findHangWithOldPods(s, updates)
	before = append(before, scaled...)
	s.replay(steps)
	stuck := xslices.Filter(updates, func(u *update) bool { return hangs && !u.isDone() })
	c := course{steps: slices.Concat(before, steps)}
	for _, u := range stuck {
		if own, others := xslices.Partition(steps, func(m step) bool { return m.group.owner == u.workload }); podsOf(u.old) > 0 {
			c.stuck = append(c.stuck, stuckUpdate{u, rollout{verdict: Impossible, steps: own}, slices.Concat(before, others)})
		} else {
			c.pending = append(c.pending, u.creatable()...)
		}
	}
	s.undo(c.steps)
	return p.explainCourse(s, c, nil)
}

// findHangWithOldPods searches from the pods as they are, and then with those that a higher count adds to an old
// ReplicaSet, spread out and packed. If those lead to a hang, they stay on their nodes.
func (p *planner) findHangWithOldPods(s *state, updates []*update) (scaled, steps []step, hangs bool) {
	if steps, hangs = p.findHang(s, updates); hangs {
		return nil, steps, true
	}
	var searched []step
	for _, how := range []scoring{{}, {pack: true}} {
		if scaled = s.scaleOldUp(updates, how); len(scaled) > 0 && !slices.Equal(scaled, searched) {
			if steps, hangs = p.findHang(s, updates); hangs {
				return scaled, steps, true
			}
		}
		s.undo(scaled)
		searched = scaled
	}
	return nil, nil, false
}

// explainCourse reports what is left undone. Without a test of whether an update is stuck for certain, none is.
func (p *planner) explainCourse(s *state, c course, isCertain func(*update) bool) (found diag.List) {
	for _, u := range c.stuck {
		if !p.allows(len(s.nodes) + len(u.before)) {
			return nil
		} else if u.verdict == Unknown {
			found.Add(p.outOfTime(u.At, "the rollout of "+u.String()))
		} else if isCertain != nil && isCertain(u.update) {
			found.Add(p.explainStuck(s, u, diag.Error, "this update of %s cannot finish"))
		} else {
			found.Add(p.explainStuck(s, u, diag.Warning, "this update of %s can hang, depending on which pods go first and where the new ones land"))
		}
	}
	if len(c.stuck) == 0 && len(c.pending) > 0 {
		found.Add(p.explainDeadEnd(s, c.steps, c.pending[0]))
	}
	return found
}
