// Package plantable draws a plan as text.
package plantable

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/cmd/internal/report"
	"github.com/sclc/sclc/internal/base/spell"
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
	_, _ = fmt.Fprintln(table, "ZONE\tNODE\tPODS") // a Builder does not fail
	lastZone := ""
	for _, r := range rowsOf(a) {
		if r.more > 0 {
			r.node += fmt.Sprintf(" and %d more", r.more)
		}
		zone := ""
		if r.zone != lastZone {
			zone, lastZone = r.zone, r.zone
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", report.Visible(zone), report.Visible(r.node), report.Visible(r.pods))
	}
	_ = table.Flush()
	return text.String()
}

// content is what a row says of its nodes.
type content struct{ zone, pods string }

type row struct {
	content
	node string
	more int // how many further nodes share the row
}

// rowsOf has a row to a node. In a large cluster, the nodes of a zone that hold the same pods share one.
func rowsOf(a plan.Answer) (rows []row) {
	const smallCluster = 24
	running, nameUses := map[string]int{}, map[string]int{}
	for _, p := range a.Cluster.Pods {
		running[p.NodeName] += p.Replicas
		nameUses[p.Name]++
	}
	placed := map[string]map[string]int{} // by node, and then by workload
	for _, n := range a.Cluster.Nodes {
		placed[n.Name] = map[string]int{}
	}
	for _, p := range a.Placements {
		name := p.Workload.Name
		if nameUses[name] > 1 {
			name = p.Workload.Namespace + "/" + p.Workload.String()
		}
		placed[p.Node.Name][name]++
	}
	rowOf := map[content]int{}
	for _, n := range a.Cluster.Nodes {
		zone, _ := n.Labels.Get(corev1.LabelTopologyZone)
		cells := counted(placed[n.Name])
		if running[n.Name] > 0 {
			cells = append(cells, fmt.Sprintf("(%d already running)", running[n.Name]))
		}
		c := content{cmp.Or(zone, "-"), cmp.Or(strings.Join(cells, ", "), "-")}
		if i, seen := rowOf[c]; seen && len(a.Cluster.Nodes) > smallCluster {
			rows[i].more++
			continue
		}
		rowOf[c] = len(rows)
		rows = append(rows, row{content: c, node: n.Name})
	}
	slices.SortStableFunc(rows, func(a, b row) int { return strings.Compare(a.zone, b.zone) })
	return rows
}

// counted lists each name once, with its count if that is more than one.
func counted(counts map[string]int) []string {
	cells := slices.Sorted(maps.Keys(counts))
	for i, name := range cells {
		if counts[name] > 1 {
			cells[i] += fmt.Sprintf(" x%d", counts[name])
		}
	}
	return cells
}
