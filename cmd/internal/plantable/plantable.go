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
	"github.com/sclc/sclc/internal/base/xslices"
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
		zone := ""
		if r.zone != lastZone {
			zone, lastZone = r.zone, r.zone
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", report.Visible(zone), report.Visible(r.node), report.Visible(r.pods))
	}
	_ = table.Flush()
	return text.String()
}

type row struct{ zone, node, pods string }

// rowsOf has a row to a node. In a large cluster, the nodes of a zone that hold the same pods share one.
func rowsOf(a plan.Answer) (rows []row) {
	const smallCluster = 24
	running, nameUses := map[string]int{}, map[string]int{}
	for _, p := range a.Cluster.Pods {
		running[p.NodeName] += p.Replicas
		nameUses[p.ShortName()]++
	}
	placed := map[string][]string{} // by node, the workload of each pod
	for _, p := range a.Placements {
		name := p.Workload.ShortName()
		if nameUses[name] > 1 {
			name = p.Workload.Namespace + "/" + p.Workload.String()
		}
		placed[p.Node.Name] = append(placed[p.Node.Name], name)
	}
	for _, n := range a.Cluster.Nodes {
		zone, _ := n.Labels.Get(corev1.LabelTopologyZone)
		cells := counted(placed[n.Name])
		if running[n.Name] > 0 {
			cells = append(cells, fmt.Sprintf("(%d already running)", running[n.Name]))
		}
		rows = append(rows, row{cmp.Or(zone, "-"), n.Name, cmp.Or(strings.Join(cells, ", "), "-")})
	}
	if len(rows) > smallCluster {
		rows = xslices.Map(xslices.GroupBy(rows, func(r row) row { return row{zone: r.zone, pods: r.pods} }), merged)
	}
	slices.SortStableFunc(rows, func(a, b row) int { return strings.Compare(a.zone, b.zone) })
	return rows
}

func merged(alike []row) row {
	r := alike[0]
	if len(alike) > 1 {
		r.node += fmt.Sprintf(" and %d more", len(alike)-1)
	}
	return r
}

// counted lists each name once, in order, with its count if that is more than one.
func counted(names []string) []string {
	slices.Sort(names)
	return xslices.Map(xslices.GroupBy(names, func(name string) string { return name }), func(same []string) string {
		if len(same) == 1 {
			return same[0]
		}
		return fmt.Sprintf("%s x%d", same[0], len(same))
	})
}
