package solver

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// catalog finds the few groups that a constraint is about, and holds what many groups share.
type catalog struct {
	byLabel    selector.ObjectIndex // of the groups
	byPort     map[int32][]*group
	repellers  []*repeller
	bySelector selector.Index // of the repellers

	topologies    map[topologyID]*topology
	nodeMatches   map[string][]bool // by node selector
	nodeFilters   map[string]*nodeFilter
	narrowed      map[narrowing]*nodeSet
	reaches       map[domainID]*cluster.Reach
	eligibilities map[eligibilityID]*eligibility
	claims        map[claimID]*claim
	stocks        map[*cluster.Stock]*stock
	quotas        map[*cluster.Quota]*quota
}

// firstState returns the cluster before the change, ready to have any pod of that placed.
func (p *planner) firstState() *state {
	s := newState(p.Cluster, p.clock)
	s.constrainApplied(s.workloads...)
	return s
}

// newState returns the cluster with just the pods that exist on it.
func newState(c Cluster, clock *clock) *state {
	s := &state{clock: clock, version: c.Version, nodes: c.Nodes, pods: make([][]*group, len(c.Nodes)), lost: make([]bool, len(c.Nodes)), draining: NoNode, lowest: math.MaxInt32, catalog: catalog{
		byPort: map[int32][]*group{}, topologies: map[topologyID]*topology{}, nodeMatches: map[string][]bool{}, nodeFilters: map[string]*nodeFilter{},
		narrowed: map[narrowing]*nodeSet{}, reaches: map[domainID]*cluster.Reach{}, eligibilities: map[eligibilityID]*eligibility{},
		claims: map[claimID]*claim{}, stocks: map[*cluster.Stock]*stock{}, quotas: map[*cluster.Quota]*quota{},
	}}
	s.addNodes(c.Workloads)
	for i := range c.Workloads {
		s.addWorkload(&workload{Workload: &c.Workloads[i], index: i, crowd: newTally(len(s.nodes))}, c.Namespaces)
	}
	s.indexRepellers()
	for _, g := range s.groups {
		if g.stored != nil {
			for _, node := range g.stored.Nodes {
				s.add(g, node, 1)
			}
		}
	}
	for _, q := range s.quotas { // its status counts pods that the input may lack
		q.left = min(q.left, q.Hard-q.Used)
	}
	return s
}

// constrainApplied readies some workloads to have the pods of their templates placed.
func (s *state) constrainApplied(workloads ...*workload) {
	for _, w := range workloads {
		if w.Applied {
			s.constrain(w.current)
			w.countMissing()
		}
		if w.next != nil {
			s.constrain(w.next.revision)
		}
	}
}

func (s *state) addNodes(workloads []Workload) {
	requested := Resources{corev1.ResourcePods: 1}
	for _, w := range workloads {
		maps.Copy(requested, w.Requests)
		for i := range w.Pods {
			maps.Copy(requested, w.Pods[i].Requests)
		}
	}
	s.resources = slices.Sorted(maps.Keys(requested))
	for _, n := range s.nodes {
		free := s.vector(n.Allocatable)
		if n.Allocatable == nil {
			free = slices.Repeat([]int64{cluster.Unlimited}, len(free))
		}
		s.free = append(s.free, free)
		s.nodeLabels = append(s.nodeLabels, n.Labels.With(selector.NameField, n.Name))
	}
}

func (s *state) vector(amounts Resources) []int64 {
	return xslices.Map(s.resources, func(name corev1.ResourceName) int64 { return amounts[name] })
}

func (s *state) addWorkload(w *workload, namespaces map[string]selector.Labels) {
	s.workloads = append(s.workloads, w)
	namespace := kube.NamespaceWith(w.Namespace, namespaces[w.Namespace])
	if w.Applied {
		w.current = s.newRevision(w, w.Template, nil)
		bounds := slices.Concat([]int{0}, w.cuts, []int{w.Replicas})
		for i, first := range bounds[:len(bounds)-1] {
			g := s.addGroup(w.current, first, bounds[i+1]-first, w.ReplicaLabels(first, w.revisionHash(w.index)), namespace)
			if g.slot = g; i > 0 && w.Ordinals.InOrder {
				g.previous = w.current.groups[i-1]
			}
		}
		if w.surges() {
			w.next = s.addGroup(s.newRevision(w, w.Template, nil), 0, w.Replicas, w.ReplicaLabels(0, strconv.Itoa(w.index)+"-next"), namespace)
		}
	}
	for i := range w.Pods {
		pods := &w.Pods[i]
		g := s.addGroup(s.newRevision(w, pods.Template, pods), 0, len(pods.Nodes), pods.Labels, namespace)
		w.existing = append(w.existing, g)
		if index, inRange := w.indexOf(pods); inRange {
			slot, _ := slices.BinarySearch(w.cuts, index+1)
			g.first, g.slot = index, w.current.groups[slot]
			g.previous, g.slot.fillers = g.slot.previous, append(g.slot.fillers, g)
		}
	}
}

// revisionHash makes one up from the workload's index, if no pod has shown it.
func (w *Workload) revisionHash(index int) string { return cmp.Or(w.Hash, strconv.Itoa(index)) }

func (s *state) newRevision(w *workload, t Template, stored *Pods) *revision {
	r := &revision{Template: t, owner: w, stored: stored, requests: s.vector(t.Requests)}
	r.requests[slices.Index(s.resources, corev1.ResourcePods)] = 1
	for _, c := range t.Charges {
		if s.quotas[c.Quota] == nil {
			s.quotas[c.Quota] = &quota{c.Quota, c.Quota.Hard}
		}
		r.charges = append(r.charges, charge{s.quotas[c.Quota], c.Amount})
	}
	s.lowest = min(s.lowest, t.Priority)
	return r
}

func (s *state) addGroup(r *revision, first, size int, labels selector.Labels, namespace kube.Namespace) *group {
	g := &group{revision: r, id: len(s.groups), first: first, size: size, pod: kube.Pod{Labels: kube.Exactly(labels), Namespace: namespace}}
	r.groups = append(r.groups, g)
	s.groups = append(s.groups, g)
	s.byLabel.Add(g.id, labels)
	for _, port := range xslices.Unique(xslices.Map(r.Ports, func(p cluster.HostPort) int32 { return p.Port })) {
		s.byPort[port] = append(s.byPort[port], g)
	}
	s.addVolumes(g)
	return g
}

// countMissing works out how many pods the change must place, beside those that stay.
func (w *workload) countMissing() {
	staying := w.staying()
	switch g := w.current.groups[0]; {
	case w.Kind.OnePerNode:
		g.size = len(g.picked.list)
		covered := xslices.Filter(removal(staying...), func(m step) bool { return g.picked.has[m.node] })
		g.replicas = g.size - len(xslices.UniqueBy(covered, func(m step) int { return m.node }))
	case w.Kind.Numbered:
		for _, g := range w.current.groups {
			g.replicas = max(g.size-podsOf(xslices.Filter(g.fillers, func(m *group) bool { return !m.isOutdated() })), 0)
		}
	default:
		pods := podsOf(staying)
		for _, g := range w.current.groups {
			g.replicas, pods = max(g.size-pods, 0), max(pods-g.size, 0)
		}
	}
}

// staying returns the groups that exist, and that the change does not replace.
func (w *workload) staying() []*group {
	return xslices.Filter(w.existing, func(g *group) bool { return !g.isOutdated() })
}
