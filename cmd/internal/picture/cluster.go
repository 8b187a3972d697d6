package picture

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/cmd/internal/report"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
)

// namedPods is the most pods whose names a page keeps. They would be half of a large one.
const namedPods = 10_000

// cluster is what the scripts draw. A number stands for the item at that place in its list, and the pods are counted
// through the batches of each workload in turn.
type cluster struct {
	Fits      bool       `json:"fits"`
	Zones     []zone     `json:"zones"`
	Nodes     []node     `json:"nodes"`
	Labels    []string   `json:"labels"` // of the nodes, each once
	Workloads []workload `json:"workloads"`
	Losses    []loss     `json:"losses"`
}

type workload struct {
	Name      string  `json:"name"`
	Namespace string  `json:"namespace"`
	Kind      string  `json:"kind"`
	Applied   bool    `json:"applied,omitempty"`
	Batches   []batch `json:"batches"`
}

// batch is pods of a workload that differ only in their nodes and their names.
type batch struct {
	traits
	Nodes []int    `json:"nodes"` // solver.NoNode for a pod that has none
	Names []string `json:"names,omitempty"`
}

type traits struct {
	Planned bool  `json:"planned,omitempty"`
	CPU     int64 `json:"cpu"`
	Memory  int64 `json:"memory"`
}

type loss struct {
	Noun    string         `json:"noun"`
	Domain  string         `json:"domain"`
	Nodes   []int          `json:"nodes"`
	Decided bool           `json:"decided"`
	Pods    []int          `json:"pods"`          // but for those that belong to their node
	To      []int          `json:"to"`            // for each of those, a node or solver.NoNode
	Why     map[int]string `json:"why,omitempty"` // by workload, if some of its pods do not come back
}

// numbering gives the page's numbers for those of a layout.
type numbering struct {
	nodes     map[int]int // lacks the nodes that are not shown
	pods      []int
	workloads []int // by pod
}

func clusterOf(a plan.Answer) *cluster {
	c := &cluster{Fits: a.Verdict == solver.Fits}
	n := numbering{nodes: c.addNodes(a.Cluster.Nodes, a.Layout)}
	n.pods, n.workloads = c.addWorkloads(a.Layout.Pods, n.nodes)
	c.Losses = xslices.Map(a.Layout.Losses, n.loss)
	return c
}

// addWorkloads puts first those of the manifests, and then the largest. It returns each pod's number and its workload's.
func (c *cluster) addWorkloads(pods []solver.Pod, nodes map[int]int) (numbers, owners []int) {
	replicas := xslices.GroupBy(indexes(len(pods)), func(i int) *ir.Workload { return pods[i].Workload })
	slices.SortStableFunc(replicas, func(a, b []int) int { return cmp.Compare(len(b), len(a)) })
	replicas = slices.Concat(xslices.Partition(replicas, func(own []int) bool { return pods[own[0]].Applied }))
	numbers, owners, c.Workloads = make([]int, len(pods)), make([]int, len(pods)), make([]workload, len(replicas))
	traitsOf := func(i int) traits {
		return traits{pods[i].Planned, pods[i].Requests[corev1.ResourceCPU], pods[i].Requests[corev1.ResourceMemory]}
	}
	next := 0
	for owner, own := range replicas {
		c.Workloads[owner] = workloadOf(pods[own[0]])
		for _, alike := range xslices.GroupBy(own, traitsOf) {
			b := batch{traits: traitsOf(alike[0])}
			for _, i := range alike {
				numbers[i], owners[i], next = next, owner, next+1
				b.Nodes = append(b.Nodes, nodes[pods[i].Node])
			}
			if len(pods) <= namedPods && slices.ContainsFunc(alike, func(i int) bool { return pods[i].Name != "" }) {
				b.Names = xslices.Map(alike, func(i int) string { return report.Visible(pods[i].Name) })
			}
			c.Workloads[owner].Batches = append(c.Workloads[owner].Batches, b)
		}
	}
	return numbers, owners
}

func workloadOf(p solver.Pod) workload {
	name := cmp.Or(p.Workload.Name, "(no name)")
	if p.Workload.Part != "" {
		name += " (" + p.Workload.Part + ")"
	}
	return workload{Name: report.Visible(name), Namespace: report.Visible(p.Workload.Namespace), Kind: report.Visible(p.Workload.Kind.Name), Applied: p.Applied}
}

func (n numbering) loss(l solver.Loss) loss {
	shown := loss{Noun: l.Noun, Domain: report.Visible(l.Domain), Decided: l.Decided, Why: map[int]string{}}
	for _, node := range l.Nodes {
		if number, isShown := n.nodes[node]; isShown {
			shown.Nodes = append(shown.Nodes, number)
		}
	}
	shown.Pods = xslices.Map(l.Moves, func(m solver.Move) int { return n.pods[m.Pod] })
	shown.To = xslices.Map(l.Moves, func(m solver.Move) int { return n.nodes[m.To] })
	for _, m := range l.Moves {
		if owner := n.workloads[m.Pod]; m.Why != "" && shown.Why[owner] == "" {
			shown.Why[owner] = report.Visible(m.Why)
		}
	}
	return shown
}

func indexes(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
