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
	"github.com/sclc/sclc/internal/plan/cluster"
)

// split cuts each numbered workload into runs of replicas that nothing tells apart: no constraint, no volume, and no
// pod that exists. It is done once, so that the groups keep their ids when a constraint is changed to try a fix.
func (c Cluster) split() (Cluster, diag.List) {
	var terms []ordinalTerm
	collect := func(t Template) {
		for _, term := range t.Constraints {
			if selectsByOrdinal(term) || hasLabelKey(term, isOrdinalLabel) {
				terms = append(terms, ordinalTerm{term, t, term.Affinity(t.AnyPod())})
			}
		}
	}
	for _, w := range c.Workloads {
		if w.Applied {
			collect(w.Template)
		}
		for _, pods := range w.Pods {
			collect(pods.Template)
		}
	}
	c.Workloads = slices.Clone(c.Workloads)
	var tooMany diag.List
	total := 0
	for i, w := range c.Workloads {
		if !w.Applied || w.Ordinals == nil {
			continue
		}
		var cuts []int
		if len(terms) > 0 && tooMany == nil {
			cuts = w.cutsFor(terms)
		}
		if total += len(cuts); total > limit.ReplicaCuts && tooMany == nil {
			cuts = nil
			tooMany.Add(code.Limit.Error(w.At, "with %s the constraints tell more than %d replicas apart", w.Workload, limit.ReplicaCuts).WithHelp("plan fewer at once"))
		}
		c.Workloads[i].cuts = xslices.SortedUnique(append(cuts, w.ownCuts()...))
	}
	return c, tooMany
}

// ownCuts sets apart each replica that has a pod, and each whose volumes differ from those of the one before.
func (w *Workload) ownCuts() (cuts []int) {
	for i := range w.Pods {
		if index, inRange := w.indexOf(&w.Pods[i]); inRange {
			cuts = append(cuts, index, index+1)
		}
	}
	alike := func(a, b cluster.Volume) bool {
		a.Claim = b.Claim
		return a == b
	}
	for n := 1; n < len(w.Volumes.Own); n++ {
		// A message names the claim that keeps a pod from its nodes.
		if row := w.Volumes.Own[n]; !slices.EqualFunc(w.Volumes.Own[n-1], row, alike) || slices.ContainsFunc(row, isBound) {
			cuts = append(cuts, n)
		}
	}
	return slices.DeleteFunc(cuts, func(n int) bool { return n == 0 || n >= w.Replicas })
}

func isBound(v cluster.Volume) bool {
	return v.Reach != nil && v.TiedTo == "" && v.Stock == nil && slices.Contains(v.Reach.Nodes, true)
}

// indexOf returns which replica of an applied, numbered workload a pod is, if it is one.
func (w *Workload) indexOf(pods *Pods) (index int, inRange bool) {
	if !w.Applied || !w.Kind.Numbered {
		return 0, false
	}
	index = pods.Ordinal - w.Ordinals.Start
	return index, index >= 0 && index < w.Replicas
}

// ordinalTerm is a term that may tell replicas apart.
type ordinalTerm struct {
	*ir.Constraint
	owner     Template
	selection kube.Selection // holds what any replica of the owner selects
}

// cutsFor gives a group of its own to each replica that a term singles out.
func (p Template) cutsFor(terms []ordinalTerm) (cuts []int) {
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
func (p Template) variesByOrdinal(c *ir.Constraint) bool {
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

func (g *group) inOrder() bool {
	return g.slot != nil && g.owner.Ordinals != nil && g.owner.Ordinals.InOrder
}

// isFull reports whether each ordinal of a slot has a pod.
func (g *group) isFull() bool { return g.placed+podsOf(g.fillers) >= g.size }

// awaitsTurn reports whether the controller holds the group's pods back until an earlier replica runs.
func (g *group) awaitsTurn() bool {
	earlier := g.previous
	for earlier != nil && earlier.isFull() {
		earlier = earlier.previous
	}
	return earlier != nil
}

// merge makes the group that stands for all the replicas. It has only the volumes and counters that treat them alike.
func (s *state) merge(r *revision) {
	if len(r.groups) == 1 {
		return
	}
	r.merged = new(*r.groups[0])
	isCommon := func(i int) bool {
		v := r.merged.volumes[i]
		return !slices.ContainsFunc(r.groups, func(g *group) bool {
			return i >= len(g.volumes) || g.volumes[i].Reach != v.Reach || g.volumes[i].stock != v.stock || g.volumes[i].nth != v.nth
		})
	}
	var common []volume
	for i, v := range r.merged.volumes {
		if isCommon(i) {
			common = append(common, v)
		}
	}
	r.merged.volumes, r.merged.usable = common, s.withinReach(r.allowed, common)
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
