package conflict

import (
	"slices"

	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// need is the partners that would satisfy some affinity terms, all at once.
type need struct {
	alternatives []selector.Set // of each term
	options      []option
	keys         []string // the finest of the terms' topology keys; several only if they are unrelated
	boundless    bool     // there are too many ways to list, so it is taken to be met
}

// option is a partner, with the alternative of each term that it matches.
type option struct {
	pod *pod
	via []int
}

// need works out who could be p's partner under the demands. Pods with the same demands share the answer.
func (w *world) need(p *pod, demands []*demand) *need {
	id := append(make([]byte, 0, 256), p.Namespace.Name...)
	namespace := p.Namespace.Labels()
	id = selector.Set{namespace.Term()}.AppendID(id)
	for _, d := range demands {
		id = d.Namespaces.AppendID(d.Pods.AppendID(append(id, d.TopologyKey...)))
	}
	n := w.needs[string(id)]
	if n != nil {
		return n
	}
	n = &need{}
	w.needs[string(id)] = n
	for _, d := range demands {
		alternatives := d.Pods
		if w.algebra.Spend(d.Pods.Size()) {
			alternatives = d.Pods.Split()
			w.algebra.Spend(2 * alternatives.Size())
		}
		n.alternatives = append(n.alternatives, alternatives)
		finer := func(other *demand) bool {
			return other.TopologyKey != d.TopologyKey && kube.Within(other.TopologyKey, d.TopologyKey)
		}
		if !slices.ContainsFunc(demands, finer) && !slices.Contains(n.keys, d.TopologyKey) {
			n.keys = append(n.keys, d.TopologyKey)
		}
	}
	if len(n.keys) > 1 {
		w.forks = ir.SortedKeys(slices.Concat(w.forks, n.keys))
	}
	c := chooser{world: w, need: n, pod: p, demands: demands}
	c.choose(nil, nil)
	return n
}

// chooser tries every way to take one alternative of each term.
type chooser struct {
	*world
	need    *need
	pod     *pod
	demands []*demand
	tried   int
}

func (c *chooser) choose(term selector.Term, via []int) {
	if len(via) == len(c.demands) {
		c.addOptions(term, slices.Clone(via))
		return
	}
	for i, alternative := range c.need.alternatives[len(via)] {
		if c.tried++; c.tried > 1024*limit.Terms || !c.algebra.Spend(2+len(term)) || len(c.demands) > 1 && len(c.need.options) > 64*limit.Terms {
			c.need.boundless = true
			return
		}
		if term.Meets(alternative) {
			both, _ := term.And(alternative)
			c.choose(both, append(via, i))
		}
	}
}

// addOptions adds the partners that match a term. An alternative that some given workload matches means just
// the given workloads; otherwise it stands for a pod that runs elsewhere.
func (c *chooser) addOptions(term selector.Term, via []int) {
	var given []int
	closed := false
	for i, d := range c.demands {
		if matching, sure := c.given(d, c.need.alternatives[i][via[i]]); sure {
			given, closed = append(given, matching...), true
		}
	}
	if !closed {
		for _, ns := range c.namespaces() {
			if !c.algebra.Spend(term.Size()) {
				c.need.boundless = true
				return
			}
			c.need.options = append(c.need.options, option{c.imagine(term, ns), via})
		}
		return
	}
	slices.Sort(given)
	for _, i := range slices.Compact(given) {
		partner := c.real[i]
		outOfReach := func(d *demand) bool { return d.LooksIn(partner.Namespace) == kube.No }
		if partner.Labels.MatchTerm(term) != kube.No && !slices.ContainsFunc(c.demands, outOfReach) {
			c.need.options = append(c.need.options, option{partner, via})
		}
	}
}

// given returns the workloads that an alternative may select, and whether it surely selects one. One that names no
// value, such as "not web", is never taken to mean the given workloads alone.
func (c *chooser) given(d *demand, alternative selector.Term) (matching []int, sure bool) {
	if _, ok := alternative.Anchor(); !ok || len(c.real) == 0 {
		return nil, false
	}
	query := alternative
	if ns := c.pod.Namespace; !d.CrossNamespace && ns.IsNamed() {
		query = query.With(selector.In(selector.NamespaceField, ns.Name, ""))
	}
	one := d.Selection
	one.Pods, one.Exact = selector.Set{alternative}, true
	for _, i := range c.census.Candidates(query) {
		if match := one.Selects(&c.real[i].Pod); match != kube.No {
			matching, sure = append(matching, i), sure || match == kube.Yes
		}
	}
	return matching, sure
}

// namespaces returns where an imagined partner may run.
func (c *chooser) namespaces() (list []kube.Namespace) {
	allowed, own := selector.All(), false
	for _, d := range c.demands {
		if !d.CrossNamespace {
			own = true
		} else if both, err := c.algebra.And(allowed, d.Namespaces); err == nil {
			allowed = both
		}
	}
	if own {
		if labels := c.pod.Namespace.Labels(); labels.Match(allowed) != kube.No {
			list = append(list, c.pod.Namespace)
		}
		return list
	}
	for _, t := range allowed.Split() {
		list = append(list, kube.NamespaceSatisfying(t))
	}
	return list
}
