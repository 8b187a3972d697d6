package lint

import (
	"slices"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
)

// pods finds the workloads that a selector matches. Its indexes are built when they are first needed.
type pods struct {
	all     []*ir.Workload
	census  *selector.Census
	gainers map[string][]*ir.Workload // by key: those whose controller may add it
	open    []*ir.Workload            // those whose controller may add any label
	stamps  []string                  // the keys that the other controllers add
}

// query is a selector's ID and the namespace that it is asked from.
type query struct{ id, namespace string }

func (p *pods) index() *selector.Census {
	if p.census != nil {
		return p.census
	}
	p.census, p.gainers = &selector.Census{}, map[string][]*ir.Workload{}
	kinds := map[*ir.Kind]bool{}
	for i, w := range p.all {
		p.census.Add(i, w.Labels, selector.Label{Key: selector.NamespaceField, Value: w.Namespace})
		if w.Kind.Custom || w.IsPatch {
			p.open = append(p.open, w)
		} else if !kinds[w.Kind] {
			kinds[w.Kind], p.stamps = true, append(append(p.stamps, w.Kind.RevisionLabel), w.Kind.ControllerLabels...)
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
	if slices.Contains(p.stamps, key) {
		pool = p.all
	}
	for _, w := range pool {
		if w.Label(key).Except {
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
	_, maybe := w.MatchedBy(t)
	if maybe && u.Constraint != nil {
		_, maybe = u.LooksIn(u.owner.Namespace, w.Namespace)
	}
	return maybe
}
