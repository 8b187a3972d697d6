package solver

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// split cuts each numbered workload into runs of replicas that no constraint tells apart. It is done once, so that
// the groups keep their ids when a constraint is changed to try a fix.
func (c Cluster) split() (Cluster, diag.List) {
	var terms []ordinalTerm
	for _, p := range c.Pods {
		for _, term := range p.Constraints {
			if selectsByOrdinal(term) || hasLabelKey(term, isOrdinalLabel) {
				terms = append(terms, ordinalTerm{term, p, term.Affinity(p.AnyPod())})
			}
		}
	}
	c.Pods = slices.Clone(c.Pods)
	total := 0
	for i, p := range c.Pods {
		if p.Ordinals != nil && len(terms) > 0 {
			c.Pods[i].cuts = p.cutsFor(terms)
			total += len(c.Pods[i].cuts)
		}
		if total > limit.ReplicaCuts {
			return c, diag.List{code.Limit.Error(p.At, "with %s the constraints tell more than %d replicas apart", p.Workload, limit.ReplicaCuts).WithHelp("plan fewer at once")}
		}
	}
	return c, nil
}

// ordinalTerm is a term that may tell replicas apart.
type ordinalTerm struct {
	*ir.Constraint
	owner     Pod
	selection kube.Selection // holds what any replica of the owner selects
}

// cutsFor gives a group of its own to each replica that a term singles out.
func (p Pod) cutsFor(terms []ordinalTerm) (cuts []int) {
	every, named := false, map[selector.Label]bool{}
	pod := p.AnyPod()
	for _, t := range terms {
		selected := t.selection.Selects(pod) != kube.No
		if selected || t.owner.Workload == p.Workload {
			every = every || t.owner.variesByOrdinal(t.Constraint) && p.variesByOrdinal(t.Constraint)
		}
		for _, r := range slices.Concat(t.selection.Pods...) {
			if selected && p.Kind.DiffersByOrdinal(r.Key) {
				for _, value := range r.Values {
					named[selector.Label{Key: r.Key, Value: value}] = true
				}
			}
		}
	}
	isNamed := func(n int) bool {
		return slices.ContainsFunc(p.ReplicaLabels(n, ""), func(l selector.Label) bool { return named[l] })
	}
	for n := 1; n < p.Replicas; n++ {
		if every || isNamed(n-1) || isNamed(n) {
			cuts = append(cuts, n)
		}
	}
	return cuts
}

// variesByOrdinal reports whether a term would select other pods in each replica of the workload.
func (p Pod) variesByOrdinal(c *ir.Constraint) bool {
	return p.Ordinals != nil && hasLabelKey(c, p.Kind.DiffersByOrdinal)
}

func hasLabelKey(c *ir.Constraint, test func(key string) bool) bool {
	return slices.ContainsFunc(c.MatchLabelKeys, test) || slices.ContainsFunc(c.MismatchLabelKeys, test)
}

func selectsByOrdinal(c *ir.Constraint) bool {
	return slices.ContainsFunc(slices.Concat(c.Selector...), func(r selector.Req) bool { return isOrdinalLabel(r.Key) })
}

func isOrdinalLabel(key string) bool {
	return slices.ContainsFunc(kube.Kinds, func(k *kube.Kind) bool { return k.DiffersByOrdinal(key) })
}

// awaitsTurn reports whether the controller holds the group's pods back until an earlier replica runs.
func (g *group) awaitsTurn() bool {
	earlier := g.previous
	for earlier != nil && earlier.placed == earlier.replicas {
		earlier = earlier.previous
	}
	return earlier != nil
}

// merge makes the group that stands for all the replicas. It has only the counters that treat them alike.
func (r *revision) merge() {
	if len(r.groups) == 1 {
		return
	}
	r.merged = new(*r.groups[0])
	for _, list := range []*[]*counter{&r.merged.antiAffinity, &r.merged.affinity, &r.merged.spreads} {
		*list = slices.DeleteFunc(slices.Clone(*list), func(c *counter) bool {
			return slices.ContainsFunc(r.groups, func(g *group) bool { return c.has(g) != c.has(r.merged) || !slices.Contains(g.required(), c) })
		})
	}
}

func (g *group) required() []*counter { return slices.Concat(g.affinity, g.spreads, g.antiAffinity) }

func revisionsOf(groups []*group) []*revision {
	return xslices.Unique(xslices.Map(groups, func(g *group) *revision { return g.revision }))
}
