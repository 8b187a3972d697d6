package conflict

import (
	"slices"
	"strconv"

	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// partnerSet is the pods that would satisfy some affinity terms, all at once.
type partnerSet struct {
	alternatives []selector.Set // of each term
	candidates   []candidate
	topologyKeys []string // the finest of the terms'; several only if they are unrelated
	tooMany      bool     // to list, so the terms are taken to be met

	visited, cyclic bool // as in a pod
}

// candidate is a partner, with the index of the alternative that it matches in each term.
type candidate struct {
	pod     *pod
	matched []int
}

// partners works out who could be p's partner under the terms. Pods with the same terms share the answer.
func (pb *problem) partners(p *pod, terms []*constraint) *partnerSet {
	id := append(make([]byte, 0, 256), p.Namespace.Name...)
	namespace := p.Namespace.Labels()
	id = selector.Set{namespace.Term()}.AppendID(id)
	for _, c := range terms {
		id = strconv.AppendBool(append(id, c.TopologyKey...), p.knowsTarget(c))
		id = c.Namespaces.AppendID(c.Pods.AppendID(id))
	}
	if set := pb.partnerSets[string(id)]; set != nil {
		return set
	}
	set := &partnerSet{}
	pb.partnerSets[string(id)] = set
	for _, c := range terms {
		alternatives := c.Pods
		if pb.algebra.Spend(c.Pods.Size()) {
			alternatives = c.Pods.Split()
			pb.algebra.Spend(2 * alternatives.Size())
		}
		set.alternatives = append(set.alternatives, alternatives)
		finer := func(other *constraint) bool {
			return other.TopologyKey != c.TopologyKey && kube.Within(other.TopologyKey, c.TopologyKey)
		}
		if !slices.ContainsFunc(terms, finer) && !slices.Contains(set.topologyKeys, c.TopologyKey) {
			set.topologyKeys = append(set.topologyKeys, c.TopologyKey)
		}
	}
	if len(set.topologyKeys) > 1 {
		pb.unrelatedKeys = xslices.SortedUnique(slices.Concat(pb.unrelatedKeys, set.topologyKeys))
	}
	e := enumerator{problem: pb, partnerSet: set, owner: p, terms: terms}
	e.enumerate(nil, nil)
	return set
}

// knowsTarget reports whether a workload that matches c.Pods is what the term means. With a label key whose value is
// unknown it may mean other pods, such as those of an older revision, unless it asks for the workload's own revision.
func (p *pod) knowsTarget(c *constraint) bool {
	return c.Exact || p.workload != nil && c.SelectsOwnReplicas(&p.Pod)
}

// enumerator fills a partnerSet, by trying every way to take one alternative of each term.
type enumerator struct {
	*problem
	*partnerSet
	owner *pod
	terms []*constraint
	tried int
}

func (e *enumerator) enumerate(term selector.Term, matched []int) {
	if len(matched) == len(e.terms) {
		e.addCandidates(term, slices.Clone(matched))
		return
	}
	for i, alternative := range e.alternatives[len(matched)] {
		e.tried++
		if e.tried > 1024*limit.Terms || !e.algebra.Spend(2+len(term)) || len(e.terms) > 1 && len(e.candidates) > 64*limit.Terms {
			e.tooMany = true
			return
		}
		if term.Intersects(alternative) {
			both, _ := term.And(alternative)
			e.enumerate(both, append(matched, i))
		}
	}
}

// addCandidates adds the partners that match a term. An alternative that surely selects some workload means just
// the workloads; otherwise it stands for a symbolic pod, which no manifest shows.
func (e *enumerator) addCandidates(term selector.Term, matched []int) {
	var workloads []int
	for i, c := range e.terms {
		workloads = append(workloads, e.workloadsMeant(c, e.alternatives[i][matched[i]])...)
	}
	if len(workloads) == 0 {
		for _, ns := range e.namespaces() {
			if !e.algebra.Spend(term.Size()) {
				e.tooMany = true
				return
			}
			e.candidates = append(e.candidates, candidate{e.symbolicPod(term, ns), matched})
		}
	}
	slices.Sort(workloads)
	for _, i := range slices.Compact(workloads) {
		partner := e.workloadPods[i]
		missesNamespace := func(c *constraint) bool { return c.LooksIn(partner.Namespace) == kube.No }
		if partner.Labels.MatchTerm(term) != kube.No && !slices.ContainsFunc(e.terms, missesNamespace) {
			e.candidates = append(e.candidates, candidate{partner, matched})
		}
	}
}

// workloadsMeant returns the workloads that an alternative may select, provided that it surely selects one.
// One that names no value, such as "not web", is never taken to mean the workloads alone.
func (e *enumerator) workloadsMeant(c *constraint, alternative selector.Term) (matching []int) {
	if _, ok := alternative.Anchor(); !ok || len(e.workloadPods) == 0 {
		return nil
	}
	query := alternative
	if ns := e.owner.Namespace; !c.CrossNamespace && ns.IsNamed() {
		query = query.With(selector.In(selector.NamespaceField, ns.Name, ""))
	}
	one, best := c.Selection, kube.No
	one.Pods, one.Exact = selector.Set{alternative}, e.owner.knowsTarget(c)
	for _, i := range e.byLabel.Candidates(query) {
		if match := one.Selects(&e.workloadPods[i].Pod); match != kube.No {
			matching = append(matching, i)
			best = max(best, match)
		}
	}
	if best != kube.Yes {
		return nil
	}
	return matching
}

// namespaces returns where a symbolic partner may run.
func (e *enumerator) namespaces() (list []kube.Namespace) {
	allowed, own := selector.All(), false
	for _, c := range e.terms {
		if !c.CrossNamespace {
			own = true
		} else if both, err := e.algebra.And(allowed, c.Namespaces); err == nil {
			allowed = both
		}
	}
	if !own {
		list = xslices.Map(allowed.Split(), kube.NamespaceSatisfying)
	} else if labels := e.owner.Namespace.Labels(); labels.Match(allowed) != kube.No {
		list = append(list, e.owner.Namespace)
	}
	return list
}
