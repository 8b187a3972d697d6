package solver

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/meter"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
)

// fingerprint tells states apart, but not two that differ only by swapping interchangeable nodes.
type fingerprint [2]uint64

func mix(x uint64) uint64 { // the finaliser of SplitMix64
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// searcher tries every order of creation and every node, and no state twice.
type searcher struct {
	*state
	nodeHash []uint64 // by node: its class and the pods on it
	current  fingerprint
	seen     map[fingerprint]struct{}
	steps    *meter.Meter
	grace    int // steps that it may take even after its share of the time
	gaveUp   bool
	found    []step // the last first
}

// refutes reports whether a search of so many steps proves that the pods do not fit.
func (p *planner) refutes(s *state, wanted demand, steps int) bool {
	verdict, _ := p.search(s, wanted, steps)
	return verdict == Impossible
}

// search is exact, unless it takes more steps or time than it may. It leaves the state as it found it.
func (p *planner) search(s *state, wanted demand, steps int) (Verdict, []step) {
	if p.timed.Spent() {
		return Unknown, nil
	}
	x := newSearcher(p, s, s.having(wanted), steps)
	order := moveFirst(s.partnersFirst(s.hardestFirst(wanted)), (*group).orderIndependent)
	verdict := x.verdict(x.place(order, maps.Clone(wanted)))
	return verdict, x.path()
}

// path returns the steps that were found, in their order.
func (x *searcher) path() []step {
	steps := slices.Clone(x.found)
	slices.Reverse(steps)
	return steps
}

func (x *searcher) verdict(found bool) Verdict {
	switch {
	case found:
		return Fits
	case x.gaveUp:
		return Unknown
	}
	return Impossible
}

// orderIndependent reports whether creating the group's pods as soon as their turn has come can never do harm:
// they need no partner, no spread counts them, and they stop no pod from starting alone.
func (g *group) orderIndependent() bool {
	return len(g.affinity)+len(g.spreads) == 0 && !slices.ContainsFunc(g.countedBy, func(c *counter) bool {
		return c.eligibility != nil || c.isAffinity() && slices.ContainsFunc(c.owner.groups, func(owner *group) bool { return owner.selfAffine })
	})
}

func newSearcher(p *planner, s *state, groups []*group, steps int) *searcher {
	x := &searcher{state: s, steps: p.timed.Sub(steps), seen: map[fingerprint]struct{}{}, nodeHash: make([]uint64, len(s.nodes))}
	classes := map[string]uint64{}
	for node := range s.nodes {
		if !p.allows(len(groups)) { // and the search gives up at its first step
			break
		}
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
	number := func(n int64) { id = binary.AppendVarint(id, n) }
	for _, free := range s.free[node] {
		number(free)
	}
	for _, g := range groups {
		id = strconv.AppendBool(id, g.usable.has[node] && !s.lost[node])
		for _, v := range g.volumes {
			if u := v.users; u != nil && u.perNode {
				number(int64(u.pods[u.domain[node]]))
			} else if u != nil {
				number(int64(u.domain[node]))
			}
			if st := v.stock; st != nil && st.domain[node] >= 0 && len(st.nodes[st.domain[node]]) == 1 {
				number(-2 - int64(st.at(node)))
			} else if st != nil {
				number(int64(st.domain[node]))
			}
		}
		for _, list := range [...][]*counter{g.antiAffinity, g.affinity, g.spreads} {
			for _, c := range list {
				if d := c.domain[node]; c.perNode && d >= 0 {
					number(-2 - int64(c.count.of(d)))
				} else {
					number(int64(d))
				}
				if c.eligibility != nil {
					id = strconv.AppendBool(id, c.eligible[node] && c.eligibleNodes[c.domain[node]] > 0)
				}
			}
		}
	}
	return id
}

// distinguish tells nodes apart by the pods of some more groups.
func (x *searcher) distinguish(groups []*group) {
	for _, m := range removal(groups...) {
		x.nodeHash[m.node] += mix(uint64(m.group.id + 1))
	}
}

// shift is state.add, which keeps the fingerprint too.
func (x *searcher) shift(g *group, node int, by int32) {
	x.add(g, node, by)
	old := x.nodeHash[node]
	x.nodeHash[node] += uint64(by) * mix(uint64(g.id+1))
	x.current[0] += mix(x.nodeHash[node]) - mix(old)
	x.current[1] += mix(^x.nodeHash[node]) - mix(^old)
}

// visit reports whether the current state is new and may still be searched.
func (x *searcher) visit() bool {
	const remembered = 2 << 20 // bounds the memory; beyond it, states may be tried twice
	x.grace--
	x.gaveUp = !x.steps.Spend(1) && (x.grace < 0 || !x.clock.allows(len(x.nodes)))
	if x.gaveUp {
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

// candidates returns the nodes that the next pod of a group may go to, one of each class, the most preferred first.
func (x *searcher) candidates(g *group) (nodes []int) {
	if g.awaitsTurn() {
		return nil
	}
	f, taken := x.filter(g), map[uint64]bool{}
	for node, hash := range x.nodeHash {
		if !taken[hash] && f.passes(node) {
			taken[hash] = true
			nodes = append(nodes, node)
		}
	}
	slices.SortStableFunc(nodes, func(a, b int) int { return x.preferenceScore(g, b) - x.preferenceScore(g, a) })
	return nodes
}

// try reports what a test says while one more pod is on a node, or with -1 one fewer.
func (x *searcher) try(g *group, node int, by int32, test func() bool) bool {
	x.shift(g, node, by)
	defer x.shift(g, node, -by)
	return test()
}

// place reports whether the pods that are left can be placed, and adds how to x.found.
func (x *searcher) place(order []*group, left demand) bool {
	for len(order) > 0 && left[order[0].id] == 0 {
		order = order[1:]
	}
	if len(order) == 0 {
		return true
	}
	if !x.visit() || slices.ContainsFunc(order, func(g *group) bool { return left[g.id] > 0 && !x.hasRoom(g, left[g.id]) }) {
		return false
	}
	for _, g := range order {
		if x.gaveUp {
			break
		} else if left[g.id] == 0 || g.awaitsTurn() {
			continue
		}
		left[g.id]--
		for _, node := range x.candidates(g) {
			if !x.gaveUp && x.try(g, node, 1, func() bool { return x.place(order, left) }) {
				x.found = append(x.found, step{g, node, placed})
				return true
			}
		}
		left[g.id]++
		if g.orderIndependent() {
			break
		}
	}
	return false
}

// findPlacement looks for a placement of the wanted pods, none of which is placed yet, that passes a test.
// It says impossible if there is none, and unknown if they are too many to try.
func (x *searcher) findPlacement(wanted demand, test func() bool) Verdict {
	groups := x.having(wanted)
	var found func() bool
	found = func() bool {
		if !x.visit() {
			return false
		}
		left := xslices.Filter(groups, func(g *group) bool { return g.placed != wanted[g.id] })
		if len(left) == 0 {
			return test()
		}
		return slices.ContainsFunc(left, func(g *group) bool {
			return !x.gaveUp && slices.ContainsFunc(x.candidates(g), func(node int) bool { return x.try(g, node, 1, found) })
		})
	}
	return x.verdict(found())
}

// smallSearch is the most groups times nodes for which a brief search is worth starting.
const smallSearch = 1 << 13

// briefSteps bounds a search that only sharpens a finding, so that it costs the same in any cluster.
func (s *state) briefSteps() int { return 1 << 17 / len(s.nodes) }

// unsatisfiableCore drops each workload without which the rest still cannot be placed.
func (p *planner) unsatisfiableCore(s *state, wanted demand, steps int) []*group {
	for _, r := range revisionsOf(s.having(wanted)) {
		if p.timed.Spent() {
			break
		}
		rest := wanted.only(s.withDependencies(slices.DeleteFunc(s.having(wanted), func(g *group) bool { return g.revision == r })))
		if rest.sum() < wanted.sum() && p.refutes(s, rest, steps) {
			wanted = rest
		}
	}
	return s.having(wanted)
}

// explainSearch explains what only the search could prove, by the workloads and constraints that the proof needs.
func (p *planner) explainSearch(s *state, wanted demand) shortage {
	const steps = 4 * quickSteps
	proof := shortage{groups: p.unsatisfiableCore(s, wanted, steps), help: "relax one of these constraints, lower the replicas, or add nodes"}
	wanted = wanted.only(proof.groups)
	isRefuted := func(c Cluster) bool {
		changed := p.replayedOn(c, p.history)
		changed.constrainApplied(ownersOf(changed.having(wanted))...)
		return p.refutes(changed, wanted, steps)
	}
	cluster := p.Cluster
	var requests []diag.Related
	for _, r := range revisionsOf(proof.groups) {
		for _, c := range r.Constraints {
			if c.Preferred || c.Relation == relation.Toleration {
				continue
			}
			without := cluster.withConstraints(r.owner, func(all []*ir.Constraint) []*ir.Constraint {
				return slices.DeleteFunc(all, func(other *ir.Constraint) bool { return other == c })
			})
			if !p.timed.Spent() && isRefuted(without) {
				cluster = without
			} else {
				proof.causes = append(proof.causes, r.relatedConstraint(c))
			}
		}
		if r.RequestsAt.Source != nil && slices.ContainsFunc(s.nodes, func(n Node) bool { return n.Allocatable != nil }) {
			requests = append(requests, r.relatedRequests())
		}
		for _, g := range r.groups {
			for _, v := range g.volumes {
				if v.Reach != nil || v.users != nil || v.stock != nil {
					requests = addCause(requests, v.related())
				}
			}
		}
	}
	proof.causes = append(proof.causes, requests...)
	proof.text = fmt.Sprintf("the %s of %s cannot all be placed on %s: every order of creation and every choice of nodes leaves one pending",
		spell.Count(wanted.sum(), "pod"), names(proof.groups), spell.Count(len(s.nodes), "node"))
	return proof
}
