package changes_test

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	// No change of these small clusters takes nearly so many steps, unless it goes round in circles.
	mostSteps = 400
	// The scheduler looks once a second whether the claims of a pod that it is binding are bound, and shows no
	// sign of that wait. To restart it then would cost the pod its node.
	bindingPoll = 1500 * time.Millisecond
	// A step that is owed for so long will not come: the scheduler can lose track of a pod that is evicted while it binds it.
	patience = 30 * time.Second
)

// settle plays the stand-ins until the cluster is at rest, and says whether the outcome is unsound.
//
// A cluster is at rest if nobody owes a step and every workload has finished. If one has not, the scheduler and the
// controllers are asked to look again, and it hangs once they have all answered and changed nothing.
func (l *live) settle() (rest *snapshot, unsound bool) {
	if l.last == nil {
		l.last = l.look()
	}
	var claimBound time.Time
	doubt := 0 // how often they have been asked since anything moved
	for range mostSteps {
		moved, start := false, time.Now()
		l.Await("the cluster to move or come to rest", func() bool {
			before := l.last
			l.last = l.look()
			unsound = unsound || l.last.overdraws(before)
			if l.last.boundClaims() > before.boundClaims() {
				claimBound = time.Now()
			}
			moved = l.standIn(l.last) || l.last.progress() != before.progress()
			return moved || time.Since(start) > patience || !l.last.owed() && (l.last.allFinished() || time.Since(claimBound) > bindingPoll)
		})
		switch s := l.last; {
		case moved:
			doubt = 0
		case s.owed():
			l.t.Logf("a step is still owed:\n%s%s", s, l.refusals(s))
			l.Reconsider()
			l.restless = true
			return s, true
		case s.allFinished() || doubt == 2:
			return s, unsound
		default:
			// The controllers are asked twice, as the first answer may come from a pass that had begun already.
			if doubt == 0 && slices.ContainsFunc(s.pods.Items, func(p corev1.Pod) bool { return p.Spec.NodeName == "" }) {
				l.Reconsider()
			}
			if l.askControllers(s) {
				doubt++
			}
		}
	}
	l.t.Logf("the cluster does not come to rest:\n%s", l.last)
	l.restless = true
	return l.last, unsound
}

// askControllers erases each observedGeneration, which a controller puts back at the end of its next pass.
func (l *live) askControllers(s *snapshot) (all bool) {
	all = true
	for _, c := range s.controllers {
		all = l.PatchStatus(c.path(), c.ResourceVersion, `{"observedGeneration": 0}`) && all
	}
	return all
}
