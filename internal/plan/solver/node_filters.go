package solver

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
)

// This file holds the filters that look at the node alone. They are run once, and not for each pod.

var cordon = corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}

type nodeSet struct {
	has  []bool // by node
	list []int32
}

func newNodeSet(nodes int, has func(node int) bool) *nodeSet {
	set := &nodeSet{has: make([]bool, nodes)}
	for node := range nodes {
		if set.has[node] = has(node); set.has[node] {
			set.list = append(set.list, int32(node))
		}
	}
	return set
}

// nodeFilter is shared by the revisions that ask the same of a node, as most do.
type nodeFilter struct {
	tolerations []*corev1.Toleration
	selected    []bool   // by node: the node affinity allows it
	picked      *nodeSet // and so do its taints; a DaemonSet gets a pod for each of these
	allowed     *nodeSet // and it has the topology keys that the pod needs
	nodeScore   []int    // by node, from preferred node affinity and soft taints
}

func (s *state) nodeFilterOf(r *revision) *nodeFilter {
	id := fmt.Appendf(nil, "%t %t", r.Kind.OnePerNode, r.Kind.OnePerNode && r.HostNetwork)
	for _, c := range r.Constraints {
		if c.Relation == relation.Toleration || c.Relation == relation.NodeAffinity {
			id = fmt.Appendf(id, "%q", c.ID())
		} else if needsTopologyKey(c) {
			id = fmt.Appendf(id, "has %q", c.TopologyKey)
		}
	}
	if f := s.nodeFilters[string(id)]; f != nil {
		return f
	}
	f := &nodeFilter{tolerations: tolerationsOf(r.Template), selected: make([]bool, len(s.nodes)), nodeScore: s.nodeScores(r)}
	s.nodeFilters[string(id)], r.nodeFilter = f, f
	failed := make([]uint32, len(s.nodes)) // a bit for each kind of reason
	rules := s.nodeRules(r)
	for node := range s.nodes {
		rules.check(node, func(why reason) bool { failed[node] |= 1 << why.kind; return true })
		f.selected[node] = failed[node]&(1<<notSelected) == 0
	}
	f.picked = newNodeSet(len(s.nodes), func(node int) bool { return failed[node]&^(1<<missingLabel) == 0 })
	f.allowed = newNodeSet(len(s.nodes), func(node int) bool { return failed[node] == 0 })
	return f
}

// needsTopologyKey reports whether the constraint rules out the nodes that lack its topology key.
func needsTopologyKey(c *ir.Constraint) bool {
	return c.Requires(relation.PodAffinity) || c.RequiresSpread()
}

// nodeRules are the node filters of one revision, ready to be run on many nodes.
type nodeRules struct {
	*state
	of      *revision
	matches [][]bool // by constraint, for a required node affinity
}

func (s *state) nodeRules(r *revision) nodeRules {
	return nodeRules{s, r, xslices.Map(r.Constraints, func(c *ir.Constraint) []bool {
		if !c.Requires(relation.NodeAffinity) {
			return nil
		}
		return s.nodesOf(c.Selector)
	})}
}

// check yields each reason for which the node is no place for the pods, and reports whether it came to the end.
func (r nodeRules) check(node int, yield func(reason) bool) bool {
	n := &r.nodes[node]
	for i, c := range r.of.Constraints {
		if r.matches[i] != nil && !r.matches[i][node] && !yield(reason{kind: notSelected, constraint: c}) ||
			needsTopologyKey(c) && r.topology(c.TopologyKey).domain[node] < 0 && !yield(reason{kind: missingLabel, name: c.TopologyKey, constraint: c}) {
			return false
		}
	}
	if n.Pool != "" && r.of.Kind.OnePerNode && !yield(reason{kind: notLaunched}) {
		return false
	}
	isCordoned := n.Cordoned
	for _, taint := range n.Taints {
		if taint.MatchTaint(&cordon) {
			isCordoned = true
		} else if repels(taint, r.of.tolerations) && !yield(reason{kind: tainted, name: taint.ToString()}) {
			return false
		}
	}
	return !isCordoned || !repels(cordon, r.of.tolerations) || yield(reason{kind: cordoned})
}

func (s *state) nodeScores(r *revision) []int {
	scores, tolerations := make([]int, len(s.nodes)), tolerationsOf(r.Template)
	for _, c := range r.Constraints {
		if c.Relation == relation.NodeAffinity && c.Preferred {
			for node, matches := range s.nodesOf(c.Selector) {
				if matches {
					scores[node] += int(c.Weight)
				}
			}
		}
	}
	for node, n := range s.nodes {
		for _, taint := range n.Taints {
			if taint.Effect == corev1.TaintEffectPreferNoSchedule && firstToleration(tolerations, taint) == nil {
				scores[node] -= 100
			}
		}
	}
	return scores
}

