package solver

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
)

var cordon = corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}

// filterNodesOnce shares the work of filterNodes among revisions that ask the same of a node, as most do.
func (b *builder) filterNodesOnce(r *revision) {
	var id []byte
	for _, c := range r.Constraints {
		if c.Relation == relation.Toleration || c.Relation == relation.NodeAffinity {
			id = fmt.Appendf(id, "%q", c.ID())
		} else if needsTopologyKey(c) {
			id = fmt.Appendf(id, "has %q", c.TopologyKey)
		}
	}
	switch first := b.filtered[string(id)]; {
	case r.Kind.OnePerNode:
		b.filterNodes(r)
	case first != nil:
		r.selected, r.allowed, r.nodeScore = first.selected, first.allowed, first.nodeScore
	default:
		b.filterNodes(r)
		b.filtered[string(id)] = r
	}
}

// needsTopologyKey reports whether the constraint rules out the nodes that lack its topology key.
func needsTopologyKey(c *ir.Constraint) bool {
	return c.Requires(relation.PodAffinity) || c.RequiresSpread()
}

// filterNodes works out which nodes a revision may use. A DaemonSet gets a pod for each that its controller picks.
func (b *builder) filterNodes(r *revision) {
	r.selected = slices.Repeat([]bool{true}, len(b.nodes))
	r.nodeScore = make([]int, len(b.nodes))
	for _, c := range r.Constraints {
		if c.Relation != relation.NodeAffinity {
			continue
		}
		for i, matches := range b.nodesOf(c.Selector) {
			if !c.Preferred {
				r.selected[i] = r.selected[i] && matches
			} else if matches {
				r.nodeScore[i] += int(c.Weight)
			}
		}
	}
	tolerations := r.tolerations()
	r.allowed = make([]bool, len(b.nodes))
	picked := 0
	for i := range b.nodes {
		n := &b.nodes[i]
		if r.selected[i] && toleratesAll(tolerations, n.Taints) && (!n.Cordoned || tolerates(tolerations, cordon)) {
			r.allowed[i] = true
			picked++
		}
		for _, taint := range n.Taints {
			if taint.Effect == corev1.TaintEffectPreferNoSchedule && !tolerates(tolerations, taint) {
				r.nodeScore[i] -= 100
			}
		}
	}
	if r.Kind.OnePerNode {
		r.groups[0].replicas = picked
	}
	for _, c := range r.Constraints {
		if needsTopologyKey(c) {
			for i, d := range b.topology(c.TopologyKey).domain {
				r.allowed[i] = r.allowed[i] && d >= 0
			}
		}
	}
}

func (b *builder) nodesOf(s selector.Set) []bool {
	id := s.ID()
	if b.nodeMatches[id] == nil {
		b.nodeMatches[id] = xslices.Map(b.nodeLabels, s.Matches)
	}
	return b.nodeMatches[id]
}

// tolerations returns the pod's own, and those that the DaemonSet controller adds.
func (r *revision) tolerations() (all []corev1.Toleration) {
	for _, c := range r.Constraints {
		if c.Toleration != nil {
			all = append(all, *c.Toleration)
		}
	}
	add := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			all = append(all, corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect})
		}
	}
	if r.Kind.OnePerNode {
		add(corev1.TaintEffectNoSchedule, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
		add(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
		if r.HostNetwork {
			add(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
		}
	}
	return all
}

func tolerates(tolerations []corev1.Toleration, taint corev1.Taint) bool {
	return slices.ContainsFunc(tolerations, func(t corev1.Toleration) bool { return t.ToleratesTaint(&taint) })
}

// toleratesAll passes over soft taints.
func toleratesAll(tolerations []corev1.Toleration, taints []corev1.Taint) bool {
	return !slices.ContainsFunc(taints, func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !tolerates(tolerations, taint)
	})
}

type reason struct {
	kind reasonKind
	name string // of the missing label or resource
}

type reasonKind uint8

const (
	noReason reasonKind = iota
	excluded            // whatever pods are on it; whyUnavailable tells why
	notSelected
	missingLabel
	nodeLost
	tainted
	cordoned
	insufficient
	antiAffine
	portInUse
)

// whyUnavailable is rejection, with the first reason for which a node is excluded.
func (s *state) whyUnavailable(g *group, node int) (reason, *ir.Constraint) {
	if why, c := s.rejection(g, node); why.kind != excluded {
		return why, c
	}
	for _, c := range g.Constraints {
		if c.Requires(relation.NodeAffinity) && !c.Selector.Matches(s.nodeLabels[node]) {
			return reason{kind: notSelected}, c
		}
		if needsTopologyKey(c) && s.topology(c.TopologyKey).domain[node] < 0 {
			return reason{missingLabel, c.TopologyKey}, c
		}
	}
	switch {
	case s.lost[node]:
		return reason{kind: nodeLost}, nil
	case !toleratesAll(g.tolerations(), s.nodes[node].Taints):
		return reason{kind: tainted}, nil
	}
	return reason{kind: cordoned}, nil
}
