package solver

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// state is a cluster with pods on it.
type state struct {
	clock      *clock // nil for a bench, which runs no pass
	version    kube.Version
	nodes      []Node
	nodeLabels []selector.Labels // by node, with its name as a label
	workloads  []*workload
	groups     []*group
	resources  []corev1.ResourceName
	free       [][]int64      // by node and resource
	pods       [][]*group     // by node
	lost       []bool         // by node
	draining   int            // the node that a drain has cordoned, or NoNode
	excluding  []*eligibility // the spreads that leave it out for that
	cursor     int            // where the next look at some of the nodes starts
	lowest     int32          // no pod has a lower priority

	catalog
}

type workload struct {
	*Workload
	index    int
	current  *revision // of its template, if it is applied
	next     *group    // what a later update brings
	existing []*group  // of its Pods

	crowd tally // by node, how many of its pods are there and not outdated
}

// revision is the pods that one template makes.
type revision struct {
	Template
	*nodeFilter
	owner    *workload
	stored   *Pods    // nil unless it is of pods that exist
	groups   []*group // in order of ordinal; several only if something tells the replicas apart
	merged   *group   // stands for all of several groups in a counting proof
	requests []int64
	charges  []charge
}

// group is consecutive replicas of a revision that are interchangeable.
type group struct {
	*revision
	id       int
	pod      kube.Pod
	first    int     // the index of its first replica
	size     int     // how many replicas it stands for
	replicas int     // of those, how many the change must place
	placed   int     // on the nodes at present
	on       []int32 // those nodes

	// In a numbered workload, the pods that exist fill the slots of their ordinals.
	slot     *group   // the group of the current revision with its ordinals
	fillers  []*group // of a slot
	previous *group   // the slot that must be full before one of these is created

	usable     *nodeSet // whatever pods are on them
	volumes    []volume
	selfAffine bool // it matches all of its own affinity terms

	antiAffinity []*counter // must be 0 in its domain
	affinity     []*counter // must all be above 0
	spreads      []*counter
	preferred    []*counter
	countedBy    []*counter
}

// step is a pod that comes to a node, or leaves it.
type step struct {
	group *group
	node  int
	kind  stepKind
}

type stepKind uint8

const (
	placed stepKind = iota
	deleted
	preempted
)

func (m step) by() int32 {
	if m.kind == placed {
		return 1
	}
	return -1
}

// add puts a pod on a node, or with -1 takes it off.
func (s *state) add(g *group, node int, by int32) {
	g.placed += int(by)
	if crowd := &g.owner.crowd; !g.isOutdated() {
		crowd.set(int32(node), crowd.of(int32(node))+by)
	}
	for r, amount := range g.requests {
		s.free[node][r] -= int64(by) * amount
	}
	for _, c := range g.charges {
		c.left -= int64(by) * c.amount
	}
	for _, c := range g.countedBy {
		c.add(node, by)
	}
	for i := range g.volumes {
		g.volumes[i].use(node, by)
	}
	if by > 0 {
		s.pods[node], g.on = append(s.pods[node], g), append(g.on, int32(node))
	} else {
		s.pods[node], g.on = withoutLast(s.pods[node], g), withoutLast(g.on, int32(node))
	}
}

// withoutLast looks from the end, where the pods are that were placed last.
func withoutLast[T comparable](items []T, item T) []T {
	i := len(items) - 1
	for items[i] != item {
		i--
	}
	return slices.Delete(items, i, i+1)
}

func (s *state) replay(steps []step) {
	for _, m := range steps {
		s.add(m.group, m.node, m.by())
	}
}

func (s *state) undo(steps []step) {
	for _, m := range slices.Backward(steps) {
		s.add(m.group, m.node, -m.by())
	}
}

// removal returns the steps that take every pod of some groups off its node.
func removal(groups ...*group) (steps []step) {
	for _, g := range groups {
		for _, node := range slices.Backward(g.on) {
			steps = append(steps, step{g, int(node), deleted})
		}
	}
	return steps
}

func podsOf(groups []*group) (pods int) {
	for _, g := range groups {
		pods += g.placed
	}
	return pods
}

func (g *group) isOutdated() bool { return g.stored != nil && g.stored.Outdated }

// isPlanned reports whether the nodes of the group's pods are only one choice of several.
func (g *group) isPlanned() bool { return g.stored == nil || g.stored.Assumed }

func (g *group) isTerminating() bool { return g.stored != nil && g.stored.Terminating }

func (s *state) terminating() []*group { return xslices.Filter(s.groups, (*group).isTerminating) }

func (w *workload) subject() string { return subject(w.String(), w.Namespace) }

// groups returns those of the workload that may have pods outside an update.
func (w *workload) groups() []*group {
	if w.current == nil {
		return w.existing
	}
	return slices.Concat(w.current.groups, w.existing)
}

// withDependencies adds every group whose pods could help one of these to be placed, and takes each revision whole.
// Leaving out the rest can only make it easier to place them.
func (s *state) withDependencies(groups []*group) (all []*group) {
	in := map[*revision]bool{}
	add := func(groups []*group) {
		for _, g := range groups {
			if !in[g.revision] {
				in[g.revision] = true
				all = append(all, g.groups...)
			}
		}
	}
	add(groups)
	seen := map[*counter]bool{}
	for i := 0; i < len(all); i++ {
		for _, c := range slices.Concat(all[i].affinity, all[i].spreads) {
			if !seen[c] {
				seen[c] = true
				add(c.members)
			}
		}
		if g := all[i]; g.inOrder() && g == g.groups[0] { // it waits for the replicas before it
			add(g.owner.groups())
		}
	}
	return all
}
