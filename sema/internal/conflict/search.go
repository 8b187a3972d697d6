package conflict

import (
	"slices"

	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/meter"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// assumptions are what a search takes for granted.
type assumptions struct {
	*problem
	followKey     string              // the topology key to follow where a pod has unrelated ones
	jobsStay      bool                // no Job's pod finishes
	only          map[*ir.Origin]bool // the constraints that are enabled; nil for all
	except        []*ir.Origin
	assumedPlaced map[*pod]*finding // pods whose conflict has been recorded
}

func (as *assumptions) enabled(constraints []*constraint) []*constraint {
	disabled := func(c *constraint) bool {
		return as.only != nil && !as.only[c.Origin] || slices.Contains(as.except, c.Origin)
	}
	if !slices.ContainsFunc(constraints, disabled) {
		return constraints
	}
	return slices.DeleteFunc(slices.Clone(constraints), disabled)
}

// search looks for chains under one set of assumptions, and remembers what it learns.
type search struct {
	assumptions
	chain
	chainEnd      map[*pod]*pod         // of each pod that can be placed
	placedOn      map[*pod]selector.Set // the nodes that a pod was left when it was last placed
	failed        map[*pod]bool         // it cannot be placed, whatever comes before it in a chain
	tried         map[*pod][]*link
	trace         *trace // nil unless a failure is to be explained
	gaveUp        bool
	questionSteps *meter.Meter
}

func (as assumptions) search() *search {
	return &search{
		assumptions: as, questionSteps: as.steps, chainEnd: map[*pod]*pod{}, failed: map[*pod]bool{}, placedOn: map[*pod]selector.Set{},
		chain: chain{byLabel: map[selector.Label][]*link{}, byAnchor: map[selector.Label][]antiAffinityTerm{}, latest: map[*pod]int{}},
	}
}

// placeable reports whether a chain for p exists. When the budget runs out, it says yes.
func (s *search) placeable(p *pod) bool {
	if s.chainEnd[p] != nil {
		return true
	}
	s.tried = map[*pod][]*link{}
	s.questionSteps = s.steps.Sub(limit.QuestionSteps)
	end, _ := s.place(p, "")
	return end != nil
}

// place adds p to the chain, tied to its end by a topology key, and tries to finish the chain. It returns the pod
// that the chain ends in; or else the depth of the first link that had a part in the failure.
func (s *search) place(p *pod, key string) (end *pod, failedAt int) {
	depth := len(s.links)
	if !s.questionSteps.Spend(1) || s.algebra.Spent() {
		s.gaveUp = true
		return p, depth
	}
	if s.failed[p] {
		return nil, depth
	}
	l := s.nextLink(p, key, s.algebra)
	l.nodes = s.nodesFor(p, l.inherited)
	if len(l.nodes) == 0 {
		return nil, s.nodeConflictDepth(l)
	}
	if other := s.antiAffinityConflict(l); other != nil {
		return nil, other.depth
	}
	// The chain that p was placed with before still works, if nothing ahead of p can be in its way.
	if end := s.chainEnd[p]; end != nil && (depth == 0 || l.previousMayHit == nil && (l.inherited.IsAll() || s.placedOn[p].SubsetOf(l.nodes))) {
		return end, depth
	}
	if s.triedBefore(l) {
		if s.trace != nil && s.latest[p] > 0 {
			s.trace.circular = true
		}
		return nil, 0
	}
	end, failedAt = s.placePartner(l)
	if end != nil {
		s.chainEnd[p], s.placedOn[p] = end, l.nodes
	} else if failedAt >= depth {
		s.failed[p] = true
	}
	return end, failedAt
}

// placePartner finds a partner for the end of the chain, if it needs one. It returns what place does.
func (s *search) placePartner(l *link) (end *pod, failedAt int) {
	p, set := l.pod, l.pod.onlyPartners
	if set == nil {
		terms := s.enabled(p.affinity)
		if len(terms) == 0 || s.assumedPlaced[p] != nil || p.accepts == nil && p.mayStartAlone(terms) {
			return p, l.depth
		}
		set = s.partners(p, terms)
		s.trace.addAffinity(p, terms, set)
	}
	if set.tooMany {
		s.gaveUp = true
		return p, l.depth
	}
	key := set.topologyKeys[max(slices.Index(set.topologyKeys, s.followKey), 0)]

	s.tried[p] = append(s.tried[p], l)
	s.push(l, s.enabled(p.antiAffinity))
	defer s.pop()
	failedAt = l.depth
	for _, c := range set.candidates {
		if p.accepts != nil && !p.accepts(c) {
			continue
		}
		end, at := s.place(c.pod, key)
		if end != nil {
			return end, l.depth
		}
		failedAt = min(failedAt, at)
	}
	return nil, failedAt
}

// mayStartAlone reports whether p may match all of its own terms, which lets the first such pod start with no partner.
func (p *pod) mayStartAlone(terms []*constraint) bool {
	return !slices.ContainsFunc(terms, func(c *constraint) bool { return c.Selects(&p.Pod) == kube.No })
}

// antiAffinityConflict returns a link of the chain that must share a domain with a new one and must not, or nil.
func (s *search) antiAffinityConflict(l *link) *link {
	if l.depth == 0 {
		return nil
	}
	p, first := l.pod, 0
	if p.isJob() && !s.jobsStay { // it may be gone once the pod that needs it is placed
		first = l.depth - 1
	}
	for _, c := range s.enabled(p.antiAffinity) {
		from := max(first, l.sharedSince(c.TopologyKey))
		for _, anchor := range anchorsOf(c) {
			for _, other := range slices.Backward(s.byLabel[anchor]) {
				if other.depth < from {
					break
				}
				s.questionSteps.Spend(1)
				if s.repels(p, c, other.pod) {
					return other
				}
			}
		}
	}
	for _, label := range p.indexLabels {
		for _, other := range slices.Backward(s.byAnchor[label]) {
			s.questionSteps.Spend(1)
			if other.depth >= max(first, l.sharedSince(other.term.TopologyKey)) && s.repels(other.pod, other.term, p) {
				return other.link
			}
		}
	}
	return nil
}

// repels reports whether anti-affinity surely selects the other pod, and traces it if so.
func (s *search) repels(owner *pod, c *constraint, other *pod) bool {
	sure := c.Selects(&other.Pod) == kube.Yes
	if sure {
		s.trace.add(owner, other, c)
	}
	return sure
}

// triedBefore reports whether l's pod has been tried with no more neighbours and no fewer nodes. That try has failed,
// or is still going on and will find all that this one could.
func (s *search) triedBefore(l *link) bool {
	return slices.ContainsFunc(s.tried[l.pod], func(old *link) bool {
		for other := old.previousMayHit; other != nil; other = other.previousMayHit {
			s.questionSteps.Spend(1)
			for _, key := range s.antiAffinityKeys {
				if other.depth >= old.sharedSince(key) && s.latest[other.pod]-1 < l.sharedSince(key) {
					return false
				}
			}
		}
		return l.nodes.SubsetOf(old.nodes)
	})
}

// nodesFor returns those of the nodes that p's node affinity allows.
func (s *search) nodesFor(p *pod, nodes selector.Set) selector.Set {
	if s.assumedPlaced[p] != nil {
		return nodes
	}
	for _, c := range s.enabled(p.nodeAffinity) {
		if both, err := s.algebra.And(nodes, c.Selector); err == nil { // to leave out one that multiplies too far can only hide a conflict
			nodes = both
		}
	}
	return nodes
}

// nodeConflictDepth walks back from a link that has no node left, until the node affinity met so far allows none.
func (s *search) nodeConflictDepth(l *link) int {
	first := l
	for nodes := s.nodesFor(l.pod, selector.All()); len(nodes) > 0 && first.depth > 0; {
		s.questionSteps.Spend(1)
		shared := nodesInSameDomain(nodes, first.key, s.algebra)
		first = s.links[first.depth-1]
		nodes = s.nodesFor(first.pod, shared)
	}
	for _, part := range append(slices.Clip(s.links[first.depth:]), l) {
		s.trace.add(part.pod, nil, s.enabled(part.pod.nodeAffinity)...)
	}
	return first.depth
}
