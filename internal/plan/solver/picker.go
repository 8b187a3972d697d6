package solver

import "math"

// scoring is how a greedy pass chooses among the nodes that pass.
type scoring struct {
	pack      bool    // fill nodes up, whatever is preferred
	lookAhead bool    // leave room for the pods that are still to come, which the real scheduler never does
	preempt   bool    // evict pods of lower priority where no node passes
	rotation  int     // which of equally good nodes to take
	toward    []int32 // take one of these nodes whenever one passes
}

// Like the scheduler in a large cluster, a picker scores only so many of the nodes that pass. It looks no further
// than reach for more than one.
const sample, reach = 100, 500

// picker chooses nodes for the pods of one group, while no other pod comes. It takes the nodes in a ring, and drops
// each that more of these pods cannot make pass. So all of the pods together cost about one look at each node.
type picker struct {
	*state
	group   *group
	how     scoring
	nodes   []int32
	next    int        // among the nodes
	unseen  int        // how many of them
	dropped bitset     // nil while there is none
	waiting []*counter // the terms of pods that will need these
}

func (s *state) picker(g *group, nodes []int32, left demand, how scoring) *picker {
	p := &picker{state: s, group: g, how: how, nodes: nodes, unseen: len(nodes), next: how.rotation * (1 + len(nodes)/7)}
	if len(nodes) > sample {
		p.next += s.cursor
	}
	p.next %= max(len(nodes), 1)
	for _, c := range g.countedBy {
		if how.lookAhead && left[c.owner.id] > 0 && c.owner != g && c.isAffinity() {
			p.waiting = append(p.waiting, c)
		}
	}
	return p
}

// revive has the picker look again at a node that a pod has left.
func (p *picker) revive(node int) {
	if p.dropped != nil {
		p.dropped.remove(node)
	}
}

func (p *picker) drop(node int) {
	if p.dropped == nil {
		p.dropped = newBitset(len(p.state.nodes))
	}
	p.dropped.add(node)
}

// advance returns the next node of the ring.
func (p *picker) advance() int {
	node := p.nodes[p.next]
	if p.next++; p.next == len(p.nodes) {
		p.next = 0
	}
	if p.unseen > 0 {
		p.unseen--
		p.cursor++
	}
	return int(node)
}

// best returns the node that passes with the highest score, or -1.
func (p *picker) best() int {
	g, best, bestScore := p.group, -1, math.Inf(-1)
	if len(p.nodes) == 0 || !g.checkAdmission(stop) {
		return best
	}
	f, looked, passed := p.filter(g), 0, 0
	for turn := 0; turn < len(p.nodes) && passed < sample && (looked < reach || passed == 0); turn++ {
		node := p.advance()
		if p.dropped != nil && p.dropped.has(node) {
			continue
		}
		if looked++; !f.checkSpread(node, stop) {
			continue
		} else if !p.available(g, node) || !f.checkAffinity(node, stop) {
			p.drop(node)
			continue
		}
		passed++
		if score := p.score(node); score > bestScore {
			best, bestScore = node, score
		}
	}
	return best
}

func (p *picker) score(node int) float64 {
	g := p.group
	score := p.utilization(g, node)
	if !p.how.pack {
		score = float64(p.preferenceScore(g, node)) - score - p.crowding(g, node)
	}
	for _, c := range p.waiting {
		if c.at(node) == 0 && (!c.perNode || p.available(c.owner, node)) {
			score += 1e6
		}
	}
	if p.how.toward != nil { // the emptiest domain is the one that lets the chosen nodes take more
		for _, c := range g.spreads {
			score -= 1e4 * float64(c.at(node))
		}
	}
	if p.state.nodes[node].Pool != "" && len(p.pods[node]) == 0 {
		score -= 1e9
	}
	return score
}

func (s *state) preferenceScore(g *group, node int) int {
	score := g.nodeScore[node]
	for _, c := range g.preferred {
		score += c.weight * int(c.at(node))
	}
	return score
}

// utilization scores, from 0 to 0.5, the largest part of a node's free resources that the pod would take.
func (s *state) utilization(g *group, node int) (most float64) {
	for r, amount := range g.requests {
		if amount > 0 {
			most = max(most, float64(amount)/float64(s.free[node][r]))
		}
	}
	return most / 2
}

// crowding scores below any weight. It puts a workload's pods on different nodes, as the scheduler does by default.
func (s *state) crowding(g *group, node int) float64 {
	crowd := float64(len(s.pods[node]))/64 + float64(g.owner.crowd.of(int32(node)))
	return crowd / (1 + crowd) / 2
}
