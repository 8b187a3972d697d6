package nodepool

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
)

// demand is what a workload's pods ask of a new node.
type demand struct {
	nodes        selector.Set
	tooLarge     bool // its node terms could not be joined
	topologyKeys []string
	tolerations  []*corev1.Toleration
}

// getsNodes is false of the pods that Karpenter launches nothing for.
func getsNodes(w *ir.Workload) bool { return !w.Kind.OnePerNode && w.NodeName == "" }

func demandOf(w *ir.Workload) (d demand) {
	var sets []selector.Set
	for _, c := range w.Constraints {
		switch {
		case c.Toleration != nil:
			d.tolerations = append(d.tolerations, c.Toleration)
		case c.Preferred:
		case c.Relation == relation.NodeAffinity:
			sets = append(sets, c.Selector)
		case c.Relation == relation.PodAntiAffinity: // a node without the label passes
			d.topologyKeys = append(d.topologyKeys, c.TopologyKey)
		default:
			d.topologyKeys = append(d.topologyKeys, c.TopologyKey)
			sets = append(sets, selector.Of(selector.Exists(c.TopologyKey)))
		}
	}
	nodes, err := selector.And(sets...)
	d.nodes, d.tooLarge = nodes, err != nil
	return d
}

// Lacks says why no pool can supply a node for a workload, at the pool that comes nearest. It reports false if one can,
// if there are none, and for pods that belong on a certain node.
func Lacks(pools []Pool, w *ir.Workload) (diag.Related, bool) {
	d := demandOf(w)
	if len(pools) == 0 || !getsNodes(w) || len(d.nodes) == 0 {
		return diag.Related{}, false
	}
	var nearest diag.Related
	fewest := 0
	for _, p := range applied(pools) {
		for _, term := range d.nodes {
			_, obstacles := p.offer(term, d.tolerations)
			if len(obstacles) == 0 {
				return diag.Related{}, false
			}
			if fewest == 0 || len(obstacles) < fewest {
				nearest, fewest = diag.Related{Span: p.At, Message: "the NodePool " + p.Name + " " + obstacles[0]}, len(obstacles)
			}
		}
	}
	return nearest, true
}

// offer returns what holds of the nodes that the pool supplies for one node term, or else all that is in the way.
func (p *Pool) offer(term selector.Term, tolerations []*corev1.Toleration) (nodes selector.Term, obstacles []string) {
	if p.closed != "" {
		obstacles = append(obstacles, p.closed)
	}
	wanted := p.provider.normalize(term)
	if len(wanted) == 0 {
		return nil, append(obstacles, "cannot give a node different values for the old and the new name of a label")
	}
	nodes = p.allows
	for _, r := range wanted[0] {
		defined := p.allows.HasKey(r.Key)
		switch both, ok := nodes.And(selector.Term{r}); {
		case r.Key == corev1.LabelHostname || r.Key == selector.NameField:
			if !r.Except || r.Range != nil {
				obstacles = append(obstacles, "cannot choose the name of a node")
			}
		case !defined && r.Absent:
		case !defined && !p.provider.knows(r.Key):
			obstacles = append(obstacles, "cannot give a node the label "+r.Key)
		case !ok:
			obstacles = append(obstacles, mismatch(p.allows.Get(r.Key), r))
		default:
			nodes = both
		}
	}
	for _, taint := range p.taints {
		tolerates := func(t *corev1.Toleration) bool { return ir.Tolerates(t, &taint) }
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !slices.ContainsFunc(tolerations, tolerates) {
			obstacles = append(obstacles, "taints its nodes with "+taint.ToString())
		}
	}
	return nodes, obstacles
}

func mismatch(allowed, wanted selector.Req) string {
	switch missing := selector.Missing(wanted.Key); {
	case allowed.SubsetOf(missing):
		return "cannot give a node the label " + wanted.Key
	case wanted.SubsetOf(missing):
		return "gives each node the label " + wanted.Key
	case allowed.IsIn():
		return "allows only " + spell.List(allowed.Values, "or") + " for " + wanted.Key
	case wanted.IsIn():
		return "does not allow " + spell.List(wanted.Values, "or") + " for " + wanted.Key
	}
	return "allows no number for " + wanted.Key + " that the pods accept"
}
