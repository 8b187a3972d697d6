package solver

import (
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/sclc/sclc/internal/base/xslices"
)

// update is what the controller of one workload may do on the way to a revision. It keeps no state of its own.
type update struct {
	*workload
	strategy strategy
	fresh    []*group // of that revision
	goal     counts   // how many pods each of those is to get
	old      []*group // whose pods it replaces
	kept     []*group // whose pods count, and stay

	surge, unavailable int
}

type strategy uint8

const (
	allAtOnce strategy = iota // no old pod is left when it starts
	byReplicaSet
	byOrdinal
	byNode
)

func (w *workload) strategy() strategy {
	switch {
	case w.RollingUpdate != nil:
		return byReplicaSet
	case w.Kind.Numbered:
		return byOrdinal
	case w.DaemonUpdate != nil:
		return byNode
	}
	return allAtOnce
}

// surges reports whether an update may start a new pod before an old one has gone.
func (w *workload) surges() bool {
	return w.RollingUpdate != nil || w.DaemonUpdate != nil && roundedUp(w.DaemonUpdate.MaxSurge, 1) > 0
}

func roundedUp(bound intstr.IntOrString, of int) int {
	n, _ := intstr.GetScaledValueFromIntOrPercent(&bound, of, true) // the reader refuses a bad one
	return n
}

func (w *workload) newUpdate(fresh []*group, goal counts, old, kept []*group) *update {
	u := &update{workload: w, strategy: w.strategy(), fresh: fresh, goal: goal, old: old, kept: kept}
	switch u.strategy {
	case byReplicaSet:
		u.surge, u.unavailable = w.RollingUpdate.Bounds(w.Replicas)
	case byNode:
		nodes := w.current.groups[0].size
		if u.surge = roundedUp(w.DaemonUpdate.MaxSurge, nodes); u.surge == 0 {
			u.unavailable = max(roundedUp(w.DaemonUpdate.MaxUnavailable, nodes), 1)
		}
	case byOrdinal:
		slices.SortStableFunc(u.old, func(a, b *group) int { return a.first - b.first })
	case allAtOnce:
	}
	return u
}

// change returns the update that takes an applied workload from the pods that it has to those that it asks for.
func (w *workload) change() *update {
	old := xslices.Filter(w.existing, func(g *group) bool { return g.isOutdated() && g.placed > 0 })
	u := w.newUpdate(w.current.groups, xslices.Map(w.current.groups, func(g *group) int { return g.replicas }), old, w.staying())
	if len(old) == 0 {
		u.strategy = allAtOnce
	}
	return u
}

// on returns the same update in another state, whose groups have the same ids.
func (u *update) on(s *state) *update {
	same := func(groups []*group) []*group {
		return xslices.Map(groups, func(g *group) *group { return s.groups[g.id] })
	}
	other := *u
	other.workload, other.fresh, other.old, other.kept = s.workloads[u.index], same(u.fresh), same(u.old), same(u.kept)
	return &other
}

// wanted returns all the pods that the update creates.
func (u *update) wanted() demand {
	all := make(demand, len(u.fresh))
	for i, g := range u.fresh {
		all[g.id] = u.goal[i]
	}
	return all
}

func (u *update) isDone() bool { return podsOf(u.fresh) >= u.goal.sum() && podsOf(u.old) == 0 }

func (u *update) pods() int { return podsOf(u.fresh) + podsOf(u.old) + podsOf(u.kept) }

// missing yields the groups that have a pod to come, whether or not the controller may create it yet.
func (u *update) missing() iter.Seq[*group] {
	return func(yield func(*group) bool) {
		for i, g := range u.fresh {
			if g.placed < u.goal[i] && (u.strategy != byOrdinal || !g.isFull()) && !yield(g) {
				return
			}
		}
	}
}

// creatable returns the groups of which the controller may create a pod now.
func (u *update) creatable() (groups []*group) {
	if u.strategy == byReplicaSet && u.pods() >= u.Replicas+u.surge {
		return nil
	}
	for g := range u.missing() {
		if !g.awaitsTurn() {
			groups = append(groups, g)
		}
		if g.inOrder() {
			break
		}
	}
	return groups
}

// deletable yields the old pods of which the controller may delete one now. The state must not change meanwhile.
func (u *update) deletable(s *state) iter.Seq[step] {
	old, mustHaveSuccessor := u.old, false
	switch u.strategy {
	case byReplicaSet:
		if u.pods() <= u.Replicas-u.unavailable {
			old = nil
		}
	case byOrdinal:
		old = u.highestOrdinal()
	case byNode:
		if mustHaveSuccessor = u.surge > 0; u.surge == 0 && u.goal.sum()-podsOf(u.fresh)-podsOf(old) >= u.unavailable {
			old = nil
		}
	case allAtOnce:
	}
	return func(yield func(step) bool) {
		for _, g := range old {
			for _, node := range slices.Backward(g.on) {
				waits := mustHaveSuccessor && u.fresh[0].picked.has[node] && !slices.Contains(s.pods[node], u.fresh[0])
				if !waits && !yield(step{g, int(node), deleted}) {
					return
				}
			}
		}
	}
}

// highestOrdinal returns the old pod whose turn it is, once every pod after it runs. In order, those before it must too.
func (u *update) highestOrdinal() []*group {
	for i, g := range slices.Backward(u.old) {
		if g.placed == 0 {
			continue
		}
		for slot := range u.missing() {
			if slot.first > g.first || slot.inOrder() {
				return nil
			}
		}
		return u.old[i : i+1]
	}
	return nil
}
