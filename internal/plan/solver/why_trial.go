package solver

import (
	"maps"
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// This file runs the filters again on a changed cluster. A change can bear on any of them, as a toleration does on the
// domains of a spread, so the state is built anew. To keep that cheap it gets only the pods that bear on one node.

// bearing returns the groups whose pods may count for the subject wherever they run, whichever of its terms are dropped.
func (q *inquiry) bearing() (groups []*group) {
	g := q.group
	for _, c := range g.Constraints {
		if c.Relation.SelectsPods() {
			groups = append(groups, q.matching(g, c)...)
		}
	}
	for _, i := range q.bySelector.Candidates(g.Labels) {
		groups = append(groups, q.repellers[i].members...)
	}
	for i := range g.volumes {
		if v := &g.volumes[i]; v.isMounted() {
			groups = append(groups, xslices.Map(q.usersOf(v), func(m step) *group { return m.group })...)
		}
	}
	return xslices.Unique(xslices.Filter(groups, func(g *group) bool { return g.placed > 0 }))
}

// trial is the subject and the cluster after some changes. It can speak only of one node.
type trial struct {
	*inquiry
	node int
}

// try makes changes to the subject and to a node.
func (q *inquiry) try(node int, remedies []Remedy) trial {
	subject, changed := q.ownSubject(), q.nodes[node]
	var gone []step
	for _, r := range remedies {
		r.editPod(&subject)
		r.editNode(&changed)
		gone = append(gone, r.leave...)
	}
	if changed.Name != q.nodes[node].Name {
		daemons := xslices.Filter(q.pods[node], func(g *group) bool { return g.Kind.OnePerNode && !g.isTerminating() })
		return q.tryOn(subject, append(slices.Clip(q.nodes), changed), len(q.nodes), daemons, nil)
	}
	nodes := slices.Clone(q.nodes)
	nodes[node] = changed
	return q.tryOn(subject, nodes, node, q.pods[node], gone)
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

// tryOn builds the trial for a node with some residents.
func (q *inquiry) tryOn(subject Subject, nodes []Node, node int, residents []*group, gone []step) trial {
	if q.bearers == nil {
		q.bearers = append([]*group{}, q.bearing()...)
	}
	places := map[*group][]int{}
	for _, g := range q.bearers {
		places[g] = xslices.Filter(g.stored.Nodes, func(other int) bool { return other != node })
	}
	for _, g := range residents {
		places[g] = append(places[g], node)
	}
	for _, m := range gone {
		places[m.group] = withoutLast(places[m.group], m.node)
	}
	c := q.cluster
	c.Nodes, c.Workloads = nodes, nil
	for _, g := range xslices.Unique(slices.Concat(q.bearers, residents)) {
		c.Workloads = append(c.Workloads, Workload{Template: g.Template, Pods: []Pods{{Template: g.Template, Nodes: places[g], Terminating: g.isTerminating()}}})
	}
	if len(q.group.volumes) > 0 && (node == len(q.nodes) || len(nodes[node].Labels) != len(q.nodes[node].Labels)) {
		subject.Volumes = subject.VolumesOn(nodes)
	}
	nominees := xslices.Map(q.nominees[node], func(n nominee) Nominee { return n.Nominee })
	return trial{newBench(c, nominees, []Subject{subject}).inquire(0), node}
}

// outcome returns how many reasons are left against the node, and the remedies for the first of them.
func (t trial) outcome() (left int, remedies []Remedy) {
	if !t.group.checkAdmission(stop) {
		return 1, nil
	}
	return t.at(t.node)
}

// at returns how many reasons hold against a node, and the remedies for the first of them.
func (q *inquiry) at(node int) (left int, remedies []Remedy) {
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
		if left, _ := q.tryOn(q.ownSubject(), append(slices.Clip(q.nodes), n), len(q.nodes), nil, nil).outcome(); left == 0 {
			return &q.subject.Supply[i]
		}
	}
	return nil
}
