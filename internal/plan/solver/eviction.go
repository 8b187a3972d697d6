package solver

import (
	"slices"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/kube"
)

// This file is the eviction API, with the status that the disruption controller keeps for it.

// guard is a budget with the pods that it selects.
type guard struct {
	*ir.DisruptionBudget
	tenants           []*tenant
	expected, healthy int
	unscaled          *tenant    // its controller has no replicas, which the budget needs
	finished          []Finished // and so it is with these, until their nodes are drained
}

// selected returns the groups whose pods a budget selects.
func (s *state) selected(b *ir.DisruptionBudget) []*group {
	var ids []int
	for _, t := range b.Selector {
		ids = append(ids, s.byLabel.Candidates(t)...)
	}
	return xslices.Filter(xslices.Map(xslices.SortedUnique(ids), func(id int) *group { return s.groups[id] }), func(g *group) bool {
		return g.Namespace == b.Namespace && g.pod.Labels.Match(b.Selector) == kube.Yes
	})
}

func newGuard(b *ir.DisruptionBudget, tenants []*tenant, finished []Finished) *guard {
	g := &guard{DisruptionBudget: b, tenants: tenants, expected: len(tenants)}
	for _, t := range tenants {
		if t.guards = append(t.guards, g); t.isHealthy() {
			g.healthy++
		}
	}
	if !b.NeedsScale() {
		return g
	}
	g.expected, g.finished = 0, xslices.Filter(finished, func(f Finished) bool { return b.Selector.Matches(f.Labels) })
	for _, t := range xslices.UniqueBy(tenants, func(t *tenant) *ir.Workload { return t.controller }) {
		if c := t.controller; c != nil && !c.Kind.Custom && (c.Kind.OnePerNode || c.Kind.RunsToCompletion) {
			g.unscaled = t
		} else if c != nil {
			g.expected += c.Replicas
		}
	}
	return g
}

// allows reports whether the budget lets a pod that runs be evicted, while so many are healthy.
func (g *guard) allows(t *tenant, healthy int) bool {
	switch {
	case t.Health == Unready && g.EvictsUnhealthy:
		return true
	case g.unscaled != nil, g.MinAvailable == nil && g.MaxUnavailable == nil:
		return false
	}
	desired := g.DesiredHealthy(g.expected)
	return g.DisruptionsAllowed(g.expected, healthy) > 0 || t.Health == Unready && desired > 0 && healthy >= desired
}

// atBest returns how many pods are healthy once each has a node.
func (g *guard) atBest() int {
	return len(xslices.Filter(g.tenants, func(t *tenant) bool { return t.Health == Ready }))
}

// mayEvict goes by the first budget, since a pod that runs under two has been reported.
func (d *drainer) mayEvict(t *tenant) bool {
	if len(t.guards) == 0 || t.Health == Starting {
		return true
	}
	g := t.guards[0]
	return g.allows(t, g.healthy) && (d.lingering(g) == nil || t.Health == Unready && g.EvictsUnhealthy)
}

// lingering returns a finished pod that keeps the budget from being worked out, or nil.
func (d *drainer) lingering(g *guard) *Finished {
	if i := slices.IndexFunc(g.finished, func(f Finished) bool { return !d.isBegun[f.Node] }); i >= 0 {
		return &g.finished[i]
	}
	return nil
}

// lift has the drains go on as if the budget were not there.
func (g *guard) lift() {
	for _, t := range g.tenants {
		t.guards = slices.DeleteFunc(t.guards, func(other *guard) bool { return other == g })
	}
}
