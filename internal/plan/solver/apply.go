package solver

import (
	"cmp"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
)

// ending is whether all the replicas can be placed once some pods have been scaled away, and all the outdated ones
// have gone. It says nothing of the way there.
type ending struct {
	outcome
	scaled, outdated []step
}

// apply gives the verdict. If that is fits, it leaves the state as the change does, and notes the steps as the history.
func (p *planner) apply(s *state) (Verdict, diag.List) {
	shrinking := s.shrinking()
	e, found := p.bestEnding(s, shrinking)
	s.replay(e.scaled)
	p.history, p.scaledAway = e.scaled, map[*workload][]step{}
	for _, m := range e.scaled {
		if w := m.group.owner; !w.Kind.Numbered && !w.Kind.OnePerNode {
			p.scaledAway[w] = append(p.scaledAway[w], m)
		}
	}
	if e.verdict == Fits {
		steps, more := p.changeInTime(s, shrinking)
		if found.Add(more...); steps == nil {
			steps = slices.Concat(e.outdated, e.steps)
		}
		p.advance(s, steps)
		return Fits, found
	}
	if p.finishesByOldPods(s, shrinking) {
		if steps, more := p.changeInTime(s, shrinking); !p.isLate() {
			p.advance(s, steps)
			return Fits, append(found, more...)
		}
	}
	if p.isLate() && len(s.outdated()) > 0 && e.verdict == Impossible { // the old pods may yet have let it finish
		e.outcome = outcome{verdict: Unknown, stuck: []*group{e.hardest()}}
	}
	p.advance(s, e.outdated)
	if p.isTerse {
		return e.verdict, nil
	} else if e.verdict == Impossible {
		found = p.explain(s, e.outcome)
		if p.isLate() {
			found.Add(p.outOfTime(diag.Span{}, "the fit of every other workload"))
		}
		return Impossible, found
	}
	hardest := e.stuck[0]
	if p.timed.Spent() {
		return Unknown, diag.List{code.Budget.Warning(hardest.At, "the time ran out before a placement was found or ruled out; %s is the hardest to place", hardest.Workload).
			WithHelp("allow more time with --timeout, or plan fewer workloads at once")}
	}
	return Unknown, diag.List{code.NotModelled.Warning(hardest.At, "%s has no room unless other pods go, by preemption or a lower count; no choice of them that was tried makes room, and not all could be", hardest.Workload).
		WithHelp("add room, or scale those pods down in a change of its own")}
}

// changeInTime is change, with no steps if the clock is late.
func (p *planner) changeInTime(s *state, shrinking []*group) (steps []step, found diag.List) {
	found = p.ask("the way to that placement", func() (found diag.List) {
		steps, found = p.change(s, shrinking)
		return found
	})
	if p.isLate() {
		return nil, found
	}
	return steps, found
}

// finishesByOldPods reports whether the change can finish though its pods could not be placed afresh. The old pods may
// be the partners that the new ones need, or keep a spread level while the new ones gather.
func (p *planner) finishesByOldPods(s *state, shrinking []*group) bool {
	if len(s.outdated()) == 0 {
		return false
	} else if p.run(s, manner{withoutSearch: true}).isFinished {
		return true
	}
	_, verdict := p.runExactly(s, shrinking)
	return verdict == Fits
}

func (p *planner) advance(s *state, steps []step) {
	s.replay(steps)
	p.history = slices.Concat(p.history, steps)
}

