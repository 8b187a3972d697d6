package solver

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// builder turns constraints into counters.
type builder struct {
	*state
	cluster     Cluster
	census      selector.Census   // of the groups
	pending     selector.Census   // of those that are not running yet
	filtered    map[string]*group // the first with each set of node rules
	guards      map[string]*counter
	nodeLabels  []selector.Labels
	nodeMatches map[string][]bool // of node selectors, which many groups share
}

// newState returns the cluster with just its running pods on it.
func newState(c Cluster) *state {
	s := &state{nodes: c.Nodes, pods: make([][]*group, len(c.Nodes)), lost: make([]bool, len(c.Nodes)), topologies: map[string]*topology{}}
	b := builder{state: s, cluster: c, nodeMatches: map[string][]bool{}, filtered: map[string]*group{}, guards: map[string]*counter{}}
	b.addNodes()
	for i, p := range c.Pods {
		g := b.addGroup(p, strconv.Itoa(i))
		if p.RollingUpdate != nil && p.NodeName == "" {
			g.next = b.addGroup(p, strconv.Itoa(i)+"-next")
			g.next.replicas = 0
		}
	}
	for _, g := range s.groups {
		b.constrain(g)
	}
	b.addPorts()
	byName := map[string]int{}
	for i, n := range c.Nodes {
		byName[n.Name] = i
	}
	for _, g := range s.groups {
		if node, there := byName[g.NodeName]; g.NodeName != "" {
			for ; g.replicas > 0 && there; g.replicas-- {
				s.add(g, node, 1)
			}
			g.replicas = 0
		}
	}
	return s
}

func (b *builder) addNodes() {
	names := map[corev1.ResourceName]bool{corev1.ResourcePods: true}
	for _, p := range b.cluster.Pods {
		for name := range p.Requests {
			names[name] = true
		}
	}
	b.resources = slices.Sorted(maps.Keys(names))
	for _, n := range b.nodes {
		free := make([]int64, len(b.resources))
		for r, name := range b.resources {
			if free[r] = n.Allocatable[name]; n.Allocatable == nil {
				free[r] = math.MaxInt64
			}
		}
		b.free, b.nodeLabels = append(b.free, free), append(b.nodeLabels, n.Labels.With(selector.NameField, n.Name))
	}
}

func (b *builder) addGroup(p Pod, revision string) *group {
	g := &group{Pod: p, id: len(b.groups), replicas: p.Replicas, requests: make([]int64, len(b.resources))}
	g.labels = p.ReplicaLabels(0, revision)
	g.pod = kube.Pod{Labels: kube.Exactly(g.labels), Namespace: kube.NamespaceWith(p.Namespace, b.cluster.Namespaces[p.Namespace])}
	for r, name := range b.resources {
		if g.requests[r] = p.Requests[name]; name == corev1.ResourcePods {
			g.requests[r] = 1
		}
	}
	b.groups = append(b.groups, g)
	if b.census.Add(g.id, g.labels); g.NodeName == "" {
		b.pending.Add(g.id, g.labels)
	}
	return g
}

// topology numbers the domains of a key. The node's name is a key too.
func (b *builder) topology(key string) *topology {
	if t := b.topologies[key]; t != nil {
		return t
	}
	t, numbers := &topology{key: key, domain: make([]int32, len(b.nodes)), perNode: true}, map[string]int32{}
	for i, labels := range b.nodeLabels {
		value, has := labels.Get(key)
		d, seen := numbers[value]
		switch {
		case !has:
			d = -1
		case seen:
			t.perNode = false
		default:
			d = int32(len(t.values))
			numbers[value], t.values = d, append(t.values, value)
		}
		t.domain[i] = d
	}
	b.topologies[key] = t
	return t
}

func (b *builder) counter(owner *group, why *ir.Constraint, key string, members []*group) *counter {
	c := &counter{topology: b.topology(key), constraint: why, owner: owner, members: members}
	c.count = make([]int32, len(c.values))
	for _, m := range members {
		m.countedBy = append(m.countedBy, c)
	}
	return c
}

// matching returns the groups that one of g's terms selects. A running pod's term matters only to newcomers.
func (b *builder) matching(g *group, c *ir.Constraint) (members []*group) {
	selection := c.In(&g.pod)
	census := &b.census
	if g.NodeName != "" {
		census = &b.pending
	}
	var ids []int
	for _, t := range c.Selector {
		ids = append(ids, census.Candidates(t)...)
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if other := b.groups[id]; selection.Selects(&other.pod) == kube.Yes {
			members = append(members, other)
		}
	}
	return members
}

