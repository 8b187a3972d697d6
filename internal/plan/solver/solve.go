package solver

import (
	"math/rand/v2"
	"slices"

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

// searchAndRepair gives the exact search and the local one turns. Only the first can prove that the pods do not fit, and
// only the second copes with many. Each repair starts from another greedy pass, since it seldom gets a pod and its
// partners out of their domain; most are brief, and ever fewer are ever longer.
func (p *planner) searchAndRepair(s *state, wanted demand, start pass) (Verdict, []step) {
	groups, pods, random := s.having(wanted), wanted.sum(), rand.New(rand.NewPCG(0, 0))
	searchStep := 4 * (len(groups) + len(s.nodes)) // in steps of a repair, and so that both get about the same time
	for turn := 1; !p.timed.Spent(); turn++ {
		length := turn & -turn // 1 2 1 4 1 2 1 8
		steps := length * pods << 14
		if length == turn && steps/searchStep > pods { // with fewer it cannot come to an end
			if verdict, found := p.search(s, wanted, steps/searchStep); verdict != Unknown {
				return verdict, found
			}
		}
		if found := s.repair(start, p.timed.Sub(steps), random); found != nil {
			return Fits, found
		} else if !p.timed.Spent() {
			random.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
			start.steps, start.left = s.tryGreedy(groups, wanted, scoring{lookAhead: true, rotation: turn})
		}
	}
	return Unknown, nil
}
