package solver

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/xslices"
)

// excess returns how many of the pods that stay a workload has too many, if its controller is free to choose which go.
func (w *workload) excess() int {
	if !w.Applied || w.Kind.Numbered || w.Kind.OnePerNode {
		return 0
	}
	return max(podsOf(w.staying())-w.Replicas, 0)
}

// unwanted returns the deletions in which no controller has a choice: of the ordinals that are out of range, and of a
// DaemonSet's pods on nodes that it no longer selects.
func (s *state) unwanted() (steps []step) {
	for _, w := range s.workloads {
		switch {
		case !w.Applied:
		case w.Kind.Numbered:
			steps = append(steps, removal(xslices.Filter(w.existing, func(g *group) bool { return g.slot == nil })...)...)
		case w.Kind.OnePerNode:
			r := w.current
			evicts := func(taint corev1.Taint) bool {
				return taint.Effect == corev1.TaintEffectNoExecute && repels(taint, r.tolerations)
			}
			steps = append(steps, xslices.Filter(removal(w.existing...), func(m step) bool {
				return !r.picked.has[m.node] && (m.group.isOutdated() || !r.selected[m.node] || slices.ContainsFunc(s.nodes[m.node].Taints, evicts))
			})...)
		}
	}
	return steps
}

// likeliestScaleDown deletes from the nodes that hold the most of a workload's pods. Like a ReplicaSet it ranks them
// once, so it may empty such a node.
func (s *state) likeliestScaleDown() []step {
	steps := s.unwanted()
	for _, w := range s.workloads {
		if w.excess() == 0 {
			continue
		}
		pods, together := removal(w.staying()...), map[int]int{}
		for _, m := range pods {
			together[m.node]++
		}
		slices.SortStableFunc(pods, func(a, b step) int { return together[b.node] - together[a.node] })
		steps = append(steps, pods[:w.excess()]...)
	}
	return steps
}

// scaleDowns yields every choice of pods that the controllers may delete.
func (s *state) scaleDowns() iter.Seq[[]step] {
	shrinking := xslices.Filter(s.workloads, func(w *workload) bool { return w.excess() > 0 })
	pods := xslices.Map(shrinking, func(w *workload) []step {
		return slices.Concat(xslices.GroupBy(removal(w.staying()...), func(m step) step { return m })...)
	})
	excess, unwanted := xslices.Map(shrinking, (*workload).excess), s.unwanted()
	return func(yield func([]step) bool) {
		var choose func(chosen []step, w, from, more int) bool
		choose = func(chosen []step, w, from, more int) bool {
			if more == 0 && w+1 == len(shrinking) {
				return yield(slices.Clone(chosen))
			} else if more == 0 {
				return choose(chosen, w+1, 0, excess[w+1])
			}
			for i := from; i+more <= len(pods[w]); i++ {
				if (i == from || pods[w][i] != pods[w][i-1]) && !choose(append(chosen, pods[w][i]), w, i+1, more-1) {
					return false
				}
			}
			return true
		}
		choose(unwanted, -1, 0, 0)
	}
}

// shrinking returns the groups of which a controller deletes some pods of its own choice.
func (s *state) shrinking() (groups []*group) {
	for _, w := range s.workloads {
		if w.excess() > 0 {
			groups = append(groups, w.staying()...)
		}
	}
	return groups
}

// outdated returns the deletion of every pod that the change replaces.
func (s *state) outdated() []step {
	return removal(xslices.Filter(s.groups, (*group).isOutdated)...)
}
