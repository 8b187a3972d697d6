package plan

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/plan/cluster"
	"github.com/sclc/sclc/internal/plan/solver"
)

// This file turns an earlier release into pods that run.

// settled applies the change, and returns the cluster that it leaves, with nothing given. It reports false if the time ran out.
func (c change) settled(ctx context.Context, deadline time.Time) (change, diag.List, bool) {
	a := c.assemble()
	if a.found.HasErrors() {
		return c, a.found, true
	}
	const forTheChange = 0.75
	placements, inTime := solver.Start(ctx, a.Cluster, solver.Options{}.Until(deadline, forTheChange))
	isPending := func(p solver.Placement) bool { return p.Node == nil }
	var found diag.List
	if slices.ContainsFunc(placements, isPending) {
		if grown, _ := c.withPoolNodes(a); grown != nil {
			a = grown
			placements, inTime = solver.Start(ctx, a.Cluster, solver.Options{}.Until(deadline, forTheChange))
			found = a.launches(placements)
		}
	}
	after := change{Objects: c.Objects, disks: map[claimID]string{}}
	used, gone := map[string]bool{}, map[*workload]bool{}
	for _, pods := range a.replicas {
		for _, pod := range pods {
			gone[pod] = true
		}
	}
	after.existing = slices.DeleteFunc(slices.Clone(a.existing), func(w *workload) bool { return gone[w] })
	var pending []*workload
	for _, applied := range a.Workloads {
		if source := a.sources[applied.Workload]; source != nil && !source.Kind.Bare {
			controller := *source
			controller.Workload = new(*source.Workload)
			controller.Replicas = applied.Replicas
			after.existing = append(after.existing, &controller)
		}
	}
	for i, p := range placements {
		pod := a.podOf(p, i)
		if after.existing = append(after.existing, pod); isPending(p) {
			pending = append(pending, pod.madeFrom)
		} else {
			used[p.Node.Name] = true
		}
	}
	for _, w := range c.given { // those that the scheduler has no say in
		if w.NodeName != "" {
			after.given = append(after.given, w)
		}
	}
	for _, n := range a.Nodes {
		if n.Pool == "" || used[n.Name] {
			n.Pool = ""
			after.nodes = append(after.nodes, n)
		}
	}
	a.noteDisks(placements, after.disks)
	if len(pending) > 0 {
		found.Add(code.NotModelled.Note(pending[0].At, "no node was found for %s of %s before the change, so it starts with those Pending",
			spell.Count(len(pending), "pod"), spell.List(xslices.Unique(xslices.Map(pending, (*workload).ShortName)), "and")).
			WithHelp("if they do run, pass the pods of the cluster with --cluster"))
	}
	return after, found, inTime
}

// podOf makes up the pod of a placement, which is the nth.
func (a *assembly) podOf(p solver.Placement, n int) *workload {
	source := a.sources[p.Workload]
	pod := &workload{controller: source.identity(), needs: &needs{spec: source.spec, claims: source.claims}, madeFrom: source, replica: p.Replica}
	pod.Workload = &ir.Workload{
		Kind: podKind, Layout: source.Layout, Name: source.Name + "-earlier-" + strconv.Itoa(n), Namespace: source.Namespace, At: source.At,
		Labels: source.ReplicaLabels(p.Replica, "earlier-"+source.Name), Replicas: 1, Constraints: source.Constraints,
	}
	if source.Kind.Bare {
		pod.Name, pod.controller = source.Name, source.controller
	} else if source.Kind.Numbered {
		pod.Name = source.Name + "-" + strconv.Itoa(source.Ordinals.Start+p.Replica)
	}
	if p.Node != nil {
		pod.NodeName = p.Node.Name
	}
	return pod
}

var podKind = kube.Kinds[slices.IndexFunc(kube.Kinds, func(k *kube.Kind) bool { return k.Bare })]

func (a *assembly) noteDisks(placements []solver.Placement, disks map[claimID]string) {
	volumes := map[*ir.Workload]cluster.Volumes{}
	for _, w := range a.Workloads {
		volumes[w.Workload] = w.Volumes
	}
	for _, p := range placements {
		for _, v := range volumes[p.Workload].Of(p.Replica) {
			if p.Node != nil && !v.Ephemeral {
				disks[claimID{p.Workload.Namespace, v.Claim}] = p.Node.Name
			}
		}
	}
}

// assumed returns the template of a pod of the earlier release.
func (a *assembly) assumed(pod *workload) solver.Template {
	t, known := a.templates[pod.madeFrom]
	if !known {
		replicas := pod.madeFrom.Replicas
		if c := a.controllers[pod.controller]; c != nil && c.Part == pod.madeFrom.Part {
			replicas = c.Replicas
		}
		t, _ = a.admit(pod.madeFrom, replicas) // what is in doubt is said of the change
		a.templates[pod.madeFrom] = t
	}
	t.Workload = new(*t.Workload)
	t.Labels, t.Replicas, t.Ordinals, t.RollingUpdate = pod.Labels, 1, nil, nil
	t.Volumes.Own = [][]cluster.Volume{t.Volumes.Of(pod.replica)[len(t.Volumes.Shared):]}
	return t
}

type reachID struct {
	stock       *cluster.Stock
	key, domain string
}

// onTheirDisks holds each claim that the earlier release has bound to where its disk was made.
func (a *assembly) onTheirDisks(namespace string, volumes cluster.Volumes) cluster.Volumes {
	if len(a.disks) == 0 {
		return volumes
	}
	bind := func(row []cluster.Volume) []cluster.Volume {
		return xslices.Map(row, func(v cluster.Volume) cluster.Volume {
			if name, isBound := a.disks[claimID{namespace, v.Claim}]; isBound && (v.Stock != nil || v.TiedTo != "") {
				v.Reach, v.Immediate = a.reachFrom(v, a.numbers[name]), false
			}
			return v
		})
	}
	return cluster.Volumes{Shared: bind(volumes.Shared), Own: xslices.Map(volumes.Own, bind)}
}

func (a *assembly) reachFrom(v cluster.Volume, node int) *cluster.Reach {
	domainOf := func(node int) string {
		if v.Stock != nil {
			return strconv.Itoa(int(v.Stock.Domain[node]))
		}
		value, _ := a.Nodes[node].Labels.Get(v.TiedTo)
		return value
	}
	id := reachID{v.Stock, v.TiedTo, domainOf(node)}
	if a.reaches[id] == nil {
		domains, name := make([]string, len(a.Nodes)), id.domain
		for i := range domains {
			domains[i] = domainOf(i)
		}
		if v.Stock != nil {
			name = a.Nodes[node].Name
		}
		a.reaches[id] = cluster.ReachOf(domains, id.domain, name)
	}
	return a.reaches[id]
}
