package solver

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

type builder struct {
	*state
	byLabel     selector.ObjectIndex        // of the groups
	pending     selector.ObjectIndex        // of those that are not running yet
	filtered    map[string]*revision        // the first with each set of node constraints
	nodeMatches map[string][]bool           // by node selector, which many revisions share
	terms       map[*ir.Constraint]*counter // the latest for each
	repellers   map[string]*counter
}

// newState returns the cluster with just its running pods on it.
func newState(c Cluster) *state {
	s := &state{version: c.Version, nodes: c.Nodes, pods: make([][]*group, len(c.Nodes)), lost: make([]bool, len(c.Nodes)), topologies: map[string]*topology{}}
	b := builder{state: s, nodeMatches: map[string][]bool{}, filtered: map[string]*revision{}, terms: map[*ir.Constraint]*counter{}, repellers: map[string]*counter{}}
	b.addNodes(c.Pods)
	for i, p := range c.Pods {
		namespace := kube.NamespaceWith(p.Namespace, c.Namespaces[p.Namespace])
		r := b.addRevision(p, namespace, strconv.Itoa(i))
		if p.RollingUpdate != nil && p.NodeName == "" {
			r.next = b.addRevision(p, namespace, strconv.Itoa(i)+"-next").groups[0]
			r.next.replicas = 0
		}
	}
	for _, g := range s.groups {
		b.constrain(g)
	}
	withPorts := xslices.Filter(s.groups, func(g *group) bool { return len(g.Ports) > 0 })
	for _, r := range revisionsOf(s.groups) {
		if r.NodeName == "" {
			b.addPorts(r, withPorts)
		}
		r.merge()
	}
	for _, g := range s.groups {
		if node, known := s.topology(selector.NameField).numbers[g.NodeName]; g.NodeName != "" {
			for known && g.placed < g.replicas {
				s.add(g, int(node), 1)
			}
			g.replicas = 0
		}
	}
	return s
}

func (b *builder) addNodes(pods []Pod) {
	requested := Resources{corev1.ResourcePods: 1}
	for _, p := range pods {
		maps.Copy(requested, p.Requests)
	}
	b.resources = slices.Sorted(maps.Keys(requested))
	for _, n := range b.nodes {
		free := b.vector(n.Allocatable)
		if n.Allocatable == nil {
			free = slices.Repeat([]int64{math.MaxInt64}, len(free))
		}
		b.free = append(b.free, free)
		b.nodeLabels = append(b.nodeLabels, n.Labels.With(selector.NameField, n.Name))
	}
}

func (b *builder) vector(amounts Resources) []int64 {
	return xslices.Map(b.resources, func(name corev1.ResourceName) int64 { return amounts[name] })
}

func (b *builder) addRevision(p Pod, namespace kube.Namespace, hash string) *revision {
	r := &revision{Pod: p, requests: b.vector(p.Requests)}
	r.requests[slices.Index(b.resources, corev1.ResourcePods)] = 1
	bounds := slices.Concat([]int{0}, p.cuts, []int{p.Replicas})
	for i, first := range bounds[:len(bounds)-1] {
		labels := p.ReplicaLabels(first, hash)
		g := &group{revision: r, id: len(b.groups), first: first, replicas: bounds[i+1] - first, pod: kube.Pod{Labels: kube.Exactly(labels), Namespace: namespace}}
		if i > 0 && p.Ordinals.InOrder {
			g.previous = r.groups[i-1]
		}
		r.groups = append(r.groups, g)
		b.groups = append(b.groups, g)
		b.byLabel.Add(g.id, labels)
		if p.NodeName == "" {
			b.pending.Add(g.id, labels)
		}
	}
	if p.NodeName == "" {
		b.filterNodesOnce(r)
	}
	return r
}

func (b *builder) newCounter(owner *group, constraint *ir.Constraint, key string, members []*group) *counter {
	c := &counter{topology: b.topology(key), constraint: constraint, owner: owner, members: members}
	c.count = make([]int32, len(c.values))
	for _, m := range members {
		m.countedBy = append(m.countedBy, c)
	}
	return c
}

// matching returns the groups that all of some terms of g select. A running pod's term matters only to pending pods.
func (b *builder) matching(g *group, terms ...*ir.Constraint) (members []*group) {
	byLabel := &b.byLabel
	if g.NodeName != "" {
		byLabel = &b.pending
	}
	var ids []int
	for _, t := range terms[0].In(&g.pod).Pods {
		ids = append(ids, byLabel.Candidates(t)...)
	}
	slices.Sort(ids)
	members = xslices.Map(slices.Compact(ids), func(id int) *group { return b.groups[id] })
	for _, c := range terms {
		selection := c.In(&g.pod)
		members = slices.DeleteFunc(members, func(m *group) bool { return selection.Selects(&m.pod) != kube.Yes })
	}
	return members
}

// termCounter returns the counter, for a constraint of g, of the pods that all the terms select.
// The groups of a revision share it where they can, so that splitting a workload costs little.
func (b *builder) termCounter(g *group, c *ir.Constraint, terms ...*ir.Constraint) *counter {
	if g == g.groups[0] || slices.ContainsFunc(terms, g.variesByOrdinal) {
		b.terms[c] = b.newCounter(g, c, c.TopologyKey, b.matching(g, terms...))
	}
	b.terms[c].owner = g
	return b.terms[c]
}