func (s *state) nodesOf(set selector.Set) []bool {
	id := set.ID()
	if s.nodeMatches[id] == nil {
		s.nodeMatches[id] = xslices.Map(s.nodeLabels, set.Matches)
	}
	return s.nodeMatches[id]
}

// tolerationsOf returns the pod's own, and those that the DaemonSet controller adds.
func tolerationsOf(t Template) (all []*corev1.Toleration) {
	for _, c := range t.Constraints {
		if c.Toleration != nil {
			all = append(all, c.Toleration)
		}
	}
	add := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			all = append(all, &corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect})
		}
	}
	if t.Kind.OnePerNode {
		add(corev1.TaintEffectNoSchedule, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
		add(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
		if t.HostNetwork {
			add(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
		}
	}
	return all
}

// firstToleration returns the one that says how long a pod stays under a taint, or nil.
func firstToleration(tolerations []*corev1.Toleration, taint corev1.Taint) *corev1.Toleration {
	for _, t := range tolerations {
		if ir.Tolerates(t, &taint) {
			return t
		}
	}
	return nil
}

// repels reports whether a taint keeps a new pod away.
func repels(taint corev1.Taint, tolerations []*corev1.Toleration) bool {
	return taint.Effect != corev1.TaintEffectPreferNoSchedule && firstToleration(tolerations, taint) == nil
}

func (f *nodeFilter) toleratesAll(taints []corev1.Taint) bool {
	return !slices.ContainsFunc(taints, func(taint corev1.Taint) bool { return repels(taint, f.tolerations) })
}

type eligibilityID struct {
	*nodeFilter
	*topology
	ignoreAffinity, honorTaints bool
	spreadKeys                  string
}

// eligibilityOf returns the nodes that a spread of the revision counts. They have the keys of all of its spreads.
func (s *state) eligibilityOf(r *revision, spread *ir.Constraint, t *topology) *eligibility {
	keys := xslices.Map(xslices.Filter(r.Constraints, (*ir.Constraint).RequiresSpread), func(c *ir.Constraint) string { return c.TopologyKey })
	id := eligibilityID{r.nodeFilter, t, spread.IgnoreAffinity, spread.HonorTaints, fmt.Sprintf("%q", keys)}
	if e := s.eligibilities[id]; e != nil {
		return e
	}
	e := &eligibility{over: t, eligible: make([]bool, len(s.nodes)), eligibleNodes: make([]int32, len(t.values)), losesNodes: spread.HonorTaints && !r.toleratesAll(unreachable)}
	s.eligibilities[id], e.losesCordoned = e, spread.HonorTaints && repels(cordon, r.tolerations)
	needed := append(xslices.Map(keys, s.topology), t)
	for node, n := range s.nodes {
		if !slices.ContainsFunc(needed, func(t *topology) bool { return t.domain[node] < 0 }) &&
			(spread.IgnoreAffinity || r.selected[node]) && (!spread.HonorTaints || r.toleratesAll(n.Taints)) {
			e.eligible[node] = true
			e.domains += 1 - min(e.eligibleNodes[t.domain[node]], 1)
			e.eligibleNodes[t.domain[node]]++
		}
		if s.lost[node] && e.losesNodes {
			e.setLost(node, 1)
		}
	}
	return e
}

// mixedSystems warns of each applied workload that may land on nodes of several operating systems, and names none.
func (s *state) mixedSystems() (found diag.List) {
	t := s.topology(corev1.LabelOSStable)
	if len(t.values) < 2 {
		return nil
	}
	systems := map[*nodeSet][]string{}
	for _, w := range s.workloads {
		if !w.Applied || slices.ContainsFunc(w.Constraints, func(c *ir.Constraint) bool { return c.Requires(relation.NodeAffinity) && c.Selector.HasKey(t.key) }) {
			continue
		}
		allowed := w.current.allowed
		if _, known := systems[allowed]; !known {
			systems[allowed] = nil
			for d, nodes := range t.nodes {
				if slices.ContainsFunc(nodes, func(node int32) bool { return allowed.has[node] }) {
					systems[allowed] = append(systems[allowed], t.values[d])
				}
			}
		}
		if len(systems[allowed]) > 1 && w.current.groups[0].size > 0 {
			found.Add(code.MixedSystems.Warning(w.At, "%s selects no operating system, and may land on %s nodes; its containers start on only one kind", w.Template.Workload, spell.List(systems[allowed], "and")).
				WithHelp("select the one that its images are for, as with the nodeSelector %s: linux, or taint the nodes of the others", t.key))
		}
	}
	return found
}
