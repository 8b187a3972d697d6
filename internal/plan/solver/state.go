package solver

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// state is a cluster with pods on it.
type state struct {
	version    kube.Version
	nodes      []Node
	nodeLabels []selector.Labels // by node, with its name as a label
	groups     []*group
	resources  []corev1.ResourceName
	free       [][]int64  // by node and resource
	pods       [][]*group // by node
	lost       []bool     // by node
	topologies map[string]*topology
}

// revision is the pods that one revision of a workload's template makes.
type revision struct {
	Pod
	groups   []*group // in order of ordinal; several only if some constraint tells the replicas apart
	merged   *group   // stands for all of several groups in a counting proof
	next     *group   // what a rollout brings
	requests []int64

	selected  []bool // by node: its node affinity allows it
	allowed   []bool // and so do taints, cordons and the topology keys that it needs
	nodeScore []int  // by node, from preferred node affinity and soft taints
}

// group is consecutive replicas of a revision that are interchangeable.
type group struct {
	*revision
	id         int
	pod        kube.Pod
	first      int    // the index of its first replica
	replicas   int    // to be placed at the first start
	placed     int    // on the nodes at present
	previous   *group // whose pods must all run before one of these is created
	selfAffine bool   // it matches all of its own affinity terms

	antiAffinity []*counter // must be 0 in its domain
	affinity     []*counter // must all be above 0
	spreads      []*counter
	preferred    []*counter
	countedBy    []*counter
}

// topology numbers the values of a node label.
type topology struct {
	key     string
	domain  []int32 // by node; -1 without the label
	values  []string
	numbers map[string]int32 // by value
	perNode bool             // no two nodes share a domain
}

// topology returns the domains of a key. The node's name is a key too.
func (s *state) topology(key string) *topology {
	if t := s.topologies[key]; t != nil {
		return t
	}
	t := &topology{key: key, domain: make([]int32, len(s.nodes)), numbers: map[string]int32{}, perNode: true}
	for i, labels := range s.nodeLabels {
		value, has := labels.Get(key)
		d, seen := t.numbers[value]
		switch {
		case !has:
			d = -1
		case seen:
			t.perNode = false
		default:
			d = int32(len(t.values))
			t.numbers[value] = d
			t.values = append(t.values, value)
		}
		t.domain[i] = d
	}
	s.topologies[key] = t
	return t
}

// counter counts the pods of some groups in each domain.
type counter struct {
	*topology
	constraint *ir.Constraint // nil for a host port, and for a DaemonSet's one pod to a node
	port       *HostPort
	owner      *group   // whose constraint it is; the last, if the groups of a revision share the counter
	members    []*group // in order of id
	count      []int32
	total      int
	weight     int // of a preferred constraint; negative to keep apart

	eligible      []bool  // of a spread, by node: its pods count
	eligibleNodes []int32 // of a spread, by domain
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

func (c *counter) isAffinity() bool {
	return c.constraint != nil && c.constraint.Requires(relation.PodAffinity)
}

// spreadLimit returns the most pods that a domain may hold already, if the spread is to let in one more of g.
func (c *counter) spreadLimit(g *group) int {
	limit, _ := mostInDomain(c, c.count)
	if c.has(g) {
		limit--
	}
	return limit
}

// mostInDomain returns the most pods that a spread lets one domain hold, given so many in each: the skew above the
// emptiest domain. That domain is -1 if the global minimum is taken to be 0.
func mostInDomain[N int | int32](c *counter, pods []N) (most, emptiest int) {
	least, domains := N(math.MaxInt32), int32(0)
	if c.constraint.Relation != relation.Max {
		for d, nodes := range c.eligibleNodes {
			domains += min(nodes, 1)
			if nodes > 0 && pods[d] < least {
				least, emptiest = pods[d], d
			}
		}
	}
	if domains < max(c.constraint.MinDomains, 1) {
		least, emptiest = 0, -1
	}
	return int(least) + int(c.constraint.MaxSkew), emptiest
}

// add puts a pod on a node, or with -1 takes it off.
func (s *state) add(g *group, node int, by int32) {
	g.placed += int(by)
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

// rejection applies the filters that more pods can only make stricter. It returns the first that the node fails,
// and the constraint behind it, if there is one.
func (s *state) rejection(g *group, node int) (reason, *ir.Constraint) {
	if !g.allowed[node] || s.lost[node] {
		return reason{kind: excluded}, nil
	}
	for r, amount := range g.requests {
		if amount > 0 && amount > s.free[node][r] {
			return reason{insufficient, string(s.resources[r])}, nil
		}
	}
	for _, c := range g.antiAffinity {
		if taken := c.at(node) > 0; taken && c.constraint != nil {
			return reason{kind: antiAffine}, c.constraint
		} else if taken {
			return reason{kind: portInUse}, nil
		}
	}
	return reason{}, nil
}

func (s *state) available(g *group, node int) bool {
	why, _ := s.rejection(g, node)
	return why.kind == noReason
}

// filter is all of the scheduler's filters for the next pod of a group. It holds until the state changes.
type filter struct {
	*state
	group  *group
	alone  bool  // it may start with no partner
	limits []int // by spread
}

func (s *state) filter(g *group) filter {
	alone := g.selfAffine && !slices.ContainsFunc(g.affinity, func(c *counter) bool { return c.total > 0 })
	return filter{s, g, alone, xslices.Map(g.spreads, func(c *counter) int { return c.spreadLimit(g) })}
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
		if int(c.at(node)) > f.limits[i] {
			return false
		}
	}
	return true
}

func (s *state) wanted() counts {
	return xslices.Map(s.groups, func(g *group) int { return g.replicas })
}

func (s *state) having(wanted counts) []*group {
	return xslices.Filter(s.groups, func(g *group) bool { return wanted[g.id] > 0 })
}

// withDependencies adds every group whose pods could help one of these to be placed, and takes each revision whole.
// Leaving out the rest can only make it easier to place them.
func (s *state) withDependencies(groups []*group) (all []*group) {
	in := make([]bool, len(s.groups))
	add := func(groups []*group) {
		for _, g := range groups {
			if !in[g.groups[0].id] {
				in[g.groups[0].id] = true
				all = append(all, g.groups...)
			}
		}
	}
	add(groups)
	for i := 0; i < len(all); i++ {
		for _, c := range slices.Concat(all[i].affinity, all[i].spreads) {
			add(c.members)
		}
	}
	return all
}
