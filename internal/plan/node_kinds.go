package plan

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/relation"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/plan/cluster"
	"github.com/sclc/sclc/internal/plan/solver"
	"github.com/sclc/sclc/internal/plan/storage"
)

// This file makes new nodes like those that exist.

// model is a node that stands for all of its kind, with the pods of the DaemonSets that are not applied.
type model struct {
	solver.Node
	daemons []*workload
}

// models returns a node of each kind that the pods and volumes can tell from the others, the smallest first. A node that
// is not healthy is none.
func (a *assembly) models() (models []model) {
	keys := a.nodeKeys()
	healthy := xslices.Filter(a.nodes, func(n solver.Node) bool {
		return n.Pool == "" && !slices.ContainsFunc(n.Taints, func(t corev1.Taint) bool { return cluster.IsCondition(t) && t.Key != corev1.TaintNodeUnschedulable })
	})
	for _, alike := range xslices.GroupBy(healthy, func(n solver.Node) string {
		labels := xslices.Filter(n.Labels, func(l selector.Label) bool { return keys[l.Key] && !n.IsNamedBy(l) })
		return fmt.Sprintf("%q%q", labels, xslices.Map(n.Fresh(n.Name).Taints, func(t corev1.Taint) string { return t.ToString() }))
	}) {
		var largest []model // machines of one type differ by a little memory
		for _, n := range alike {
			if !slices.ContainsFunc(largest, func(m model) bool { return hasAsMuch(m.Node, n) }) {
				largest = append(slices.DeleteFunc(largest, func(m model) bool { return hasAsMuch(n, m.Node) }), model{Node: n})
			}
		}
		models = append(models, largest...)
	}
	slices.SortStableFunc(models, func(a, b model) int {
		return cmp.Compare(a.Allocatable[corev1.ResourceCPU], b.Allocatable[corev1.ResourceCPU])
	})
	for _, pod := range a.existing {
		if _, kind := a.ownerOf(pod); kind.OnePerNode && kind != staticPod && pod.isRunning() && !pod.terminating && !pod.finished && a.of(pod) == nil {
			if i := slices.IndexFunc(models, func(m model) bool { return m.Name == pod.NodeName }); i >= 0 {
				models[i].daemons = append(models[i].daemons, pod)
			}
		}
	}
	return models
}

// nodeKeys returns the labels of a node that anything goes by.
func (a *assembly) nodeKeys() map[string]bool {
	keys := map[string]bool{corev1.LabelTopologyZone: true, corev1.LabelInstanceTypeStable: true}
	for _, key := range storage.NodeKeys(a.storage) {
		keys[key] = true
	}
	templates := xslices.Map(a.Surges, func(s solver.Surge) solver.Template { return s.Template })
	for _, w := range a.Workloads {
		templates = append(append(templates, w.Template), xslices.Map(w.Pods, func(p solver.Pods) solver.Template { return p.Template })...)
	}
	for _, t := range templates {
		for _, c := range t.Constraints {
			if keys[c.TopologyKey] = true; c.Relation == relation.NodeAffinity {
				for _, r := range slices.Concat(c.Selector...) {
					keys[r.Key] = true
				}
			}
		}
	}
	return keys
}

func hasAsMuch(n, other solver.Node) bool {
	for name, amount := range other.Allocatable {
		if n.Allocatable != nil && n.Allocatable[name] < amount {
			return false
		}
	}
	return n.Allocatable == nil || other.Allocatable != nil
}

// withNodesLike returns the change with so many copies of each model.
func (c change) withNodesLike(models []model, counts []int) change {
	c.nodes, c.existing = slices.Clone(c.nodes), slices.Clone(c.existing)
	for i, m := range models {
		for n := range counts[i] {
			suffix := fmt.Sprint("+", n+1) // no real name has that sign
			node := m.Fresh(m.Name + suffix)
			c.nodes = append(c.nodes, node)
			for _, daemon := range m.daemons {
				pod := *daemon
				pod.Workload = new(*daemon.Workload)
				pod.Name, pod.NodeName = pod.Name+suffix, node.Name
				c.existing = append(c.existing, &pod)
			}
		}
	}
	return c
}
