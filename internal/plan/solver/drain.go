package solver

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/xslices"
)

// This file drains each node in turn, as an upgrade does: cordon, evict within the budgets, place the pods anew, uncordon.

// stall is a drain that waits for ever on a budget.
type stall struct {
	guard *guard
	nodes []int // at which it does so; the rest is about the first
	after []int // the nodes that were drained before
	held  *tenant
	shortage
}

// stalls keeps one for each budget.
type stalls struct {
	all     []*stall
	byGuard map[*guard]*stall
}

// add takes the drainer as it is at the stall.
func (l *stalls) add(d *drainer, held []*tenant) {
	for _, t := range xslices.UniqueBy(held, func(t *tenant) *guard { return t.guards[0] }) {
		if known := l.byGuard[t.guards[0]]; known != nil {
			known.nodes = append(known.nodes, d.draining)
			continue
		} else if l.byGuard == nil {
			l.byGuard = map[*guard]*stall{}
		}
		l.all = append(l.all, d.explainStall(t))
		l.byGuard[t.guards[0]] = l.all[len(l.all)-1]
	}
}

// drains leaves the state as it found it.
func (p *planner) drains(s *state) (found diag.List) {
	if p.isLate() { // and so the pods may not all have been tried
		return diag.List{p.outOfTime(diag.Span{}, "the drain of every node")}
	}
	d := p.newDrainer(s)
	found = d.doubts()
	blocked := p.liftHopeless(d)

	rollBack := d.checkpoint()
	inTurn, waiting := p.drainInTurn(d)
	found.Add(p.explainDisplaced(d, waiting)...)
	rollBack()

	// An upgrade may start with any node.
	var first stalls
	for _, node := range d.order {
		if slices.ContainsFunc(d.at[node], func(t *tenant) bool { return len(t.guards) > 0 }) && !p.timed.Spent() {
			first.add(d, d.empty(node))
			rollBack()
		}
	}
	stuck := p.judgeStalls(d, inTurn, first)
	if p.timed.Spent() {
		found.Add(p.outOfTime(diag.Span{}, "the drain of every node"))
	} else if len(blocked)+len(stuck) == 0 {
		p.assurances = append(p.assurances, d.assurance())
	}
	return slices.Concat(found, blocked, stuck)
}

func (d *drainer) assurance() string {
	text := "Every node can be drained in turn."
	if !slices.ContainsFunc(d.guards, func(g *guard) bool { return len(g.tenants) > 0 }) {
		text += " No PodDisruptionBudget among the inputs holds a pod back."
	}
	return text
}

// drainInTurn skips each node that stalls. It also returns the pods that had no node until theirs was back.
func (p *planner) drainInTurn(d *drainer) (stuck stalls, waiting []*tenant) {
	for _, node := range d.order {
		if p.timed.Spent() {
			break
		}
		rollBack := d.checkpoint()
		if held := d.empty(node); len(held) > 0 {
			stuck.add(d, held)
			rollBack()
			continue
		}
		waiting = append(waiting, xslices.Filter(d.at[NoNode], func(t *tenant) bool { return t.left == node })...)
		d.cordon(NoNode)
		for d.schedule(node) {
		}
	}
	return stuck, waiting
}

// empty cordons a node, and evicts and places pods until nothing moves. It returns those that a budget still holds there.
func (d *drainer) empty(node int) (held []*tenant) {
	d.wasPending = map[*tenant]bool{}
	for _, t := range d.at[NoNode] {
		d.wasPending[t] = true
	}
	d.begin(node)
	for moved := true; moved; {
		moved = false
		for _, t := range d.leaving() {
			if d.mayEvict(t) {
				d.evict(t)
				moved = true
			}
		}
		moved = d.schedule(node) || moved
	}
	return d.leaving()
}

// schedule offers each Pending pod a node once, during or after the drain of one, and reports whether it placed any.
func (d *drainer) schedule(drained int) (placed bool) {
	failed := map[uint64]bool{}
	for _, t := range d.pending() {
		if failed[t.class()] {
			continue
		}
		release := d.onItsDisks(t)
		nodes := t.usable.list
		if d.wasPending[t] && t.isLocal() { // only the drained node has gained room since
			nodes = []int32{int32(drained)}
		}
		node := d.picker(t.group, nodes, nil, scoring{}).best()
		if release(); node >= 0 {
			d.bind(t, node)
		} else if !d.bindByPreemption(t) {
			failed[t.class()] = true
			continue
		}
		placed = true
	}
	return placed
}

// isLocal reports whether only the pods on a node decide if the tenant can go there.
func (t *tenant) isLocal() bool {
	return t.earlier == nil && len(t.affinity)+len(t.spreads)+len(t.charges) == 0 &&
		!slices.ContainsFunc(t.antiAffinity, func(c *counter) bool { return !c.perNode }) &&
		!slices.ContainsFunc(t.volumes, func(v volume) bool { return v.stock != nil || v.users != nil && v.isMounted() })
}

// judgeStalls says of each stall whether it is certain, and looks for one if there is none.
func (p *planner) judgeStalls(d *drainer, inTurn, first stalls) (found diag.List) {
	if len(inTurn.all)+len(first.all) == 0 {
		first = p.findStall(d)
	}
	verdict := Fits
	if len(inTurn.all) > 0 && !p.isTerse {
		verdict = p.searchDrains(d, d.order)
	}
	for i, stuck := range xslices.UniqueBy(slices.Concat(inTurn.all, first.all), func(s *stall) *guard { return s.guard }) {
		outlook, atFirst := mayStall, first.byGuard[stuck.guard]
		if verdict != Fits && inTurn.byGuard[stuck.guard] != nil && atFirst != nil && p.stallsForCertain(d, atFirst) {
			stuck, outlook = atFirst, mustStall
		} else if verdict == Impossible && i == 0 {
			outlook = stallsInOrder
		}
		p.crowded = true
		found.Add(p.fault(d.stallFinding(stuck, outlook), stuck.guard.subject()))
	}
	return found
}
