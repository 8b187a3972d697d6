package solver

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// This file runs the filters again on a changed cluster. A change can bear on any of them, as a toleration does on the
// domains of a spread, so the state is built anew. To keep that cheap it gets only what bears on one node.

// excerpt is the part of a cluster that bears on a subject wherever it goes, and whichever remedies it gets.
type excerpt struct {
	groups []*group
	nodes  []int
}

func (q *inquiry) newExcerpt() *excerpt {
	g, e := q.group, &excerpt{}
	for _, c := range g.Constraints {
		if c.Relation.SelectsPods() {
			e.groups = append(e.groups, q.matching(g, c)...)
		}
	}
	for _, i := range q.bySelector.Candidates(g.Labels) {
		e.groups = append(e.groups, q.repellers[i].members...)
	}
	for i := range g.volumes {
		if v := &g.volumes[i]; v.isMounted() {
			e.groups = append(e.groups, xslices.Map(q.usersOf(v), func(m step) *group { return m.group })...)
		}
	}
	e.groups = xslices.Unique(xslices.Filter(e.groups, func(g *group) bool { return g.placed > 0 }))
	for _, m := range e.groups {
		e.nodes = append(e.nodes, m.stored.Nodes...)
	}
	e.nodes = xslices.Unique(append(e.nodes, q.spreadNodes()...))
	return e
}

// spreadNodes returns nodes that give the subject's spreads all of their domains: two of each kind that its spreads, its
// node affinity and its tolerations can tell apart, since a trial may change one.
func (q *inquiry) spreadNodes() (nodes []int) {
	if len(q.group.spreads) == 0 {
		return nil
	}
	var told []*topology
	for _, c := range q.group.Constraints {
		if c.RequiresSpread() {
			told = append(told, q.topology(c.TopologyKey))
		} else if c.Relation == relation.NodeAffinity {
			for _, r := range slices.Concat(c.Selector...) {
				told = append(told, q.topology(r.Key))
			}
		}
	}
	seen := map[string]int{}
	var id []byte
	for node, n := range q.nodes {
		id = id[:0]
		for _, t := range told {
			id = binary.AppendVarint(id, int64(t.domain[node]))
		}
		for _, taint := range n.Taints {
			id = append(append(id, taint.ToString()...), 0)
		}
		if seen[string(id)] < 2 {
			seen[string(id)]++
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// try makes changes to the subject and to a node. It returns how many reasons are left against that node, and the
// remedies for the first of them.
func (q *inquiry) try(node int, remedies []Remedy) (left int, next []Remedy) {
	subject, changed := q.ownSubject(), q.nodes[node]
	var gone []step
	for _, r := range remedies {
		r.editPod(&subject)
		r.editNode(&changed)
		gone = append(gone, r.leave...)
	}
	if changed.Name != q.nodes[node].Name {
		daemons := xslices.Filter(q.pods[node], func(g *group) bool { return g.Kind.OnePerNode && !g.isTerminating() })
		return q.tryOn(subject, changed, NoNode, daemons, nil)
	}
	return q.tryOn(subject, changed, node, q.pods[node], gone)
}

// ownSubject returns a copy of the subject that a remedy may edit. Its quotas say what is left of them in the whole cluster.
func (q *inquiry) ownSubject() Subject {
	s := q.subject
	s.Workload = new(*s.Workload)
	s.Constraints, s.Requests, s.Ports = slices.Clone(s.Constraints), maps.Clone(s.Requests), slices.Clone(s.Ports)
	s.Charges = xslices.Map(q.group.charges, func(c charge) cluster.Charge {
		limit := *c.Quota
		limit.Used = c.Hard - c.left
		return cluster.Charge{Quota: &limit, Amount: c.amount}
	})
	return s
}

// tryOn judges a subject on a target with some residents, which takes the place of a node or with NoNode of none.
// The target is the first node of the trial.
func (q *inquiry) tryOn(subject Subject, target Node, node int, residents []*group, gone []step) (left int, next []Remedy) {
	if q.excerpt == nil {
		q.excerpt = q.newExcerpt()
	}
	c, numbers := q.cluster, map[int]int{node: 0}
	c.Nodes, c.Workloads = []Node{target}, nil
	for _, other := range q.excerpt.nodes {
		if other != node {
			numbers[other], c.Nodes = len(c.Nodes), append(c.Nodes, q.nodes[other])
		}
	}
	places := map[*group][]int{}
	for _, g := range q.excerpt.groups {
		places[g] = slices.DeleteFunc(xslices.Map(g.stored.Nodes, func(other int) int { return numbers[other] }), func(n int) bool { return n == 0 })
	}
	for _, g := range residents {
		places[g] = append(places[g], 0)
	}
	for _, m := range gone {
		places[m.group] = withoutLast(places[m.group], numbers[m.node])
	}
	for _, g := range xslices.Unique(slices.Concat(q.excerpt.groups, residents)) {
		c.Workloads = append(c.Workloads, Workload{Template: g.Template, Pods: []Pods{{Template: g.Template, Nodes: places[g], Terminating: g.isTerminating()}}})
	}
	if len(q.group.volumes) > 0 {
		subject.Volumes = subject.VolumesOn(c.Nodes)
	}
	nominees := xslices.Map(q.nominees[node], func(n nominee) Nominee { return Nominee{n.Template, n.Pod, 0} })
	trial := newBench(c, nominees, []Subject{subject}).inquire(0)
	if !trial.group.checkAdmission(stop) {
		return 1, nil
	}
	return trial.at(0)
}

// at returns how many reasons hold against a node, and the remedies for the first of them.
func (q *inquiry) at(node int) (left int, next []Remedy) {
	for other, reasons := range q.obstacles() {
		if other == node && len(reasons) > 0 {
			return len(reasons), q.remedies(node, reasons[0])
		} else if other == node {
			break
		}
	}
	return 0, nil
}

// firstSupplied returns a node that a pool could launch, and that would take the subject.
func (q *inquiry) firstSupplied() *Node {
	for i, n := range q.subject.Supply[:min(len(q.subject.Supply), mostTrials)] {
		if left, _ := q.tryOn(q.ownSubject(), n, NoNode, nil, nil); left == 0 {
			return &q.subject.Supply[i]
		}
	}
	return nil
}
