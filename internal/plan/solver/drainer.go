package solver

import (
	"cmp"
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
)

// This file holds the steps of a drain, each of which can be taken back.

// gone is the node of a pod that has been deleted, and that nothing creates again.
const gone = NoNode - 1

// tenant is a pod, and then each that takes its place. One that is not ready is taken to be replaced by its like.
type tenant struct {
	replica
	tenancy
	controller *ir.Workload // nil for a bare Pod
	guards     []*guard
	earlier    *tenant // its controller creates it only while that one, and each before that, is healthy
}

// tenancy is what a drain changes of a tenant.
type tenancy struct {
	node      int // or NoNode, or gone
	home      int // where its disks were made, if that was still open; else NoNode
	left      int // the node from which it was last evicted, or NoNode
	isLeaving bool
}

func (t *tenant) isHealthy() bool { return t.node >= 0 && t.Health == Ready }

// isDaemon reports whether the pod belongs to its node, so that a drain leaves it there.
func (t *tenant) isDaemon() bool { return t.controller != nil && t.controller.Kind.OnePerNode }

func (t *tenant) awaitsEarlier() bool {
	earlier := t.earlier
	for earlier != nil && earlier.isHealthy() {
		earlier = earlier.earlier
	}
	return earlier != nil
}

// class is the same for the tenants that nothing tells apart, wherever they are.
func (t *tenant) class() uint64 {
	return mix(mix(uint64(t.id)<<32|uint64(uint32(t.ordinal))) + uint64(t.home+1)<<2 + uint64(t.Health))
}

func (t *tenant) hash() uint64 {
	if t.isLeaving {
		return mix(^t.class())
	}
	return mix(t.class() + uint64(t.node-gone))
}

type drainer struct {
	*state
	tenants []*tenant
	guards  []*guard
	at      map[int][]*tenant // by node, NoNode included
	order   []int             // the nodes to drain
	begun   []int             // those whose drains have begun
	isBegun []bool            // by node
	hash    uint64            // of the tenants and the nodes
	undoLog []func()

	wasPending map[*tenant]bool // when the latest drain began
}

func (p *planner) newDrainer(s *state) *drainer {
	d := &drainer{state: s, at: map[int][]*tenant{}, isBegun: make([]bool, len(s.nodes))}
	byGroup := make([][]*tenant, len(s.groups))
	for _, pod := range s.roster() {
		t := &tenant{replica: pod.replica, tenancy: tenancy{node: pod.node, home: NoNode, left: NoNode}, controller: pod.owner.controller()}
		if !t.isDaemon() { // now, since a spread that is first counted during a drain would miss the cordon
			s.constrain(t.revision)
			t.home = d.homeOn(t, t.node)
		}
		d.tenants, d.at[t.node], byGroup[t.id] = append(d.tenants, t), append(d.at[t.node], t), append(byGroup[t.id], t)
	}
	ordered := xslices.Filter(d.tenants, func(t *tenant) bool {
		c := t.controller
		return c != nil && c.Kind.Numbered && (c.Ordinals == nil || c.Ordinals.InOrder)
	})
	for _, set := range xslices.GroupBy(ordered, func(t *tenant) *ir.Workload { return t.controller }) {
		slices.SortStableFunc(set, func(a, b *tenant) int { return a.ordinal - b.ordinal })
		for i, t := range set[1:] {
			t.earlier = set[i]
		}
	}
	for _, b := range p.Budgets {
		tenants := slices.Concat(xslices.Map(s.selected(b), func(g *group) []*tenant { return byGroup[g.id] })...)
		d.guards = append(d.guards, newGuard(b, tenants, p.Finished[b.Namespace]))
	}
	for node, n := range s.nodes {
		if n.Pool == "" {
			d.order = append(d.order, node)
		}
	}
	return d
}

func (d *drainer) homeOn(t *tenant, node int) int {
	if t.home == NoNode && node >= 0 && slices.ContainsFunc(t.volumes, func(v volume) bool { return v.outlivesPod() && d.diskDomains(&v) != nil }) {
		return node
	}
	return t.home
}

// checkpoint returns the function that takes back every step from now on.
func (d *drainer) checkpoint() (rollBack func()) {
	mark := len(d.undoLog)
	return func() {
		for _, undo := range slices.Backward(d.undoLog[mark:]) {
			undo()
		}
		d.undoLog = d.undoLog[:mark]
	}
}

func (d *drainer) update(t *tenant, to tenancy) {
	from := t.tenancy
	d.set(t, to)
	d.undoLog = append(d.undoLog, func() { d.set(t, from) })
}

