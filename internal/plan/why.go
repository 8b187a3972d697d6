package plan

import (
	"context"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/plan/solver"
)

// Explanation says why some pods have no node. It has no pods if Found has an error.
type Explanation struct {
	Nodes []solver.Node
	Pods  []Explained
	Found diag.List
}

// Explained is one pod with its judgement, which like replicas share.
type Explained struct {
	*solver.Judgement
	Namespace, Name string
	State           PodState
	Owner           string     // KIND/NAME of its highest controller, if it has one
	OwnerKind       *kube.Kind // of that
	Node            string     // that it has, or had
	TiedTo          string     // the node for which a DaemonSet has made it
	Nominated       string     // the node on which it has preempted others
	SchedulerSaid   string     // in its status
}

type PodState string

const (
	Pending   PodState = "pending"
	Scheduled PodState = "scheduled" // it is judged as if it were taken off its node
	Finished  PodState = "finished"  // or deleted before it got a node
	Next      PodState = "next"      // that a workload would create
)

// IsStuck reports whether the pod needs a node, and gets none.
func (p Explained) IsStuck() bool { return (p.State == Pending || p.State == Next) && !p.Fits() }

// Why judges the pods that a query asks about, in a cluster with some further nodes. It fails if there is no such pod
// or workload, or if the context ends.
func Why(ctx context.Context, objects *Objects, nodes []solver.Node, q Query) (Explanation, error) {
	live := joined(objects)
	found := slices.Concat(live.Found, mixedClusters(live.stamps))
	if len(found) == 0 {
		found = Request{Nodes: nodes, Real: true}.checkNodes(live)
	}
	if found.HasErrors() {
		return Explanation{Found: found.Sorted()}, nil
	}
	c := change{Objects: live, existing: latest(live.workloads), nodes: live.nodesWith(nodes)}
	asked, err := q.find(c.existing)
	if err != nil {
		return Explanation{}, err
	}
	found.Add(unseenPods(c.existing)...)
	if q.Name == "" {
		found.Add(shortOfPods(c.existing, q.Namespace)...)
	}

	c.existing = asked.others(c.existing)
	h := newHearing(c.assemble())
	cases := h.cases(asked)
	judgements := solver.Why(ctx, h.Cluster, h.nominees(), xslices.Map(cases, func(c podCase) solver.Subject { return c.Subject }))
	if ctx.Err() != nil {
		return Explanation{}, ctx.Err()
	}
	e := Explanation{Nodes: c.nodes, Found: slices.Concat(found, h.found, h.unjudged(cases))}
	for i, c := range cases {
		for _, pod := range c.pods {
			pod.Judgement = judgements[i]
			e.Pods = append(e.Pods, pod)
		}
		e.Found.Add(h.prospects(c, judgements[i])...)
	}
	if e.Found = e.Found.Sorted(); e.Found.HasErrors() {
		e.Pods = nil
	}
	return e, nil
}