func (b *builder) constrain(g *group) {
	var affinity []*ir.Constraint
	for i, c := range g.Constraints {
		switch {
		case c.Requires(relation.PodAntiAffinity) && g.NodeName != "":
			b.repel(g, c, fmt.Sprintf("%s %q", c.TopologyKey, c.Selector.ID()), b.matching(g, c))
		case c.Requires(relation.PodAntiAffinity):
			own := b.termCounter(g, c, c)
			g.antiAffinity = append(g.antiAffinity, own)
			mutual := len(g.groups) == 1 || !selectsByOrdinal(c) // a replica that g selects then selects g too
			b.repel(g, c, fmt.Sprint(g.groups[0].id, i, ":"), slices.DeleteFunc(slices.Clone(own.members), func(m *group) bool {
				return m.NodeName != "" || mutual && m.revision == g.revision
			}))
		case g.NodeName != "", c.Relation == relation.NodeAffinity, c.Relation == relation.Toleration:
		case c.Requires(relation.PodAffinity):
			affinity = append(affinity, c)
		case c.RequiresSpread() && g.Kind.OnePerNode && !c.IgnoreAffinity:
			// Each pod selects just its own node, which is then the only domain. That makes the spread a cap, or void.
			if c.MinDomains > 1 || c.Relation == relation.Max {
				capped := *c
				capped.Relation = relation.Max
				b.addSpread(g, b.newCounter(g, &capped, selector.NameField, b.matching(g, c)))
			}
		case c.RequiresSpread():
			b.addSpread(g, b.termCounter(g, c, c))
		default:
			preferred := b.termCounter(g, c, c)
			preferred.weight = int(cmp.Or(c.Weight, 100))
			if c.Relation != relation.PodAffinity {
				preferred.weight = -preferred.weight
			}
			g.preferred = append(g.preferred, preferred)
		}
	}
	for _, c := range affinity { // the scheduler counts only the pods that match all of the terms
		g.affinity = append(g.affinity, b.termCounter(g, c, affinity...))
	}
	g.selfAffine = len(affinity) > 0 && g.affinity[0].has(g)
	if g.Kind.OnePerNode && g.NodeName == "" {
		g.antiAffinity = append(g.antiAffinity, b.newCounter(g, nil, selector.NameField, []*group{g}))
	}
}

// repel keeps the groups that g's anti-affinity selects out of g's domains. Terms with the same id that select the same
// groups share a counter: those of running pods, as there may be thousands, and those of the groups of a revision.
func (b *builder) repel(g *group, term *ir.Constraint, id string, selected []*group) {
	size := max(len(selected), 1)
	if g.variesByOrdinal(term) { // so that a selected group gets one counter, and not one for each replica
		size = 1
	}
	for some := range slices.Chunk(selected, size) {
		key := []byte(id)
		for _, m := range some {
			key = binary.AppendUvarint(key, uint64(m.id))
		}
		c := b.repellers[string(key)]
		if c == nil {
			c = b.newCounter(g, term, term.TopologyKey, nil)
			b.repellers[string(key)] = c
			for _, m := range some {
				m.antiAffinity = append(m.antiAffinity, c)
			}
		}
		if len(c.members) == 0 || c.members[len(c.members)-1] != g {
			c.members = append(c.members, g)
			g.countedBy = append(g.countedBy, c)
		}
	}
}

func (b *builder) addSpread(g *group, c *counter) {
	g.spreads = append(g.spreads, c)
	c.eligible, c.eligibleNodes = make([]bool, len(b.nodes)), make([]int32, len(c.values))
	tolerations := g.tolerations()
	spreads := xslices.Filter(g.Constraints, (*ir.Constraint).RequiresSpread)
	needed := xslices.Map(spreads, func(spread *ir.Constraint) *topology { return b.topology(spread.TopologyKey) })
	for i := range b.nodes {
		if !slices.ContainsFunc(needed, func(t *topology) bool { return t.domain[i] < 0 }) && (c.constraint.IgnoreAffinity || g.selected[i]) &&
			(!c.constraint.HonorTaints || toleratesAll(tolerations, b.nodes[i].Taints)) {
			c.eligible[i] = true
			c.eligibleNodes[c.domain[i]]++
		}
	}
}

// addPorts keeps a revision's pods apart from those whose host ports clash with theirs.
func (b *builder) addPorts(r *revision, withPorts []*group) {
	for i, p := range r.Ports {
		clashes := func(q HostPort) bool {
			return q.Port == p.Port && q.Protocol == p.Protocol && (q.IP == p.IP || q.IP == "" || p.IP == "")
		}
		clashing := xslices.Filter(withPorts, func(g *group) bool { return slices.ContainsFunc(g.Ports, clashes) })
		c := b.newCounter(r.groups[0], nil, selector.NameField, clashing)
		c.port = &r.Ports[i]
		for _, g := range r.groups {
			g.antiAffinity = append(g.antiAffinity, c)
		}
	}
}
