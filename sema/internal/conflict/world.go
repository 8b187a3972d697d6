package conflict

import (
	"context"
	"slices"

	"github.com/sclc/sclc/internal/base/meter"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// world is the pods of one proof: those of the rules alone, or those of the manifests.
type world struct {
	program  *ir.Program
	roots    []*pod // the pods that the user wants to run, each after those that it needs
	real     []*pod
	census   selector.Census // of real
	imagined map[string]*pod
	needs    map[string]*need
	keys     []string               // of required anti-affinity
	forks    []string               // topology keys that some pod needs beside an unrelated one
	obstacle bool                   // some pod has required anti-affinity or node rules
	jobs     bool                   // some partner is a Job's pod
	linkedBy map[selector.Label]int // how many linked pods hold a label
	steps    *meter.Meter

	algebra    selector.Budget // for imagining pods and multiplying out node rules
	unimagined *ir.Origin      // the rule at which that ran out, if it did before every root was made
}

func newWorld(ctx context.Context, program *ir.Program, steps int) *world {
	return &world{program: program, imagined: map[string]*pod{}, needs: map[string]*need{}, steps: meter.New(ctx, steps), algebra: selector.NewBudget(ctx)}
}

// imagineRoots makes a pod of each alternative of each primary.
func (w *world) imagineRoots() {
	for _, r := range w.program.InFileOrder() {
		for _, term := range r.Primary.Split() {
			if !w.algebra.Spend(term.Size()) {
				w.unimagined = r.Origin
				return
			}
			name, _ := term.Get(selector.NamespaceField).Only()
			p := w.imagine(term, kube.Namespace{Name: name})
			if p.spokenBy = append(p.spokenBy, r.Origin); len(p.spokenBy) == 1 {
				w.roots = append(w.roots, p)
			}
		}
	}
}

func (w *world) imagine(term selector.Term, ns kube.Namespace) *pod {
	if ns.IsNamed() {
		term = term.With(selector.In(selector.NamespaceField, ns.Name))
	}
	labels := ns.Labels()
	id := term.ID() + ns.Name + labels.Term().ID()
	p := w.imagined[id]
	if p == nil {
		p = &pod{term: term, Pod: kube.Pod{Labels: kube.Satisfying(term), Namespace: ns}}
		w.imagined[id] = p
		for _, r := range w.program.Implied(term, w.algebra) {
			if c := r.BindSymbolic(term, new(ir.Log)); c != nil { // the check of the rules alone reports those faults
				p.take(c)
			}
		}
		w.admit(p)
		for _, d := range slices.Concat(p.near, p.apart, p.wishes) { // the survey reads each
			w.algebra.Spend(d.Pods.Size())
		}
	}
	return p
}

func (w *world) addWorkloads(workloads []*ir.Workload) {
	const stepsEach = 1000
	w.algebra.Grant(stepsEach * len(workloads))
	pods := make([]pod, len(workloads))
	for i, workload := range workloads {
		p := &pods[i]
		*p = pod{workload: workload, Pod: *workload.AnyPod()}
		for _, c := range workload.Constraints {
			p.take(c)
		}
		w.admit(p)
		w.real = append(w.real, p)
		w.census.Add(i, workload.Labels, selector.Label{Key: selector.NamespaceField, Value: workload.Namespace})
	}
	w.roots = w.real
}

func (w *world) admit(p *pod) {
	for _, list := range [][]*demand{p.near, p.apart, p.on} { // reasons are told in the order written
		slices.SortStableFunc(list, func(a, b *demand) int { return a.At.Start - b.At.Start })
	}
	w.obstacle = w.obstacle || len(p.apart)+len(p.on) > 0
	for _, d := range p.apart {
		if !slices.Contains(w.keys, d.TopologyKey) {
			w.keys = append(w.keys, d.TopologyKey)
		}
	}
}

// survey walks from the roots to all their partners. It orders the roots, and finds the pods that are touchy.
func (w *world) survey() {
	s := surveyor{world: w, walking: map[*need]bool{}, cyclic: map[*need]bool{}}
	for _, p := range w.roots {
		s.walk(p)
	}
	held, aimed := map[selector.Label]int{}, map[selector.Label]int{}
	for _, p := range s.order {
		if p.linked {
			count(held, 1, p.Labels.Known(), anyPod)
			count(aimed, 1, p.aims())
		}
	}
	for _, p := range s.order {
		if !p.linked {
			continue
		}
		aims := p.aims()
		if !p.cyclic { // a pod meets its own kind only on a cycle
			count(held, -1, p.Labels.Known(), anyPod)
			count(aimed, -1, aims)
		}
		p.touchy = aimed[anyPod] > 0 || slices.ContainsFunc(p.Labels.Known(), func(l selector.Label) bool { return aimed[l] > 0 }) ||
			slices.ContainsFunc(aims, func(l selector.Label) bool { return held[l] > 0 })
		if !p.cyclic {
			count(held, 1, p.Labels.Known(), anyPod)
			count(aimed, 1, aims)
		}
	}
	w.linkedBy = held
	w.roots = slices.DeleteFunc(s.order, func(p *pod) bool { return !p.isRoot() })
}

// heldByOther reports whether a chain from p may have a second pod with the label.
func (w *world) heldByOther(p *pod, l selector.Label) bool {
	if !p.cyclic && slices.Contains(p.Labels.Known(), l) {
		return w.linkedBy[l] > 1
	}
	return w.linkedBy[l] > 0
}

func (p *pod) isRoot() bool { return p.workload != nil || len(p.spokenBy) > 0 }

func (p *pod) aims() (labels selector.Labels) {
	for _, d := range p.apart {
		labels = append(labels, d.anchors()...)
	}
	return labels
}

func count(counts map[selector.Label]int, by int, labels selector.Labels, more ...selector.Label) {
	for _, l := range labels {
		counts[l] += by
	}
	for _, l := range more {
		counts[l] += by
	}
}

// surveyor walks pods by way of their needs, which many pods share, so that it never lists every pair.
type surveyor struct {
	*world
	order           []*pod
	seen            map[*pod]bool
	walking, cyclic map[*need]bool
}

func (s *surveyor) walk(p *pod) {
	if s.seen[p] {
		return
	}
	if s.seen == nil {
		s.seen = make(map[*pod]bool, len(s.roots))
	}
	s.seen[p] = true
	if len(p.near) > 0 {
		p.linked, p.cyclic = true, true // as it is to any pod that comes back to it meanwhile
		p.cyclic = s.walkNeed(s.need(p, p.near))
	}
	s.order = append(s.order, p)
	for _, d := range slices.Concat(p.near, p.wishes) { // narrower questions reach further pods
		if d.Relation == relation.PodAffinity && (d.Preferred && s.obstacle || len(p.near) > 1) {
			p.linked = true
			s.walkNeed(s.need(p, []*demand{d}))
		}
	}
}

// walkNeed reports whether a cycle lies beyond the need.
func (s *surveyor) walkNeed(n *need) bool {
	if walking, seen := s.walking[n]; seen {
		return walking || s.cyclic[n]
	}
	s.walking[n] = true
	for _, o := range n.options {
		o.pod.linked, s.jobs = true, s.jobs || o.pod.isJob()
		s.walk(o.pod)
		s.cyclic[n] = s.cyclic[n] || o.pod.cyclic
	}
	s.walking[n] = false
	return s.cyclic[n]
}
