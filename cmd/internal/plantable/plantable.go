// Package plantable draws a plan as text.
package plantable

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/cmd/internal/report"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/plan"
	"github.com/sclc/sclc/internal/plan/solver"
)

// Summary gives the verdict in a line, and a placement as a table of zones, nodes and pods.
func Summary(a plan.Answer) string {
	if a.Verdict != solver.Fits {
		return string(a.Verdict) + "\n"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "fits: %s on %s\n\n", spell.Count(len(a.Placements), "pod"), spell.Count(len(a.Cluster.Nodes), "node"))
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(cells ...string) {
		for i := range cells {
			cells[i] = report.Visible(cells[i])
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t")) // a Builder does not fail
	}
	row("ZONE", "NODE", "PODS")
	last := ""
	for _, r := range rowsOf(a) {
		name, zone := r.nodes[0], r.zone
		if len(r.nodes) > 1 {
			name += fmt.Sprintf(" and %d more", len(r.nodes)-1)
		}
		if zone == last {
			zone = ""
		}
		row(zone, name, r.pods)
		last = r.zone
	}
	_ = table.Flush()
	return text.String()
}

type row struct {
	zone, pods string
	nodes      []string
}

// rowsOf has a row to a node. In a large cluster, the nodes of a zone that hold the same pods share one.
func rowsOf(a plan.Answer) (rows []row) {
	const roomy = 24
	names := namesOf(a)
	pods := map[string][]string{}
	for _, p := range a.Placements {
		pods[p.Node.Name] = append(pods[p.Node.Name], names[p.Workload])
	}
	running := map[string]int{}
	for _, p := range a.Cluster.Pods {
		running[p.NodeName] += p.Replicas
	}
	shared := map[[2]string]int{}
	for _, n := range a.Cluster.Nodes {
		zone, _ := n.Labels.Get(corev1.LabelTopologyZone)
		cells := counted(pods[n.Name])
		if running[n.Name] > 0 {
			cells = append(cells, fmt.Sprintf("(%d already running)", running[n.Name]))
		}
		r := row{cmp.Or(zone, "-"), cmp.Or(strings.Join(cells, ", "), "-"), []string{n.Name}}
		if i, seen := shared[[2]string{r.zone, r.pods}]; seen && len(a.Cluster.Nodes) > roomy {
			rows[i].nodes = append(rows[i].nodes, n.Name)
		} else {
			shared[[2]string{r.zone, r.pods}], rows = len(rows), append(rows, r)
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int { return strings.Compare(a.zone, b.zone) })
	return rows
}

// namesOf gives each workload its bare name, unless another has it too.
func namesOf(a plan.Answer) map[*ir.Workload]string {
	uses := map[string]int{}
	for _, p := range a.Cluster.Pods {
		uses[p.Name]++
	}
	names := map[*ir.Workload]string{}
	for _, p := range a.Cluster.Pods {
		if names[p.Workload] = p.Name; uses[p.Name] > 1 {
			names[p.Workload] = p.Namespace + "/" + p.String()
		}
	}
	return names
}

func counted(names []string) (cells []string) {
	slices.Sort(names)
	for len(names) > 0 {
		n := 1
		for n < len(names) && names[n] == names[0] {
			n++
		}
		if cells = append(cells, names[0]); n > 1 {
			cells[len(cells)-1] += fmt.Sprintf(" x%d", n)
		}
		names = names[n:]
	}
	return cells
}
