package solver

import (
	"math"
	"slices"
	"strconv"
)

const unbounded = math.MaxInt

// fingerprint tells states apart, but not two that differ only by swapping interchangeable nodes.
type fingerprint [2]uint64

func mix(x uint64) uint64 { // the finaliser of SplitMix64
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// searcher tries every order of creation and every node, and no state twice.
type searcher struct {
	*planner
	*state
	left      counts
	order     []*group
	orderFree int      // how many groups at the head of order can be placed at any time
	nodeHash  []uint64 // by node: its class and the pods on it
	current   fingerprint
	seen      map[fingerprint]struct{}
	bindings  []binding
	steps     int
	patient   int // steps that it takes even when the time is up
	gaveUp    bool
}

// search is exact, unless it takes more steps or time than it may. It leaves the state as it found it.
func (p *planner) search(s *state, wanted counts, steps int) (Verdict, []binding) {
	x := newSearcher(p, s, s.having(wanted), steps)
	x.left = slices.Clone(wanted)
	var bound []*group
	for _, g := range s.partnersFirst(s.hardestFirst(wanted)) {
		if g.orderIndependent() {
			x.order = append(x.order, g)
		} else {
			bound = append(bound, g)
		}
	}
	x.orderFree, x.order = len(x.order), append(x.order, bound...)
	found := x.place()
	s.undo(x.bindings)
	switch {
	case found:
		return Fits, x.bindings
	case x.gaveUp:
		return Unknown, nil
	}
	return Impossible, nil
}

// orderIndependent reports whether creating the group's pods first can never do harm: it waits for no pod,
// no spread counts it, and it stops no pod from starting alone.
func (g *group) orderIndependent() bool {
	return len(g.affinity)+len(g.spreads) == 0 && !slices.ContainsFunc(g.countedBy, func(c *counter) bool {
		return c.eligible != nil || c.owner.selfAffine && slices.Contains(c.owner.affinity, c)
	})
}

func newSearcher(p *planner, s *state, groups []*group, steps int) *searcher {
	x := &searcher{planner: p, state: s, steps: steps, seen: map[fingerprint]struct{}{}, nodeHash: make([]uint64, len(s.nodes))}
	classes := map[string]uint64{}
	for node := range s.nodes {
		id := string(s.nodeClass(node, groups))
		if classes[id] == 0 {
			classes[id] = mix(uint64(len(classes)+1) << 32)
		}
		x.nodeHash[node] = classes[id]
	}
	return x
}

// nodeClass returns a text that two nodes share only if these groups cannot tell them apart.
func (s *state) nodeClass(node int, groups []*group) (id []byte) {
	number := func(n int64) { id = append(strconv.AppendInt(id, n, 36), ' ') }
	for _, free := range s.free[node] {
		number(free)
	}
	for _, g := range groups {
		id = strconv.AppendBool(id, s.available(g, node))
		for _, list := range [][]*counter{g.antiAffinity, g.affinity, g.spreads} {
			for _, c := range list {
				if d := c.domain[node]; c.perNode && d >= 0 {
					number(-2 - int64(c.count[d]))
				} else {
					number(int64(d))
				}
				if c.eligible != nil {
					id = strconv.AppendBool(id, c.eligible[node] && c.eligibleNodes[c.domain[node]] > 0)
				}
			}
		}
	}
	return id
}

// shift is state.add, which keeps the fingerprint too.
func (x *searcher) shift(g *group, node int, by int32) {
	x.add(g, node, by)
	old := x.nodeHash[node]
	x.nodeHash[node] += uint64(by) * mix(uint64(g.id+1))
	x.current[0] += mix(x.nodeHash[node]) - mix(old)
	x.current[1] += mix(^x.nodeHash[node]) - mix(^old)
}

// visit reports whether the present state is new and may still be looked into.
func (x *searcher) visit() bool {
	const remembered = 2 << 20 // bounds the memory; beyond it, states may be tried twice
	x.steps, x.patient = x.steps-1, x.patient-1
	if x.gaveUp || x.steps < 0 || x.patient < 0 && x.late() {
		x.gaveUp = true
		return false
	}
	if _, seen := x.seen[x.current]; seen {
		return false
	}
	if len(x.seen) < remembered {
		x.seen[x.current] = struct{}{}
	}
	return true
}

// candidates returns the nodes that the next pod of a group may go to, one of each kind, the most wished for first.
func (x *searcher) candidates(g *group) (nodes []int) {
	f, kinds := x.filter(g), map[uint64]bool{}
	for node, content := range x.nodeHash {
		if !kinds[content] && f.passes(node) {
			kinds[content], nodes = true, append(nodes, node)
		}
	}
	slices.SortStableFunc(nodes, func(a, b int) int { return x.preferenceScore(g, b) - x.preferenceScore(g, a) })
	return nodes
}

func (x *searcher) place() bool {
	if x.left.sum() == 0 {
		return true
	}
	if !x.visit() || slices.ContainsFunc(x.order, func(g *group) bool { return x.left[g.id] > 0 && x.capacity(g, x.left[g.id]).sum() < x.left[g.id] }) {
		return false
	}
	for i, g := range x.order {
		if x.left[g.id] == 0 {
			continue
		}
		x.left[g.id]--
		for _, node := range x.candidates(g) {
			x.shift(g, node, 1)
			if x.bindings = append(x.bindings, binding{g, node}); x.place() {
				return true
			}
			x.shift(g, node, -1)
			x.bindings = x.bindings[:len(x.bindings)-1]
		}
		if x.left[g.id]++; i < x.orderFree {
			break
		}
	}
	return false
}
