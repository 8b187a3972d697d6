package solver

import (
	"cmp"
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
)

// mostMoves is the most pods that a fix asks to move.
const mostMoves = 4

// vacate returns the remedies that make room for the subject on a node by taking few pods away, if there are such.
// A pod is moved only if it has another node once the subject is there.
func (q *inquiry) vacate(node int) (all []Remedy) {
	g := q.group
	hasRoom := func() bool { return q.checkRoom(g, node, stop) }
	if hasRoom() {
		return nil
	}
	var stopped []step
	for i := range g.volumes {
		if v := &g.volumes[i]; v.obstacle(node) == claimInUse {
			users := xslices.Filter(q.usersOf(v), func(m step) bool { return !slices.Contains(stopped, m) })
			all, stopped = append(all, Remedy{Kind: StopPods, Name: v.Claim, leave: users}), append(stopped, users...)
		}
	}
	q.replay(stopped)
	defer q.undo(stopped)

	// As in preemption, all go, and each that leaves room comes back.
	candidates := xslices.Filter(q.inTheWay(node), func(m step) bool { return m.group.isTerminating() || q.isMovable(m) })
	slices.SortStableFunc(candidates, func(a, b step) int { return cmp.Compare(q.relief(a), q.relief(b)) })
	if q.replay(candidates); !hasRoom() {
		q.undo(candidates)
		return nil
	}
	var leaving []step
	for _, m := range candidates {
		if q.add(m.group, m.node, 1); !hasRoom() {
			q.add(m.group, m.node, -1)
			leaving = append(leaving, m)
		}
	}
	defer q.undo(leaving)
	awaited, moved := xslices.Partition(leaving, func(m step) bool { return m.group.isTerminating() })
	if len(moved) > mostMoves || !q.allFindNodes(node, moved) {
		return nil
	}
	all = xslices.Filter(append(all, Remedy{Kind: AwaitPods, leave: awaited}, Remedy{Kind: MovePods, leave: moved}), func(r Remedy) bool { return len(r.leave) > 0 })
	for i, r := range all {
		if all[i].Pods = q.named(r.leave); !slices.ContainsFunc(r.leave, func(m step) bool { return !m.group.isTerminating() }) {
			all[i].Kind, all[i].Name = AwaitPods, ""
		}
	}
	return all
}

// inTheWay returns the pods on a node, and those that rule it out from elsewhere in its domains, unless those are many.
func (q *inquiry) inTheWay(node int) []step {
	steps := xslices.Map(q.pods[node], func(g *group) step { return step{g, node, deleted} })
	for _, c := range q.group.antiAffinity {
		if n := c.at(node); n > 0 && n <= mostMoves && !c.perNode {
			steps = append(steps, xslices.Filter(removal(c.members...), func(m step) bool {
				return c.domain[m.node] == c.domain[node] && !slices.Contains(steps, m)
			})...)
		}
	}
	return steps
}

// relief ranks the pods that could go: the terminating ones highest, and then by how much of what the subject asks for they free.
func (q *inquiry) relief(m step) (share float64) {
	for r, amount := range q.group.requests {
		if amount > 0 {
			share += min(float64(m.group.requests[r])/float64(amount), 1)
		}
	}
	if m.group.isTerminating() {
		share += float64(len(q.resources))
	}
	return share
}

// isMovable reports whether a pod has another node, and would not take its room back by priority. One with a claim
// stays, since its volume may not be among the inputs.
func (q *inquiry) isMovable(m step) bool {
	g := m.group
	if g.Kind.OnePerNode || g.NodeName != "" || len(g.volumes) > 0 || g.Priority > q.group.Priority {
		return false
	}
	movable, known := q.movable[m]
	if !known {
		q.add(g, m.node, -1)
		movable = q.otherNode(m) >= 0
		q.add(g, m.node, 1)
		q.movable[m] = movable
	}
	return movable
}

// otherNode returns a further node for a pod that has left its own, or -1. It leaves alone the room of nominees.
func (q *inquiry) otherNode(m step) int {
	q.constrain(m.group.revision)
	f := q.filter(m.group)
	for _, node := range m.group.usable.list {
		if int(node) != m.node && f.passes(int(node)) && len(q.nominees[int(node)]) == 0 {
			return int(node)
		}
	}
	return -1
}

// allFindNodes reports whether some pods that have left can be placed again, after the subject has come to a node.
func (q *inquiry) allFindNodes(node int, moved []step) bool {
	steps := []step{{q.group, node, placed}}
	q.replay(steps)
	defer func() { q.undo(steps) }()
	for _, m := range moved {
		other := q.otherNode(m)
		if other < 0 {
			return false
		}
		q.add(m.group, other, 1)
		steps = append(steps, step{m.group, other, placed})
	}
	return true
}
