package solver

import (
	"slices"

	"github.com/sclc/sclc/internal/base/meter"
	"github.com/sclc/sclc/internal/base/xslices"
)

// This file tries every order of evictions and every node for each pod, to tell a drain that must stall from one that may.

type drainSearcher struct {
	*drainer
	nodes    []int
	anyOrder bool
	isGoal   func(held []*tenant) bool // at a stall, or with none at the end
	seen     map[[2]uint64]bool
	steps    *meter.Meter
	isExact  bool
}

// searchFor says fits if some way of draining the nodes meets the goal. It starts from the pods as they are, and then from
// every other placement of those that the plan has placed. It leaves the drainer as it found it.
func (p *planner) searchFor(d *drainer, nodes []int, anyOrder bool, isGoal func(held []*tenant) bool) Verdict {
	if len(d.tenants)*len(d.nodes) > smallSearch {
		return Unknown
	}
	x := &drainSearcher{d, nodes, anyOrder, isGoal, map[[2]uint64]bool{}, p.timed.Sub(d.briefSteps()), true}
	if x.reachesGoal() {
		return Fits
	}
	defer d.checkpoint()()
	planned := xslices.Filter(d.tenants, func(t *tenant) bool { return t.isPlanned() && t.node >= 0 && !t.isDaemon() && t.NodeName == "" })
	for _, t := range planned {
		d.update(t, tenancy{node: NoNode, home: NoNode, left: NoNode})
	}
	switch {
	case len(planned) > 0 && x.placesFirst(planned):
		return Fits
	case x.isExact:
		return Impossible
	}
	return Unknown
}

// visit reports whether the state is new and may still be searched.
func (x *drainSearcher) visit(phase int) bool {
	id := [2]uint64{x.hash, uint64(phase)}
	if x.seen[id] {
		return false
	}
	mayGoOn := x.steps.Spend(1)
	x.seen[id], x.isExact = true, x.isExact && mayGoOn
	return mayGoOn
}

func (x *drainSearcher) placesFirst(planned []*tenant) bool {
	left := xslices.Filter(planned, func(t *tenant) bool { return t.node == NoNode })
	if len(left) == 0 {
		return x.reachesGoal()
	}
	return x.visit(gone) && x.leadsTo(x.bindings(left), func() bool { return x.placesFirst(planned) })
}

// bindings returns a step for each node that one of the pods may go to.
func (x *drainSearcher) bindings(pending []*tenant) (steps []func()) {
	for _, t := range xslices.UniqueBy(pending, (*tenant).class) {
		release := x.onItsDisks(t)
		f := x.filter(t.group)
		for _, node := range t.usable.list {
			if f.passes(int(node)) {
				steps = append(steps, func() { x.bind(t, int(node)) })
			}
		}
		release()
	}
	return steps
}

func (x *drainSearcher) leadsTo(steps []func(), test func() bool) bool {
	return slices.ContainsFunc(steps, func(step func()) bool {
		if x.steps.Spent() {
			x.isExact = false
			return false
		}
		defer x.checkpoint()()
		step()
		return test()
	})
}

func (x *drainSearcher) reachesGoal() bool {
	if !x.visit(x.draining) {
		return false
	}
	leaving, pending := x.leaving(), x.pending()
	evictable := xslices.UniqueBy(xslices.Filter(leaving, x.mayEvict), (*tenant).class)
	if i := slices.IndexFunc(evictable, (*tenant).isUnseen); i >= 0 {
		evictable, pending = evictable[i:i+1], nil
	}
	steps := xslices.Map(evictable, func(t *tenant) func() { return func() { x.evict(t) } })
	if steps = append(steps, x.bindings(pending)...); len(steps) > 0 {
		return x.leadsTo(steps, x.reachesGoal)
	}
	defer x.checkpoint()()
	switch {
	case slices.ContainsFunc(pending, x.bindByPreemption):
		x.isExact = false // there may be other victims
		return x.reachesGoal()
	case len(leaving) > 0, x.draining == NoNode && len(x.begun) == len(x.nodes):
		return x.isGoal(leaving)
	case x.draining != NoNode:
		x.cordon(NoNode)
		return x.reachesGoal()
	}
	for _, node := range x.nodes {
		if !x.isBegun[node] && (x.anyOrder || len(steps) == 0) {
			steps = append(steps, func() { x.begin(node) })
		}
	}
	return x.leadsTo(steps, x.reachesGoal)
}

// isUnseen reports whether no other pod can tell when this one leaves its node, so that it may as well go first.
func (t *tenant) isUnseen() bool {
	return len(t.guards)+len(t.countedBy)+len(t.volumes)+len(t.charges) == 0 && t.controller != nil && !t.controller.Kind.Numbered
}

// searchDrains says fits if the nodes can be drained in their order, with luck.
func (p *planner) searchDrains(d *drainer, nodes []int) Verdict {
	return p.searchFor(d, nodes, false, func(held []*tenant) bool { return len(held) == 0 })
}

// findStall looks for an order of the nodes, and choices of the scheduler, with which a drain stalls.
func (p *planner) findStall(d *drainer) (found stalls) {
	if slices.ContainsFunc(d.tenants, func(t *tenant) bool { return len(t.guards) > 0 }) {
		p.searchFor(d, d.order, true, func(held []*tenant) bool {
			found.add(d, held)
			return len(held) > 0
		})
	}
	return found
}

// stallsForCertain reports whether the first node of a stall cannot be drained from the pods as they are.
func (p *planner) stallsForCertain(d *drainer, stuck *stall) bool {
	return d.outnumbersBudget(stuck.guard, stuck.nodes[0]) || p.searchDrains(d, stuck.nodes[:1]) == Impossible
}

// outnumbersBudget is a proof by counting: more of a budget's pods have nowhere to go than it can spare. They are given all
// the room that the plan has filled, and need no partner and no even spread.
func (d *drainer) outnumbersBudget(g *guard, node int) bool {
	if slices.ContainsFunc(g.tenants, func(t *tenant) bool { return t.node >= 0 && t.isPlanned() || d.ceiling(t.group) > d.lowest }) {
		return false
	}
	defer d.checkpoint()()
	d.begin(node)
	leaving := xslices.Filter(d.leaving(), func(t *tenant) bool { return slices.Contains(t.guards, g) && t.Health == Ready })
	pending := xslices.Filter(g.tenants, func(t *tenant) bool { return t.node == NoNode && t.Health == Ready })
	for _, t := range d.tenants {
		if t.isLeaving || t.node >= 0 && t.isPlanned() {
			d.update(t, tenancy{node: NoNode, home: t.home, left: t.left})
		}
	}
	homeless := func(tenants []*tenant) int {
		return len(xslices.Filter(tenants, func(t *tenant) bool {
			return !t.isDaemon() && t.NodeName == "" && !slices.ContainsFunc(t.usable.list, func(node int32) bool { return d.available(t.group, int(node)) })
		}))
	}
	return len(leaving) > 0 && !g.allows(leaving[0], g.atBest()-homeless(pending)-max(homeless(leaving)-1, 0))
}
