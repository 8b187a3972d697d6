package conflict

import (
	"slices"

	"github.com/sclc/sclc/internal/base/meter"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// problem is the pods of one proof: those of the rules alone, or those of the manifests.
type problem struct {
	program   *ir.Program
	workloads []*ir.Workload // nil for the rules alone
	anySelf   bool           // in a symbolic pod, self means whatever is best for it, and not its own term

	roots        []*pod // the pods that the user wants to run, each after those that it needs
	postorder    []*pod // every pod that the roots lead to
	workloadPods []*pod
	byLabel      *selector.LazyIndex // of workloadPods
	symbolicPods map[string]*pod
	partnerSets  map[string]*partnerSet

	antiAffinityKeys []string               // the topology keys of required anti-affinity
	unrelatedKeys    []string               // topology keys that some pod's affinity has beside an unrelated one
	hasExclusions    bool                   // some pod has required anti-affinity or node affinity
	hasJobPartner    bool                   // some partner is a Job's pod
	usesSelf         bool                   // some symbolic pod has a rule that mentions self
	linkedWithLabel  map[selector.Label]int // how many linked pods have a label

	steps            *meter.Meter
	algebra          selector.Budget // for making symbolic pods and multiplying out node affinity
	firstRuleLeftOut *ir.Origin      // if that ran out before every root was made
	gaveUpAt         *ir.Origin      // a constraint of the first pod on which a search gave up
	findings         []*finding
}

// addSymbolicRoots makes a pod of each alternative of each primary.
func (pb *problem) addSymbolicRoots() {
	for _, r := range pb.program.InFileOrder() {
		for _, term := range r.Primary.Split() {
			if !pb.algebra.Spend(term.Size()) {
				pb.firstRuleLeftOut = r.Origin
				return
			}
			name, _ := term.Get(selector.NamespaceField).SingleValue()
			p := pb.symbolicPod(term, kube.Namespace{Name: name})
			if !p.isRoot() {
				pb.roots = append(pb.roots, p)
			}
			p.primaryOf = append(p.primaryOf, r.Origin)
		}
	}
}

// symbolicPod returns the pod of which only a term is known, with every rule that the term implies.
func (pb *problem) symbolicPod(term selector.Term, ns kube.Namespace) *pod {
	if ns.IsNamed() {
		term = term.With(selector.In(selector.NamespaceField, ns.Name))
	}
	labels := ns.Labels()
	id := term.ID() + ns.Name + labels.Term().ID()
	if p := pb.symbolicPods[id]; p != nil {
		return p
	}
	p := &pod{term: term, Pod: kube.Pod{Labels: kube.Satisfying(term), Namespace: ns}}
	pb.symbolicPods[id] = p
	for _, r := range pb.program.Implied(term, pb.algebra) {
		c := r.BindSymbolic(term, new(ir.Log)) // the check of the rules alone reports those faults
		if c != nil && r.Self != nil && pb.anySelf {
			p.add(c, p.selectionForAnySelf(c, r.Self))
		} else if c != nil {
			p.add(c, c.In(&p.Pod))
		}
		pb.usesSelf = pb.usesSelf || r.Self != nil
	}
	pb.register(p)
	for _, c := range slices.Concat(p.affinity, p.antiAffinity, p.preferred) { // analyzeDependencies reads each
		pb.algebra.Spend(c.Pods.Size())
	}
	return p
}

func (pb *problem) addWorkloads() {
	const stepsEach = 1000
	pb.algebra.Grant(stepsEach * len(pb.workloads))
	pb.byLabel = ir.IndexPods(pb.workloads, func(*ir.Workload) bool { return true })
	for _, w := range pb.workloads {
		p := &pod{workload: w, Pod: *w.AnyPod()}
		for _, c := range w.Constraints {
			if w.NodeName == "" || w.Recreated || c.Requires(relation.PodAntiAffinity) { // a bound pod still keeps others out
				p.add(c, c.In(&p.Pod))
			}
		}
		pb.register(p)
		pb.workloadPods = append(pb.workloadPods, p)
	}
	pb.roots = pb.workloadPods
}

// register completes a pod that has all its constraints.
func (pb *problem) register(p *pod) {
	for _, list := range [][]*constraint{p.affinity, p.antiAffinity, p.nodeAffinity} { // reasons are given in the order written
		slices.SortStableFunc(list, func(a, b *constraint) int { return a.Compare(b.Origin) })
	}
	p.indexLabels = append(slices.Clip(p.Labels.Known()), anyPod)
	pb.hasExclusions = pb.hasExclusions || len(p.antiAffinity)+len(p.nodeAffinity) > 0
	for _, c := range p.antiAffinity {
		if !slices.Contains(pb.antiAffinityKeys, c.TopologyKey) {
			pb.antiAffinityKeys = append(pb.antiAffinityKeys, c.TopologyKey)
		}
	}
}

// analyzeDependencies walks from the roots to all their partners. It orders the roots, and sets mayHitAntiAffinity.
func (pb *problem) analyzeDependencies() {
	for _, p := range pb.roots {
		pb.walk(p)
	}
	labels, anchors := map[selector.Label]int{}, map[selector.Label]int{}
	count := func(p *pod, by int) {
		for _, l := range p.indexLabels {
			labels[l] += by
		}
		for _, l := range anchorsOf(p.antiAffinity...) {
			anchors[l] += by
		}
	}
	linked := xslices.Filter(pb.postorder, func(p *pod) bool { return p.linked })
	for _, p := range linked {
		count(p, 1)
	}
	for _, p := range linked {
		if !p.cyclic { // a pod meets its own kind only on a cycle
			count(p, -1)
		}
		p.mayHitAntiAffinity = slices.ContainsFunc(p.indexLabels, func(l selector.Label) bool { return anchors[l] > 0 }) ||
			slices.ContainsFunc(anchorsOf(p.antiAffinity...), func(l selector.Label) bool { return labels[l] > 0 })
		if !p.cyclic {
			count(p, 1)
		}
	}
	pb.linkedWithLabel = labels
	pb.roots = slices.DeleteFunc(pb.postorder, func(p *pod) bool { return !p.isRoot() })
}

// maySelectOtherPod reports whether a chain from p may have a second pod that p's anti-affinity selects.
func (pb *problem) maySelectOtherPod(p *pod, c *constraint) bool {
	return slices.ContainsFunc(anchorsOf(c), func(l selector.Label) bool {
		onlyItself := pb.linkedWithLabel[l] == 1 && !p.cyclic && slices.Contains(p.Labels.Known(), l)
		return pb.linkedWithLabel[l] > 0 && !onlyItself
	})
}

// walk visits pods by way of their partner sets, which many pods share, so that it never lists every pair.
func (pb *problem) walk(p *pod) {
	if p.visited {
		return
	}
	p.visited = true
	if len(p.affinity) > 0 {
		p.linked, p.cyclic = true, true // cyclic to any pod that comes back to it meanwhile
		p.cyclic = pb.walkPartners(pb.partners(p, p.affinity))
	}
	pb.postorder = append(pb.postorder, p)
	for _, c := range slices.Concat(p.affinity, p.preferred) { // a question about one term reaches further pods
		if c.Relation == relation.PodAffinity && (c.Preferred && pb.hasExclusions || len(p.affinity) > 1) {
			p.linked = true
			pb.walkPartners(pb.partners(p, []*constraint{c}))
		}
	}
}

// walkPartners reports whether a cycle can be reached through the set.
func (pb *problem) walkPartners(set *partnerSet) bool {
	if set.visited {
		return set.cyclic
	}
	set.visited, set.cyclic = true, true // to any pod that comes back to it meanwhile
	cyclic := false
	for _, c := range set.candidates {
		c.pod.linked = true
		pb.hasJobPartner = pb.hasJobPartner || c.pod.isJob()
		pb.walk(c.pod)
		cyclic = cyclic || c.pod.cyclic
	}
	set.cyclic = cyclic
	return cyclic
}
