package picture

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/cmd/internal/report"
	"github.com/sclc/sclc/internal/base/xslices"
	plancluster "github.com/sclc/sclc/internal/plan/cluster"
	"github.com/sclc/sclc/internal/plan/solver"
)

// groupsPerZone bounds a zone's groups, however its nodes differ.
const groupsPerZone = 8

type zone struct {
	Name   string  `json:"name"` // "" for the nodes that have none
	Groups []group `json:"groups"`
}

// group is nodes that a reader would call alike. A large cluster is drawn by its groups.
type group struct {
	Nodes []int `json:"nodes"`
	Mixed bool  `json:"mixed,omitempty"` // they are what the zone's larger groups leave over
}

type node struct {
	Name        string                        `json:"name"`
	Role        string                        `json:"role,omitempty"` // its pool and its instance type, as its labels give them
	Labels      []int                         `json:"labels,omitempty"`
	Taints      []string                      `json:"taints,omitempty"`
	Cordoned    bool                          `json:"cordoned,omitempty"`
	Allocatable map[corev1.ResourceName]int64 `json:"allocatable"` // lacks each amount that is not known
	NodePool    string                        `json:"nodePool,omitempty"`
	Spare       bool                          `json:"spare,omitempty"` // the NodePool launches it only after some loss

	zone string
}

// addNodes leaves out those that a NodePool need not launch, and returns the numbers of the rest.
func (c *cluster) addNodes(nodes []solver.Node, layout *solver.Layout) map[int]int {
	used, usedAfterLoss := map[int]bool{}, map[int]bool{}
	for _, p := range layout.Pods {
		used[p.Node] = true
	}
	for _, l := range layout.Losses {
		for _, m := range l.Moves {
			usedAfterLoss[m.To] = true
		}
	}
	numbers, labels := map[int]int{solver.NoNode: solver.NoNode}, map[string]int{}
	c.Nodes, c.Labels = []node{}, []string{}
	for i, n := range nodes {
		shown := nodeOf(n)
		if shown.Spare = n.Pool != "" && !used[i]; shown.Spare && !usedAfterLoss[i] {
			continue
		}
		for _, l := range n.Labels {
			if l.Key == corev1.LabelHostname && l.Value == n.Name {
				continue
			}
			text := l.Key + "=" + l.Value
			if _, known := labels[text]; !known {
				labels[text], c.Labels = len(c.Labels), append(c.Labels, report.Visible(text))
			}
			shown.Labels = append(shown.Labels, labels[text])
		}
		numbers[i], c.Nodes = len(c.Nodes), append(c.Nodes, shown)
	}
	c.Zones = zonesOf(c.Nodes)
	return numbers
}

func nodeOf(n solver.Node) node {
	zone, _ := n.Labels.Get(corev1.LabelTopologyZone)
	shown := node{
		Name: report.Visible(n.Name), Role: report.Visible(roleOf(n)), Cordoned: n.Cordoned, NodePool: report.Visible(n.Pool),
		Allocatable: map[corev1.ResourceName]int64{}, zone: report.Visible(zone),
	}
	for _, t := range n.Taints {
		if !n.Cordoned || t.Key != corev1.TaintNodeUnschedulable { // that one only repeats the cordon
			shown.Taints = append(shown.Taints, report.Visible(t.ToString()))
		}
	}
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourcePods} {
		if n.Allocatable != nil && n.Allocatable[name] != plancluster.Unlimited {
			shown.Allocatable[name] = n.Allocatable[name]
		}
	}
	return shown
}

func roleOf(n solver.Node) string {
	var words []string
	for _, l := range n.Labels {
		if role, isRole := strings.CutPrefix(l.Key, "node-role.kubernetes.io/"); isRole {
			words = append(words, role)
		}
	}
	for _, key := range []string{"karpenter.sh/nodepool", "eks.amazonaws.com/nodegroup", "cloud.google.com/gke-nodepool", "kubernetes.azure.com/agentpool", corev1.LabelInstanceTypeStable} {
		if value, _ := n.Labels.Get(key); value != "" {
			words = append(words, value)
		}
	}
	return strings.Join(words, ", ")
}

// likeness is the same for nodes that are alike. Machines of one type differ a little in memory, so sizes are rounded.
func (n node) likeness() string {
	return fmt.Sprintf("%q %q %q %t %t %d %.2g %.2g", n.Role, n.NodePool, slices.Sorted(slices.Values(n.Taints)), n.Cordoned, n.Spare, len(n.Allocatable),
		float64(n.Allocatable[corev1.ResourceCPU]), float64(n.Allocatable[corev1.ResourceMemory]))
}

// zonesOf sorts the zones by name, and the groups of each by size.
func zonesOf(nodes []node) []zone {
	zones := xslices.Map(xslices.GroupBy(indexes(len(nodes)), func(i int) string { return nodes[i].zone }), func(members []int) zone {
		alike := xslices.GroupBy(members, func(i int) string { return nodes[i].likeness() })
		slices.SortStableFunc(alike, func(a, b []int) int { return cmp.Compare(len(b), len(a)) })
		groups := xslices.Map(alike, func(members []int) group { return group{Nodes: members} })
		if len(groups) > groupsPerZone {
			groups = append(groups[:groupsPerZone-1], group{Nodes: slices.Concat(alike[groupsPerZone-1:]...), Mixed: true})
		}
		return zone{Name: nodes[members[0]].zone, Groups: groups}
	})
	slices.SortFunc(zones, func(a, b zone) int { return strings.Compare(a.Name, b.Name) })
	return zones
}
