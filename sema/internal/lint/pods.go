package lint

import (
	"slices"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// pods finds the workloads that a selector matches. Its indexes are built when they are first needed.
type pods struct {
	all     []*ir.Workload
	census  *selector.Census
	gainers map[string][]*ir.Workload // by key: those whose controller may add it
	open    []*ir.Workload            // those whose controller may add any label
	stamps  []*kube.Kind              // the kinds of the others
}

// query is a selector's ID and the namespace that it is asked from.
type query struct{ id, namespace string }

func (p *pods) index() *selector.Census {
	if p.census != nil {
		return p.census
	}
	p.census, p.gainers = &selector.Census{}, map[string][]*ir.Workload{}
	kinds := map[*kube.Kind]bool{}
	for i, w := range p.all {
		p.census.Add(i, w.Labels, selector.Label{Key: selector.NamespaceField, Value: w.Namespace})
		if w.Kind.Custom || w.IsPatch {
			p.open = append(p.open, w)
		} else if !kinds[w.Kind] {
			kinds[w.Kind], p.stamps = true, append(p.stamps, w.Kind)
		}
	}
	return p.census
}

func (p *pods) mayGain(key string) []*ir.Workload {
	gainers, known := p.gainers[key]
	if known {
		return gainers
	}
	pool := p.open
	if slices.ContainsFunc(p.stamps, func(k *kube.Kind) bool { return k.Adds(key) }) {
		pool = p.all
	}
	for _, w := range pool {
		if w.AnyPod().Labels.Get(key).Except {
			gainers = append(gainers, w)
		}
	}
	p.gainers[key] = gainers
	return gainers
}

// near returns the numbers of the workloads that carry what t asks for where u looks, and perhaps of some others.
func (p *pods) near(t selector.Term, u use) []int {
	anywhere := p.index().Candidates(t)
	if len(anywhere) < 2 || u.Constraint == nil || u.CrossNamespace || u.owner.Namespace == "" {
		return anywhere
	}
	return p.census.Candidates(t.With(selector.In(selector.NamespaceField, u.owner.Namespace, "")))
}

// find returns a workload that s may match where u may look. The zero use looks everywhere.
func (p *pods) find(s selector.Set, u use) *ir.Workload {
	for _, t := range s {
		for _, i := range p.near(t, u) {
			if u.mayReach(t, p.all[i]) {
				return p.all[i]
			}
		}
		for _, r := range t {
			for _, w := range p.mayGain(r.Key) {
				if u.mayReach(t, w) {
					return w
				}
			}
		}
	}
	return nil
}

func (u use) mayReach(t selector.Term, w *ir.Workload) bool {
	pod := w.AnyPod()
	if u.Constraint == nil {
		return pod.Labels.MatchTerm(t) != kube.No
	}
	selection := u.withoutLabelKeys()
	selection.Pods = selector.Set{t}
	return selection.Selects(pod) != kube.No
}

// withoutLabelKeys returns what u selects by its selector and namespaces alone, which is the same for every
// workload in a namespace.
func (u use) withoutLabelKeys() kube.Selection {
	term := u.Term
	term.MatchLabelKeys, term.MismatchLabelKeys = nil, nil
	return term.Affinity(u.owner.AnyPod())
}