// bestEnding tries the choices that a scale-down has, the likeliest first.
func (p *planner) bestEnding(s *state, shrinking []*group) (ending, diag.List) {
	best := p.endingAfter(s, s.likeliestScaleDown())
	pods := s.wanted().sum()
	if len(shrinking) == 0 || pods == 0 {
		return best, nil
	}
	worst, tries, isProved := best, min(256, 1<<18/(pods+len(s.groups)+len(s.nodes))), best.verdict == Impossible
	for scaled := range s.scaleDowns() {
		if tries--; tries < 0 || p.timed.Spent() {
			isProved = false
			break
		}
		e := p.endingAfter(s, scaled)
		if isProved = isProved && e.verdict == Impossible; e.verdict == Fits && best.verdict != Fits {
			best = e
		} else if e.verdict == Impossible && worst.verdict != Impossible {
			worst = e
		}
		if best.verdict == Fits && worst.verdict == Impossible {
			break
		}
	}
	switch {
	case best.verdict == Fits && worst.verdict == Impossible:
		p.crowded = true
		stuck := worst.hardest()
		return best, diag.List{code.DeadEnd.Warning(stuck.At, "the pods fit, but only if the lower count of %s frees the right nodes: otherwise a pod of %s has nowhere to go", names(shrinking), stuck.Workload).
			WithHelp("scale down in a change of its own, and then plan the rest")}
	case best.verdict == Impossible && !isProved:
		gone := s.unwanted()
		s.replay(gone)
		outdated := s.outdated()
		s.replay(outdated)
		defer s.undo(slices.Concat(gone, outdated))
		if _, refuted := p.refuteDespite(s, s.wanted(), shrinking); !refuted {
			best.outcome = outcome{verdict: Unknown, stuck: []*group{best.hardest()}}
		}
	}
	return best, nil
}

func (o outcome) hardest() *group {
	if len(o.proofs) > 0 {
		return o.proofs[0].groups[0]
	}
	return o.stuck[0]
}

// endingAfter leaves the state as it found it.
func (p *planner) endingAfter(s *state, scaled []step) ending {
	s.replay(scaled)
	defer s.undo(scaled)
	e := ending{scaled: scaled, outdated: s.outdated()}
	s.replay(e.outdated)
	defer s.undo(e.outdated)
	wanted := s.wanted()
	if e.outcome = p.solve(s, wanted); e.verdict != Impossible || len(s.victimsOf(s.having(wanted))) == 0 {
		return e
	}
	order := s.hardestFirst(wanted)
	for rotation := range 8 {
		byPriority := slices.Clone(order)
		slices.SortStableFunc(byPriority, func(a, b *group) int { return cmp.Compare(b.Priority, a.Priority) })
		steps, left := s.tryGreedy(byPriority, wanted, scoring{lookAhead: true, preempt: true, rotation: rotation})
		if !slices.ContainsFunc(s.having(left), func(g *group) bool { return g.owner.Applied }) && !s.displacesApplied(steps) {
			e.outcome = outcome{verdict: Fits, steps: steps}
			return e
		}
		if order = moveFirst(order, func(g *group) bool { return left[g.id] > 0 }); p.timed.Spent() {
			break
		}
	}
	if o, refuted := p.refuteDespite(s, wanted, nil); refuted {
		e.outcome = o
	} else if !p.neverPreempts(s, wanted) {
		e.outcome = outcome{verdict: Unknown, stuck: []*group{e.hardest()}}
	}
	return e
}

// explain words the proof that the pods do not fit the state.
func (p *planner) explain(s *state, o outcome) diag.List {
	wanted := s.wanted()
	if o.proofs == nil {
		o.proofs = []shortage{p.explainSearch(s, wanted.only(o.stuck))}
	}
	if terminating := s.terminating(); len(terminating) > 0 {
		gone := removal(terminating...)
		s.replay(gone)
		if _, left := s.tryGreedy(s.hardestFirst(wanted), wanted, scoring{lookAhead: true}); left.sum() == 0 {
			o.proofs[0].help = "wait until the terminating pods of " + names(terminating) + " have gone, or " + o.proofs[0].help
		}
		s.undo(gone)
	}
	return xslices.Map(o.proofs, func(proof shortage) diag.Diagnostic {
		p.unplaced = append(p.unplaced, proof.groups[0].Workload)
		return proof.diagnostic(code.NoFit, diag.Error, proof.count+proof.text)
	})
}
