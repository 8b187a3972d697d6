package solver

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// state is a cluster with pods on it.
type state struct {
	nodes      []Node
	groups     []*group
	resources  []corev1.ResourceName
	free       [][]int64  // by node and resource
	pods       [][]*group // by node
	lost       []bool
	topologies map[string]*topology
}

// group is the interchangeable pods of one revision of a workload.
type group struct {
	Pod
	id       int
	labels   selector.Labels // with those that the controller adds
	pod      kube.Pod
	replicas int    // to be placed at the first start
	next     *group // the revision that a rollout brings
	requests []int64

	selected  []bool // by node: its node affinity allows it
	allowed   []bool // and so do taints, cordons and the topology keys that it needs
	nodeScore []int  // by node: its score for preferred node affinity and soft taints; nil if all are alike

	antiAffinity []*counter // must be 0 in its domain
	affinity     []*counter // must all be above 0
	spreads      []*counter
	preferred    []*counter
	countedBy    []*counter // that count its pods
	selfAffine   bool       // it matches all of its own affinity terms
}

// topology numbers the values of a node label.
type topology struct {
	key     string
	domain  []int32 // by node; -1 without the label
	values  []string
	perNode bool // no two nodes share a domain
}

// counter counts the pods of some groups in each domain.
type counter struct {
	*topology
	constraint *ir.Constraint // nil for a host port, and for a DaemonSet's one pod to a node
	port       *HostPort
	owner      *group // whose constraint it is
	members    []*group
	count      []int32
	total      int
	weight     int // of a wish; negative to keep apart

	// Of a spread:
	eligible      []bool  // by node
	eligibleNodes []int32 // by domain: how many counted nodes it has
	self          int32   // 1 if the owner is a member
}

type binding struct {
	group *group
	node  int
}

func (c *counter) at(node int) int32 {
	if d := c.domain[node]; d >= 0 {
		return c.count[d]
	}
	return 0
}

func (c *counter) has(g *group) bool {
	_, found := slices.BinarySearchFunc(c.members, g.id, func(m *group, id int) int { return m.id - id })
	return found
}

// globalMinimum returns the count that a spread's skew is measured from.
func (c *counter) globalMinimum() int32 {
	least, domains := int32(math.MaxInt32), int32(0)
	if c.constraint.Relation == relation.Max {
		return 0
	}
	for d, nodes := range c.eligibleNodes {
		if nodes > 0 {
			least, domains = min(least, c.count[d]), domains+1
		}
	}
	if domains < max(c.constraint.MinDomains, 1) {
		return 0
	}
	return least
}

// add puts a pod on a node, or with -1 takes it off.
func (s *state) add(g *group, node int, by int32) {
	for r, amount := range g.requests {
		s.free[node][r] -= int64(by) * amount
	}
	for _, c := range g.countedBy {
		if d := c.domain[node]; d >= 0 && (c.eligible == nil || c.eligible[node]) {
			c.count[d] += by
			c.total += int(by)
		}
	}
	if by > 0 {
		s.pods[node] = append(s.pods[node], g)
	} else {
		i := slices.Index(s.pods[node], g)
		s.pods[node] = slices.Delete(s.pods[node], i, i+1)
	}
}

func (s *state) replay(bindings []binding) {
	for _, m := range bindings {
		s.add(m.group, m.node, 1)
	}
}

func (s *state) undo(bindings []binding) {
	for _, m := range bindings {
		s.add(m.group, m.node, -1)
	}
}

// available applies the filters that more pods can only make stricter.
func (s *state) available(g *group, node int) bool {
	if !g.allowed[node] || s.lost[node] {
		return false
	}
	for r, amount := range g.requests {
		if amount > 0 && amount > s.free[node][r] {
			return false
		}
	}
	for _, c := range g.antiAffinity {
		if c.at(node) > 0 {
			return false
		}
	}
	return true
}

// filter is all of the scheduler's filters for the next pod of a group. It holds until the state changes.
type filter struct {
	*state
	group  *group
	alone  bool // it may start with no partner
	floors []int32
}

func (s *state) filter(g *group) filter {
	f := filter{state: s, group: g, alone: g.selfAffine}
	for _, c := range g.affinity {
		f.alone = f.alone && c.total == 0
	}
	for _, c := range g.spreads {
		f.floors = append(f.floors, c.globalMinimum())
	}
	return f
}

func (f *filter) passes(node int) bool {
	if !f.available(f.group, node) {
		return false
	}
	for _, c := range f.group.affinity {
		if !f.alone && c.at(node) == 0 {
			return false
		}
	}
	for i, c := range f.group.spreads {
		if c.at(node)+c.self-f.floors[i] > c.constraint.MaxSkew {
			return false
		}
	}
	return true
}

// wanted returns the pods of the first start.
func (s *state) wanted() counts {
	wanted := make(counts, len(s.groups))
	for i, g := range s.groups {
		wanted[i] = g.replicas
	}
	return wanted
}

func (s *state) having(wanted counts) (groups []*group) {
	for _, g := range s.groups {
		if wanted[g.id] > 0 {
			groups = append(groups, g)
		}
	}
	return groups
}

// withDependencies adds every group whose pods could help one of these to be placed. Without the rest, it is only easier.
func (s *state) withDependencies(groups []*group) []*group {
	groups = slices.Clone(groups)
	in := make([]bool, len(s.groups))
	for _, g := range groups {
		in[g.id] = true
	}
	for i := 0; i < len(groups); i++ {
		for _, c := range slices.Concat(groups[i].affinity, groups[i].spreads) {
			for _, m := range c.members {
				if !in[m.id] {
					in[m.id], groups = true, append(groups, m)
				}
			}
		}
	}
	return groups
}

func (s *state) withAntiAffine(g *group) []*group {
	return slices.DeleteFunc(slices.Clone(s.groups), func(other *group) bool {
		return other != g && !slices.ContainsFunc(g.antiAffinity, func(c *counter) bool { return c.has(other) })
	})
}
