package conflict

import (
	"math"
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// findWarnings asks the further questions about a pod that can be placed once. Too many replicas are an error.
func (s *search) findWarnings(p *pod) {
	if !s.checkReplicas(p) && !s.checkOrder(p) {
		s.checkAlternatives(p)
	}
	for _, c := range p.preferred {
		if c.Relation == relation.PodAffinity && s.hasExclusions || c.Relation != relation.PodAffinity && p.hasAffinity() {
			s.ask(finding{kind: unmetPreference, pod: p, about: c}, canMeetPreference(p, c))
		}
	}
}

// canJoinOtherKind reports whether p can be placed with a partner that is not one of its own replicas.
func (s *search) canJoinOtherKind(p *pod) bool {
	return s.placeable(p.accepting(func(c candidate) bool { return c.pod != p }))
}

// maxReplicas returns the most replicas of p that can run, as far as its own limits show.
func (s *search) maxReplicas(p *pod) int {
	most := math.MaxInt32
	for _, limit := range s.enabled(p.replicaLimits) {
		domains := listedDomains(s.nodesFor(p, selector.All()), limit.TopologyKey)
		if domains > 0 {
			s.trace.add(p, nil, s.enabled(p.nodeAffinity)...)
		}
		if s.replicasShareDomain(p, limit.TopologyKey) {
			domains = 1
		}
		if domains > 0 {
			s.trace.add(p, p, limit)
			most = min(most, domains*max(int(limit.MaxSkew), 1))
		}
	}
	return most
}

// replicasShareDomain reports whether every replica of p must follow the first into its domain of the key.
func (s *search) replicasShareDomain(p *pod, key string) bool {
	terms := s.enabled(p.affinity)
	// With "same" on a label such as the pod's index, each replica has terms of its own and can start alone.
	mayDiffer := func(c *constraint) bool { return slices.ContainsFunc(c.MatchLabelKeys, p.MayDifferByReplica) }
	return slices.ContainsFunc(terms, func(c *constraint) bool { return kube.Within(c.TopologyKey, key) }) &&
		len(s.partners(p, terms).topologyKeys) == 1 && !slices.ContainsFunc(terms, mayDiffer) && !s.canJoinOtherKind(p)
}

// listedDomains returns how many domains of a key the nodes lie in, or 0 if they do not list them.
func listedDomains(nodes selector.Set, key string) int {
	var values []string
	for _, t := range nodes {
		if !t.Get(key).IsIn() {
			return 0
		}
		values = append(values, t.Get(key).Values...)
	}
	return len(xslices.SortedUnique(values))
}

// checkReplicas reports whether it found that p's replicas cannot all run, or that only one can.
func (s *search) checkReplicas(p *pod) bool {
	if len(p.replicaLimits) == 0 || !p.hasAffinity() {
		return false
	}
	f := finding{kind: limitedReplicas, pod: p, maxReplicas: s.maxReplicas(p), replicas: 1}
	if p.workload != nil {
		f.replicas = p.workload.Replicas
	}
	if f.maxReplicas >= f.replicas && (f.maxReplicas > 1 || len(p.affinity) == 0 || s.canJoinOtherKind(p)) {
		return false
	}
	if f.maxReplicas < f.replicas && !p.isJob() { // a Job's pods can take turns
		f.kind = tooManyReplicas
	}
	return s.ask(f, func(s *search) bool { return s.maxReplicas(p) > f.maxReplicas })
}

// checkOrder reports whether it found that p can start only alone, which another pod that it selects would stop.
func (s *search) checkOrder(p *pod) bool {
	unknownTarget := func(c *constraint) bool { return p.workload != nil && !p.knowsTarget(c) }
	if len(p.affinity) == 0 || !p.mayStartAlone(p.affinity) || slices.ContainsFunc(p.affinity, unknownTarget) {
		return false
	}
	candidates := s.partners(p, p.affinity).candidates
	i := slices.IndexFunc(candidates, func(c candidate) bool { return c.pod != p && s.placeable(c.pod) })
	return i >= 0 && s.ask(finding{kind: orderDependent, pod: p, mustPrecede: candidates[i].pod}, func(s *search) bool {
		return len(s.enabled(p.affinity)) < len(p.affinity) || s.canJoinOtherKind(p)
	})
}

// checkAlternatives finds each alternative of a required term that can never be p's partner.
func (s *search) checkAlternatives(p *pod) {
	if len(p.affinity) == 0 || len(p.affinity) == 1 && !s.hasExclusions {
		return
	}
	set := s.partners(p, p.affinity)
	for i, term := range p.affinity {
		for j, alternative := range set.alternatives[i] {
			if len(set.alternatives[i]) == 1 || s.steps.Spent() || s.algebra.Spent() {
				break
			}
			s.questionSteps.Spend(len(set.candidates) / 16)
			hasOwnConflict := func(c candidate) bool { return c.matched[i] == j && !s.placeable(c.pod) && c.pod.isRoot() }
			if p.Labels.MatchTerm(alternative) != kube.No || slices.ContainsFunc(set.candidates, hasOwnConflict) {
				continue
			}
			s.ask(finding{kind: deadAlternative, pod: p, about: term, alternative: alternative}, func(s *search) bool {
				at := slices.Index(s.enabled(p.affinity), term)
				return at < 0 || s.placeable(p.accepting(func(c candidate) bool { return c.matched[at] == j }))
			})
		}
	}
}

// canMeetPreference asks whether p can be placed so that a preferred constraint holds.
func canMeetPreference(p *pod, preferred *constraint) question {
	return func(s *search) bool {
		if len(s.enabled([]*constraint{preferred})) == 0 {
			return true
		}
		s.trace.add(p, nil, preferred)
		if preferred.Relation != relation.PodAffinity {
			required := *p
			if preferred.Relation == relation.NodeAffinity {
				required.nodeAffinity = append(slices.Clip(p.nodeAffinity), preferred)
			} else {
				required.antiAffinity = append(slices.Clip(p.antiAffinity), preferred)
				required.mayHitAntiAffinity = p.mayHitAntiAffinity || s.maySelectOtherPod(p, preferred)
			}
			return s.placeable(&required)
		}
		// The partner's chain must work with p beside it, and p's own chain with the partner.
		set := s.partners(p, []*constraint{preferred})
		fitsBeside := func(a pod, b *pod) bool {
			a.onlyPartners = &partnerSet{topologyKeys: set.topologyKeys, candidates: []candidate{{pod: b}}}
			a.mayHitAntiAffinity = true // analyzeDependencies has not seen the two in one chain
			return s.placeable(&a)
		}
		return set.tooMany || len(set.candidates) == 0 || slices.ContainsFunc(set.candidates, func(c candidate) bool {
			return s.trace == nil && !s.placeable(c.pod) || fitsBeside(*p, c.pod) && (len(p.affinity) == 0 || fitsBeside(*c.pod, p))
		})
	}
}