func (d *drainer) set(t *tenant, to tenancy) {
	d.count(t, -1)
	d.at[t.node] = withoutLast(d.at[t.node], t)
	t.tenancy = to
	d.at[t.node] = append(d.at[t.node], t)
	d.count(t, 1)
}

func (d *drainer) count(t *tenant, by int32) {
	if d.hash += uint64(by) * t.hash(); t.node >= 0 {
		d.add(t.group, t.node, by)
	}
	for _, g := range t.guards {
		if t.isHealthy() {
			g.healthy += int(by)
		}
	}
}

// begin cordons a node, and marks the pods that must leave it.
func (d *drainer) begin(node int) {
	d.begun, d.isBegun[node], d.hash = append(d.begun, node), true, d.hash+mix(^uint64(node))
	d.undoLog = append(d.undoLog, func() { d.begun, d.isBegun[node], d.hash = d.begun[:len(d.begun)-1], false, d.hash-mix(^uint64(node)) })
	d.cordon(node)
	for _, t := range slices.Clone(d.at[node]) {
		if !t.isDaemon() {
			d.update(t, tenancy{node, t.home, t.left, true})
		}
	}
}

// cordon closes a node, or with NoNode opens the one that is closed.
func (d *drainer) cordon(node int) {
	before := d.draining
	d.setDraining(node)
	d.undoLog = append(d.undoLog, func() { d.setDraining(before) })
}

// setDraining also takes the node out of the spreads that honor taints, since a cordon brings one.
func (s *state) setDraining(node int) {
	if s.draining != NoNode {
		for _, e := range s.excluding {
			s.setEligible(e, s.draining, 1)
		}
	}
	if s.draining, s.excluding = node, nil; node == NoNode {
		return
	}
	for _, e := range s.eligibilities {
		if e.losesCordoned && e.eligible[node] {
			s.excluding = append(s.excluding, e)
			s.setEligible(e, node, -1)
		}
	}
}

// setEligible has some spreads count a node and its pods again, or with -1 cease to.
func (s *state) setEligible(e *eligibility, node int, by int32) {
	e.eligible[node] = true
	for _, g := range s.pods[node] {
		for _, c := range g.countedBy {
			if c.eligibility == e {
				c.add(node, by)
			}
		}
	}
	e.setLost(node, -by)
	e.eligible[node] = by > 0
}

// leaving returns the pods that the present drain has yet to evict.
func (d *drainer) leaving() []*tenant {
	if d.draining == NoNode {
		return nil
	}
	return xslices.Filter(d.at[d.draining], func(t *tenant) bool { return t.isLeaving })
}

// evict deletes a pod, and has its controller create the next.
func (d *drainer) evict(t *tenant) {
	to := tenancy{node: NoNode, home: t.home, left: t.node}
	if t.controller == nil || t.isDaemon() {
		to.node = gone
	} else if t.NodeName != "" { // it skips the scheduler, and so the cordon
		to.node = t.node
	}
	d.update(t, to)
}

// pending returns the pods that the scheduler has before it, in its order.
func (d *drainer) pending() []*tenant {
	queue := xslices.Filter(d.at[NoNode], func(t *tenant) bool { return !t.isDaemon() && !t.awaitsEarlier() })
	slices.SortStableFunc(queue, func(a, b *tenant) int { return cmp.Compare(b.Priority, a.Priority) })
	return queue
}

func (d *drainer) bind(t *tenant, node int) {
	d.update(t, tenancy{node: node, home: d.homeOn(t, node), left: t.left})
}

// onItsDisks has the filters of a tenant's group hold it to its disks, until the function is called that it returns.
func (d *drainer) onItsDisks(t *tenant) (release func()) {
	if t.home == NoNode {
		return func() {}
	}
	return d.hold(t.group, t.home, (*volume).outlivesPod)
}

// bindByPreemption reports whether it has placed a pod by evicting others, which heeds no budget.
func (d *drainer) bindByPreemption(t *tenant) bool {
	release := d.onItsDisks(t)
	victims, node := d.preempt(t.group)
	if release(); node < 0 {
		return false
	}
	for _, m := range victims {
		there := d.at[node]
		victim := there[slices.IndexFunc(there, func(other *tenant) bool { return other.group == m.group })]
		if victim.NodeName == "" {
			d.evict(victim)
		} else {
			d.update(victim, tenancy{node: gone, home: NoNode, left: node})
		}
	}
	d.bind(t, node)
	return true
}
