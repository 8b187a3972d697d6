package solver

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
)

// This file holds the filters that depend on the node alone.

var cordon = []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}}

// filterNodesOnce shares the work of admit among groups that ask the same of a node, as most do.
func (b *builder) filterNodesOnce(g *group) {
	var id []byte
	for _, c := range g.Constraints {
		switch t := c.Toleration; {
		case t != nil:
			id = fmt.Appendf(id, "tolerate %q %q %q %q;", t.Key, t.Operator, t.Value, t.Effect)
		case c.Relation == relation.NodeAffinity:
			id = fmt.Appendf(id, "on %q %t %d;", c.Selector.ID(), c.Preferred, c.Weight)
		case c.Requires(relation.PodAffinity) || c.RequiresSpread():
			id = fmt.Appendf(id, "has %q;", c.TopologyKey)
		}
	}
	switch first := b.filtered[string(id)]; {
	case g.Kind.OnePerNode:
		b.filterNodes(g)
	case first != nil:
		g.selected, g.allowed, g.nodeScore = first.selected, first.allowed, first.nodeScore
	default:
		b.filterNodes(g)
		b.filtered[string(id)] = g
	}
}

// filterNodes works out which nodes a group may use. A DaemonSet wants a pod on each that its controller picks.
func (b *builder) filterNodes(g *group) {
	g.selected = slices.Repeat([]bool{true}, len(b.nodes))
	for _, c := range g.Constraints {
		if c.Relation != relation.NodeAffinity {
			continue
		}
		for i, matches := range b.nodesOf(c.Selector) {
			if !c.Preferred {
				g.selected[i] = g.selected[i] && matches
			} else if matches {
				b.addScore(g, i, int(c.Weight))
			}
		}
	}
	tolerations := g.tolerations()
	g.allowed = make([]bool, len(b.nodes))
	picked := 0
	for i := range b.nodes {
		n := &b.nodes[i]
		if g.selected[i] && (len(n.Taints) == 0 || blockingTaint(n.Taints, tolerations) == nil) && (!n.Cordoned || blockingTaint(cordon, tolerations) == nil) {
			g.allowed[i] = true
			picked++
		}
		for _, taint := range n.Taints {
			if taint.Effect == corev1.TaintEffectPreferNoSchedule && !tolerated(taint, tolerations) {
				b.addScore(g, i, -100)
			}
		}
	}
	if g.Kind.OnePerNode {
		g.replicas = picked
	}
	for _, c := range g.Constraints {
		if c.Requires(relation.PodAffinity) || c.RequiresSpread() {
			for i, d := range b.topology(c.TopologyKey).domain {
				g.allowed[i] = g.allowed[i] && d >= 0
			}
		}
	}
}

func (b *builder) addScore(g *group, node, score int) {
	if g.nodeScore == nil {
		g.nodeScore = make([]int, len(b.nodes))
	}
	g.nodeScore[node] += score
}

func (b *builder) nodesOf(s selector.Set) []bool {
	id := s.ID()
	if b.nodeMatches[id] == nil {
		b.nodeMatches[id] = make([]bool, len(b.nodes))
		for i, labels := range b.nodeLabels {
			b.nodeMatches[id][i] = s.Matches(labels)
		}
	}
	return b.nodeMatches[id]
}

// tolerations returns the pod's own, and those that the DaemonSet controller adds.
func (g *group) tolerations() (all []corev1.Toleration) {
	for _, c := range g.Constraints {
		if c.Toleration != nil {
			all = append(all, *c.Toleration)
		}
	}
	add := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			all = append(all, corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect})
		}
	}
	if g.Kind.OnePerNode {
		add(corev1.TaintEffectNoSchedule, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
		add(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
		if g.HostNetwork {
			add(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
		}
	}
	return all
}

func tolerated(taint corev1.Taint, tolerations []corev1.Toleration) bool {
	return slices.ContainsFunc(tolerations, func(t corev1.Toleration) bool { return t.ToleratesTaint(&taint) })
}

func blockingTaint(taints []corev1.Taint, tolerations []corev1.Toleration) *corev1.Taint {
	for i, taint := range taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !tolerated(taint, tolerations) {
			return &taints[i]
		}
	}
	return nil
}

// refusal says why a node is closed to a group, and which constraint closes it, if one does. It is "" for an open node.
func (s *state) refusal(g *group, node int) (string, *ir.Constraint) {
	n := s.nodes[node]
	identity := n.Labels.With(selector.NameField, n.Name)
	for _, c := range g.Constraints {
		if c.Requires(relation.NodeAffinity) && !c.Selector.Matches(identity) {
			return "not selected", c
		}
		if _, has := n.Labels.Get(c.TopologyKey); !has && (c.Requires(relation.PodAffinity) || c.RequiresSpread()) {
			return "without the label " + c.TopologyKey, c
		}
	}
	switch {
	case s.lost[node]:
		return "lost", nil
	case blockingTaint(n.Taints, g.tolerations()) != nil:
		return "tainted", nil
	case !g.allowed[node]:
		return "cordoned", nil
	}
	for r, amount := range g.requests {
		if amount > 0 && amount > s.free[node][r] {
			return "short of " + string(s.resources[r]), nil
		}
	}
	for _, c := range g.antiAffinity {
		if c.at(node) > 0 && c.constraint != nil {
			return "ruled out by anti-affinity", c.constraint
		} else if c.at(node) > 0 {
			return "using its host port", nil
		}
	}
	return "", nil
}