func (b *builder) constrain(g *group) {
	if g.NodeName == "" {
		b.filterNodesOnce(g)
	}
	var near []*ir.Constraint
	for _, c := range g.Constraints {
		switch {
		case c.Requires(relation.PodAntiAffinity) && g.NodeName != "":
			b.guard(g, c)
		case c.Requires(relation.PodAntiAffinity):
			members := b.matching(g, c)
			g.antiAffinity = append(g.antiAffinity, b.counter(g, c, c.TopologyKey, members))
			holders := b.counter(g, c, c.TopologyKey, []*group{g}) // a running pod's term keeps newcomers out
			for _, m := range members {
				if m != g && m.NodeName == "" {
					m.antiAffinity = append(m.antiAffinity, holders)
				}
			}
		case g.NodeName != "", c.Relation == relation.NodeAffinity, c.Relation == relation.Toleration:
		case c.Requires(relation.PodAffinity):
			near = append(near, c)
		case c.RequiresSpread() && g.Kind.OnePerNode && !c.IgnoreAffinity:
			// Each pod selects just its own node, which is then all that is counted: one domain, and so a cap or nothing.
			if c.MinDomains > 1 || c.Relation == relation.Max {
				capped := *c
				capped.Relation = relation.Max
				g.spreads = append(g.spreads, b.spread(g, &capped, selector.NameField))
			}
		case c.RequiresSpread():
			g.spreads = append(g.spreads, b.spread(g, c, c.TopologyKey))
		default:
			wish := b.counter(g, c, c.TopologyKey, b.matching(g, c))
			if wish.weight = int(cmp.Or(c.Weight, 100)); c.Relation != relation.PodAffinity {
				wish.weight = -wish.weight
			}
			g.preferred = append(g.preferred, wish)
		}
	}
	b.join(g, near)
	if g.Kind.OnePerNode && g.NodeName == "" {
		g.antiAffinity = append(g.antiAffinity, b.counter(g, nil, selector.NameField, []*group{g}))
	}
}

// guard keeps newcomers away from a running pod. Pods with the same term share a counter, as there may be thousands.
func (b *builder) guard(g *group, why *ir.Constraint) {
	barred := b.matching(g, why)
	if len(barred) == 0 {
		return
	}
	id := why.TopologyKey + " " + why.Selector.ID()
	for _, m := range barred {
		id += " " + strconv.Itoa(m.id)
	}
	c := b.guards[id]
	if c == nil {
		c = b.counter(g, why, why.TopologyKey, nil)
		b.guards[id] = c
		for _, m := range barred {
			m.antiAffinity = append(m.antiAffinity, c)
		}
	}
	if !c.has(g) {
		c.members, g.countedBy = append(c.members, g), append(g.countedBy, c)
	}
}

// join counts, for each affinity term, the pods that match all of them.
func (b *builder) join(g *group, near []*ir.Constraint) {
	if len(near) == 0 {
		return
	}
	partners := b.matching(g, near[0])
	for _, c := range near[1:] {
		also := counter{members: b.matching(g, c)}
		partners = slices.DeleteFunc(partners, func(p *group) bool { return !also.has(p) })
	}
	g.selfAffine = slices.Contains(partners, g)
	for _, c := range near {
		g.affinity = append(g.affinity, b.counter(g, c, c.TopologyKey, partners))
	}
}

func (b *builder) spread(g *group, why *ir.Constraint, key string) *counter {
	c := b.counter(g, why, key, b.matching(g, why))
	c.eligible, c.eligibleNodes = make([]bool, len(b.nodes)), make([]int32, len(c.values))
	if c.has(g) {
		c.self = 1
	}
	tolerations := g.tolerations()
	var needed []*topology
	for _, other := range g.Constraints {
		if other.RequiresSpread() {
			needed = append(needed, b.topology(other.TopologyKey))
		}
	}
	for i := range b.nodes {
		if !slices.ContainsFunc(needed, func(t *topology) bool { return t.domain[i] < 0 }) && (why.IgnoreAffinity || g.selected[i]) &&
			(!why.HonorTaints || blockingTaint(b.nodes[i].Taints, tolerations) == nil) {
			c.eligible[i] = true
			c.eligibleNodes[c.domain[i]]++
		}
	}
	return c
}
