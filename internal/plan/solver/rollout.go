package solver

import (
	"slices"

	"github.com/sclc/sclc/internal/base/meter"
	"github.com/sclc/sclc/internal/base/xslices"
)

// rollout is one way that an update can go.
type rollout struct {
	verdict Verdict // fits if it finishes
	steps   []step  // to its end, or to where a first try got stuck
	stalls  bool    // a new pod waits for an old one whose going the scheduler does not notice
}

// roll counts on luck in which old pod goes and where a new one lands, so an update that it cannot finish is stuck
// for certain. It leaves the state as it found it.
func (p *planner) roll(s *state, u *update) rollout {
	r := s.rollGreedily(u, scoring{preempt: true})
	if r.verdict == Impossible && len(r.steps) > 0 {
		defer p.halve()()
		x := p.searchUpdates(s, []*update{u}, meter.Unlimited)
		x.grace = 4 * u.goal.sum()
		if r.verdict = x.verdict(x.finishes()); r.verdict == Fits {
			r.steps = x.path()
		}
	}
	return r
}

// rollGreedily creates a pod whenever one has a node, and else deletes one. It leaves the state as it found it.
func (s *state) rollGreedily(u *update, how scoring) (r rollout) {
	pickers := map[*group]*picker{}
	bestNode := func(g *group) int {
		if pickers[g] == nil {
			pickers[g] = s.picker(g, g.usable.list, nil, how)
		}
		return pickers[g].best()
	}
	take := func(steps ...step) bool {
		s.replay(steps)
		r.steps = append(r.steps, steps...)
		return true
	}
	stale := false // a pod that has left a zone frees more nodes than its own
	create := func(g *group) bool {
		node := bestNode(g)
		return node >= 0 && take(step{g, node, placed})
	}
	deleteOne := func() bool {
		for m := range u.deletable(s) {
			r.stalls = r.stalls || u.strategy == byReplicaSet && s.isOnlyRepelledBy(u.fresh[0], m) && !u.isFilled() && bestNode(u.fresh[0]) < 0
			for _, p := range pickers {
				p.revive(m.node)
			}
			stale = true
			return take(m)
		}
		return false
	}
	lookAgain := func() bool {
		wasStale := stale
		clear(pickers)
		stale = false
		return wasStale
	}
	preempt := func(g *group) bool {
		victims, node := s.preempt(g)
		return node >= 0 && take(append(victims, step{g, node, placed})...)
	}
	r.verdict = Fits
	for !u.isDone() {
		if !s.clock.allows(min(len(s.nodes), sample)) {
			r.verdict = Unknown
			break
		}
		groups := u.creatable()
		if !slices.ContainsFunc(groups, create) && !deleteOne() && !lookAgain() && (!how.preempt || !slices.ContainsFunc(groups, preempt)) {
			r.verdict = Impossible
			break
		}
		if u.strategy == byOrdinal { // each group has one pod
			clear(pickers)
		}
	}
	s.undo(r.steps)
	return r
}

func (u *update) isFilled() bool { return podsOf(u.fresh) >= u.goal.sum() }

// isOnlyRepelledBy reports whether nothing but the anti-affinity of a pod that is about to go keeps g from that pod's
// node. The scheduler does not try a Pending pod again for such a deletion, but only some five minutes later.
func (s *state) isOnlyRepelledBy(g *group, going step) bool {
	repelled := false
	only := s.checkRoom(g, going.node, func(why reason) bool {
		repelled = true
		return why.kind == antiAffine && why.counter.repels && why.counter.has(going.group)
	})
	return repelled && only && g.usable.has[going.node] &&
		!slices.ContainsFunc(g.antiAffinity, func(c *counter) bool { return !c.repels && c.has(going.group) })
}

// updateSearcher tries every move that the controllers and the scheduler may make.
type updateSearcher struct {
	*searcher
	updates []*update
}

func (p *planner) searchUpdates(s *state, updates []*update, steps int) updateSearcher {
	var fresh, old []*group
	for _, u := range updates {
		fresh, old = append(fresh, u.fresh...), append(old, u.old...)
	}
	gone := removal(old...) // two nodes are alike only if they stay so once these have gone
	s.replay(gone)
	x := updateSearcher{newSearcher(p, s, fresh, steps), updates}
	s.undo(gone)
	x.distinguish(old)
	return x
}

func (x updateSearcher) moves() (moves []step) {
	type class struct {
		*group
		hash uint64
	}
	for _, u := range x.updates {
		for _, g := range u.creatable() {
			moves = append(moves, xslices.Map(x.candidates(g), func(node int) step { return step{g, node, placed} })...)
		}
		moves = append(moves, xslices.UniqueBy(slices.Collect(u.deletable(x.state)), func(m step) class { return class{m.group, x.nodeHash[m.node]} })...)
	}
	return moves
}

func (x updateSearcher) areDone() bool {
	return !slices.ContainsFunc(x.updates, func(u *update) bool { return !u.isDone() })
}

// leadsTo reports whether one of the moves passes a test, and adds it to those that were found.
func (x updateSearcher) leadsTo(moves []step, test func() bool) bool {
	for _, m := range moves {
		if !x.gaveUp && x.try(m.group, m.node, m.by(), test) {
			x.found = append(x.found, m)
			return true
		}
	}
	return false
}

// finishes reports whether the updates can all come to their end without preemption.
func (x updateSearcher) finishes() bool {
	return x.areDone() || x.visit() && x.leadsTo(x.moves(), x.finishes)
}

// hangs reports whether the updates can come to a state in which a pod is Pending and nothing moves.
func (x updateSearcher) hangs() bool {
	if x.areDone() || !x.visit() {
		return false
	}
	if moves := x.moves(); len(moves) > 0 {
		return x.leadsTo(moves, x.hangs)
	}
	for _, u := range x.updates {
		for _, g := range u.creatable() {
			if victims, node := x.preempt(g); node >= 0 {
				return x.follows(append(victims, step{g, node, placed}), x.hangs)
			}
		}
	}
	return true
}

// follows is leadsTo for moves that are all taken, one after another.
func (x updateSearcher) follows(moves []step, test func() bool) bool {
	if len(moves) == 0 {
		return test()
	}
	return x.leadsTo(moves[:1], func() bool { return x.follows(moves[1:], test) })
}

// isSmall reports whether a search of the updates can afford to start.
func (s *state) isSmall(updates ...*update) bool {
	groups := 0
	for _, u := range updates {
		groups += len(u.fresh)
	}
	return groups*len(s.nodes) <= smallSearch
}

// findHang returns the steps to a state in which the updates hang, if a brief search finds one.
func (p *planner) findHang(s *state, updates []*update) ([]step, bool) {
	if !s.isSmall(updates...) || p.timed.Spent() {
		return nil, false
	}
	x := p.searchUpdates(s, updates, s.briefSteps())
	found := x.hangs()
	return x.path(), found
}
