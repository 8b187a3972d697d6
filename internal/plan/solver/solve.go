package solver

import (
	"slices"

	"github.com/sclc/sclc/internal/base/meter"
	"github.com/sclc/sclc/internal/base/xslices"
)

// quickSteps bounds a search that is only a shortcut, or only shortens a message.
const quickSteps = 50_000

type outcome struct {
	verdict Verdict
	steps   []step     // if it fits
	proofs  []shortage // if counting shows that it cannot
	stuck   []*group   // otherwise, the groups that were left over or that cannot all be placed
}

// solve places more pods without moving any, and leaves the state as it found it.
func (p *planner) solve(s *state, wanted demand) outcome {
	order := s.hardestFirst(wanted)
	steps, left := s.tryGreedy(order, wanted, scoring{lookAhead: true})
	if left.sum() == 0 {
		return outcome{verdict: Fits, steps: steps}
	}
	if proofs := s.shortages(wanted, s.having(left)); len(proofs) > 0 {
		return outcome{verdict: Impossible, proofs: proofs}
	}
	best := p.retryGreedy(s, order, wanted, pass{steps, left})
	stuck := s.having(best.left)
	if len(stuck) == 0 {
		return outcome{verdict: Fits, steps: best.steps}
	}
	// If a few groups cannot fit then all cannot, and a few are quicker to search.
	withAvoided := xslices.Filter(s.having(wanted), func(other *group) bool {
		return other == stuck[0] || slices.ContainsFunc(stuck[0].antiAffinity, func(c *counter) bool { return c.has(other) })
	})
	for _, part := range [][]*group{s.withDependencies(stuck[:1]), s.withDependencies(withAvoided)} {
		if some := wanted.only(part); some.sum() < wanted.sum() && p.refutes(s, some, quickSteps) {
			return outcome{verdict: Impossible, stuck: part}
		}
	}
	verdict, steps := p.searchAndRepair(s, wanted, best)
	if verdict == Impossible {
		stuck = s.having(wanted)
	}
	return outcome{verdict: verdict, steps: steps, stuck: stuck}
}

// searchAndRepair gives the exact search and the local one turns of ever more steps. Only the first can prove that the
// pods do not fit, and only the second copes with many.
func (p *planner) searchAndRepair(s *state, wanted demand, best pass) (Verdict, []step) {
	stepCost := 16 * (len(wanted) + len(s.nodes)) // of the exact search, in steps of the local one
	for turn := 1 << 20; !p.timed.Spent(); turn = min(4*turn, meter.Unlimited/4) {
		if turn/stepCost > wanted.sum() { // or else it cannot come to an end
			if verdict, steps := p.search(s, wanted, turn/stepCost); verdict != Unknown {
				return verdict, steps
			}
		}
		if steps, mayHelp := p.repair(s, best, turn); steps != nil {
			return Fits, steps
		} else if !mayHelp {
			return p.search(s, wanted, meter.Unlimited)
		}
	}
	return Unknown, nil
}
