package plan

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/plan/nodepool"
	"github.com/sclc/sclc/internal/plan/solver"
)

// This file lets Karpenter's NodePools supply nodes, for a second try where the nodes that exist are too few.

func (a *assembly) poolNodes(pools []nodepool.Pool) ([]solver.Node, diag.List) {
	if len(pools) == 0 {
		return nil, nil
	}
	var workloads []*ir.Workload
	for _, w := range a.Workloads {
		if w.Applied {
			workloads = append(workloads, w.Workload)
		} else if len(w.Pods) > 0 { // after a loss these need nodes too
			pods := *w.Pods[0].Workload
			pods.Replicas = w.Replicas
			workloads = append(workloads, &pods)
		}
	}
	for _, surge := range a.Surges {
		workloads = append(workloads, surge.Workload.Workload)
	}
	return nodepool.Supply(pools, a.Nodes, workloads)
}

// withPoolNodes assembles the change again with the nodes that the pools could supply. It is nil if there are none.
func (c change) withPoolNodes(a *assembly) (*assembly, diag.List) {
	nodes, notes := a.poolNodes(a.pools)
	if len(nodes) == 0 {
		return nil, notes
	}
	c.nodes = slices.Concat(c.nodes, nodes)
	return a.reassemble(c), notes
}

const unsized = "see that the pool's instance types are large enough and that its limits leave room, since neither is judged"

// launches tells of each pool that some of the placements count on.
func (a *assembly) launches(placements []solver.Placement) (found diag.List) {
	onNew := xslices.Filter(placements, func(p solver.Placement) bool { return p.Node != nil && p.Node.Pool != "" })
	for _, all := range xslices.GroupBy(onNew, func(p solver.Placement) string { return p.Node.Pool }) {
		workloads := xslices.Unique(xslices.Map(all, func(p solver.Placement) string { return p.Workload.ShortName() }))
		found.Add(code.NeedsNode.Note(all[0].Workload.At, "the plan counts on the NodePool %s to launch nodes for %s of %s",
			all[0].Node.Pool, spell.Count(len(all), "pod"), spell.List(workloads, "and")).WithHelp(unsized))
	}
	return found
}

// explainPools says what a result that was found with the pools' nodes rests on.
func (a *assembly) explainPools(r solver.Result) diag.List {
	if found := a.launches(r.Placements); len(found) > 0 || r.Verdict != solver.Fits {
		return found
	}
	return diag.List{code.NeedsNode.Note(a.pools[0].At, "the pods fit the nodes that exist, but an update, a loss, a drain or a maximum is planned with nodes that a NodePool would launch").WithHelp(unsized)}
}

// blamePools adds to each proof why no pool can help, if that is so.
func (a *assembly) blamePools(r solver.Result) {
	for i, w := range r.Unplaced {
		if lack, lacks := nodepool.Lacks(a.pools, w); lacks {
			r.Found[i].Message += "; and " + lack.Message
			r.Found[i].Help = "make the pod and that NodePool agree; or " + r.Found[i].Help
			r.Found[i].Related = append(r.Found[i].Related, diag.Related{Span: lack.Span, Message: "the NodePool"})
		}
	}
}
