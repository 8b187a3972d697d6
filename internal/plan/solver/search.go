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
	left    tally
	order   []*group
	free    int      // how many groups at the head of order can be placed at any time
	content []uint64 // by node: its class and the pods on it
	now     fingerprint
	seen    map[fingerprint]struct{}
	moves   []move
	steps   int
	patient int // steps that it takes even when the time is up
	gaveUp  bool
}

// search is exact, unless it takes more steps or time than it may. It leaves the state as it found it.
func (p *planner) search(s *state, wanted tally, steps int) (Verdict, []move) {
	x := newSearcher(p, s, s.having(wanted), steps)
	x.left = slices.Clone(wanted)
	var bound []*group
	for _, g := range s.partnersFirst(s.hardestFirst(wanted)) {
		if g.anyTime() {
			x.order = append(x.order, g)
		} else {
			bound = append(bound, g)
		}
	}
	x.free, x.order = len(x.order), append(x.order, bound...)
	found := x.place()
	s.undo(x.moves)
	switch {
	case found:
		return Fits, x.moves
	case x.gaveUp:
		return Unknown, nil
	}
	return Impossible, nil
}

// anyTime reports whether creating the group's pods first can never do harm: it waits for no pod,
// no spread counts it, and it stops no pod from starting alone.
func (g *group) anyTime() bool {
	return len(g.joins)+len(g.spreads) == 0 && !slices.ContainsFunc(g.feeds, func(c *counter) bool {
		return c.counted != nil || c.owner.selfSeed && slices.Contains(c.owner.joins, c)
	})
}

func newSearcher(p *planner, s *state, groups []*group, steps int) *searcher {
	x := &searcher{planner: p, state: s, steps: steps, seen: map[fingerprint]struct{}{}, content: make([]uint64, len(s.nodes))}
	classes := map[string]uint64{}
	for node := range s.nodes {
		id := string(s.describe(node, groups))
		if classes[id] == 0 {
			classes[id] = mix(uint64(len(classes)+1) << 32)
		}
		x.content[node] = classes[id]
	}
	return x
}

// describe returns a text that two nodes share only if these groups cannot tell them apart.
func (s *state) describe(node int, groups []*group) (id []byte) {
	number := func(n int64) { id = append(strconv.AppendInt(id, n, 36), ' ') }
	for _, free := range s.free[node] {
		number(free)
	}
	for _, g := range groups {
		id = strconv.AppendBool(id, s.open(g, node))
		for _, list := range [][]*counter{g.avoids, g.joins, g.spreads} {
			for _, c := range list {
				if d := c.domain[node]; c.perNode && d >= 0 {
					number(-2 - int64(c.count[d]))
				} else {
					number(int64(d))
				}
				if c.counted != nil {
					id = strconv.AppendBool(id, c.counted[node] && c.present[c.domain[node]] > 0)
				}
			}
		}
	}
	return id
}

// shift is state.add, which keeps the fingerprint too.
func (x *searcher) shift(g *group, node int, by int32) {
	x.add(g, node, by)
	old := x.content[node]
	x.content[node] += uint64(by) * mix(uint64(g.id+1))
	x.now[0] += mix(x.content[node]) - mix(old)
	x.now[1] += mix(^x.content[node]) - mix(^old)
}

// visit reports whether the present state is new and may still be looked into.
func (x *searcher) visit() bool {
	const remembered = 2 << 20 // bounds the memory; beyond it, states may be tried twice
	x.steps, x.patient = x.steps-1, x.patient-1
	if x.gaveUp || x.steps < 0 || x.patient < 0 && x.late() {
		x.gaveUp = true
		return false
	}
	if _, seen := x.seen[x.now]; seen {
		return false
	}
	if len(x.seen) < remembered {
		x.seen[x.now] = struct{}{}
	}
	return true
}

// choices returns the nodes that the next pod of a group may go to, one of each kind, the most wished for first.
func (x *searcher) choices(g *group) (nodes []int) {
	f, kinds := x.filter(g), map[uint64]bool{}
	for node, content := range x.content {
		if !kinds[content] && f.passes(node) {
			kinds[content], nodes = true, append(nodes, node)
		}
	}
	slices.SortStableFunc(nodes, func(a, b int) int { return x.wishScore(g, b) - x.wishScore(g, a) })
	return nodes
}

func (x *searcher) place() bool {
	if x.left.sum() == 0 {
		return true
	}
	if !x.visit() || slices.ContainsFunc(x.order, func(g *group) bool { return x.left[g.id] > 0 && x.rooms(g, x.left[g.id]).sum() < x.left[g.id] }) {
		return false
	}
	for i, g := range x.order {
		if x.left[g.id] == 0 {
			continue
		}
		x.left[g.id]--
		for _, node := range x.choices(g) {
			x.shift(g, node, 1)
			if x.moves = append(x.moves, move{g, node}); x.place() {
				return true
			}
			x.shift(g, node, -1)
			x.moves = x.moves[:len(x.moves)-1]
		}
		if x.left[g.id]++; i < x.free {
			break
		}
	}
	return false
}
