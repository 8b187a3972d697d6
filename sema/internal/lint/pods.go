package lint

import (
	"slices"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// podIndex finds the workloads whose pods a selector may match.
type podIndex struct {
	census    selector.Census
	openEnded []*ir.Workload            // those whose pods may get any label
	kinds     map[*kube.Kind]bool       // of the others
	mayGet    map[string][]*ir.Workload // by key: those whose controller may add that label
}

// query is a selector's ID and the namespace that it is asked from.
type query struct{ id, namespace string }

// index is built on first use, since many projects need none.
func (p *project) index() *podIndex {
	if p.pods == nil {
		p.pods = &podIndex{kinds: map[*kube.Kind]bool{}, mayGet: map[string][]*ir.Workload{}}
		for i, w := range p.Workloads {
			p.pods.census.Add(i, w.Labels, selector.Label{Key: selector.NamespaceField, Value: w.Namespace})
			if w.Kind.Custom || w.IsPatch {
				p.pods.openEnded = append(p.pods.openEnded, w)
			} else {
				p.pods.kinds[w.Kind] = true
			}
		}
	}
	return p.pods
}

// mayGetLabel returns the workloads whose controller may add a label to their pods.
func (p *project) mayGetLabel(key string) []*ir.Workload {
	index := p.index()
	if _, known := index.mayGet[key]; !known {
		pool := index.openEnded
		for kind := range index.kinds {
			if kind.Adds(key) {
				pool = p.Workloads
			}
		}
		index.mayGet[key] = slices.DeleteFunc(slices.Clone(pool), func(w *ir.Workload) bool { return !w.AnyPod().Labels.Get(key).Except })
	}
	return index.mayGet[key]
}

// candidates returns the numbers of the workloads that have the labels of t where c looks, and perhaps of some others.
func (c constraint) candidates(t selector.Term) []int {
	all := c.index().census.Candidates(t)
	if len(all) < 2 || c.CrossNamespace || c.owner.Namespace == "" {
		return all
	}
	return c.index().census.Candidates(t.With(selector.In(selector.NamespaceField, c.owner.Namespace, "")))
}

// find returns a workload that s may match in the namespaces where c looks.
func (c constraint) find(s selector.Set) *ir.Workload { return c.search(s, c.candidates, c.maySelect) }

// findAnywhere returns a workload that s may match in any namespace.
func (p *project) findAnywhere(s selector.Set) *ir.Workload {
	return p.search(s, p.index().census.Candidates, func(t selector.Term, w *ir.Workload) bool { return w.AnyPod().Labels.MatchTerm(t) != kube.No })
}

func (p *project) search(s selector.Set, candidates func(selector.Term) []int, matches func(selector.Term, *ir.Workload) bool) *ir.Workload {
	for _, t := range s {
		for _, i := range candidates(t) {
			if matches(t, p.Workloads[i]) {
				return p.Workloads[i]
			}
		}
		for _, r := range t {
			for _, w := range p.mayGetLabel(r.Key) {
				if matches(t, w) {
					return w
				}
			}
		}
	}
	return nil
}

// maySelect reports whether c, with t for its selector, may select a pod of w.
func (c constraint) maySelect(t selector.Term, w *ir.Workload) bool {
	selection := c.withoutLabelKeys()
	selection.Pods = selector.Set{t}
	return selection.Selects(w.AnyPod()) != kube.No
}

// withoutLabelKeys returns what c selects by its selector and namespaces alone, which is the same for every
// workload in a namespace.
func (c constraint) withoutLabelKeys() kube.Selection {
	term := c.Term
	term.MatchLabelKeys, term.MismatchLabelKeys = nil, nil
	return term.Affinity(c.owner.AnyPod())
}
