package plan

import (
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/plan/admission"
	"github.com/sclc/sclc/internal/plan/cluster"
	"github.com/sclc/sclc/internal/plan/solver"
	"github.com/sclc/sclc/internal/plan/storage"
)

// change is some workloads, and the cluster that they are applied over.
type change struct {
	*Objects // all but the nodes and the workloads are taken from here
	nodes    []solver.Node
	existing []*workload // pods and their controllers
	given    []*workload
	disks    map[claimID]string // for each claim that an earlier release has bound, a node that reaches it
}

type claimID struct{ namespace, name string }

// assembly is a change in the form that the solver takes.
type assembly struct {
	solver.Cluster
	change
	*claimants
	found    diag.List
	doubts   diag.List                  // about the pods that run
	leftOut  []*workload                // Pending pods that are no replicas of an applied workload
	replicas map[*workload][]*workload  // the pods of each applied workload
	sources  map[*ir.Workload]*workload // of the applied workloads

	others    map[identity][]*workload // the pods that run, of each workload that is not applied
	pendingOf map[*ir.Workload]int     // how many of its Pending pods are applied by themselves

	lingering, freeing []*workload // the applied workloads that have old Pending pods, and those that delete pods

	numbers   map[string]int // of the nodes
	chain     *admission.Chain
	catalog   *storage.Catalog
	templates map[*workload]solver.Template // of the earlier release
	reaches   map[reachID]*cluster.Reach
}

func (c change) assemble() *assembly {
	c.existing = latest(c.existing)
	a := &assembly{
		change: c, claimants: newClaimants(c.given, newOwners(c.existing)), replicas: map[*workload][]*workload{}, sources: map[*ir.Workload]*workload{},
		numbers: map[string]int{}, chain: admission.New(c.policies), catalog: storage.New(c.storage, c.nodes),
		others: map[identity][]*workload{}, pendingOf: map[*ir.Workload]int{}, templates: map[*workload]solver.Template{}, reaches: map[reachID]*cluster.Reach{},
		Cluster: solver.Cluster{Nodes: c.nodes, Finished: map[string][]solver.Finished{}, Namespaces: map[string]selector.Labels{}},
	}
	for i, n := range c.nodes {
		a.numbers[n.Name] = i
	}
	for _, ns := range c.namespaces {
		a.Namespaces[ns.name] = ns.labels
	}
	for _, versions := range xslices.GroupBy(c.budgets, func(b *ir.DisruptionBudget) identity { return identity{namespace: b.Namespace, name: b.Name} }) {
		a.Budgets = append(a.Budgets, versions[len(versions)-1])
	}
	others := a.sortPods()
	a.addGiven()
	a.noteLingering()
	a.addOthers(others)
	return a
}

// reassemble takes the same change on other nodes.
func (a *assembly) reassemble(c change) *assembly {
	again := c.assemble()
	if again.Version, again.Spelling = a.Version, a.Spelling; len(a.Surges) > 0 {
		again.addSurges() // its notes have been made
	}
	return again
}

// addOthers adds the pods that run, and that no applied workload claims. It ties the Pending ones to the same owners.
func (a *assembly) addOthers(running []*workload) {
	var pending []*workload
	applied := map[*workload]int{}
	for i, w := range a.Workloads {
		if source := a.sources[w.Workload]; w.Controlled && w.Kind.Bare {
			pending, applied[source] = append(pending, source), i
		}
	}
	for _, pods := range xslices.GroupBy(slices.Concat(running, pending, a.leftOut), func(pod *workload) site {
		id, _ := a.ownerOf(pod)
		return site{identity: id, generatedAt: pod.site().generatedAt}
	}) {
		owner := a.standIn(pods)
		running, pending := xslices.Partition(pods, (*workload).isRunning)
		for _, pod := range pending {
			if i, isApplied := applied[pod]; isApplied {
				a.Workloads[i].ReplicaOf = owner
				a.pendingOf[owner]++
			}
		}
		if len(running) > 0 || a.pendingOf[owner] > 0 {
			a.others[identity{owner.Namespace, owner.Kind.Name, owner.Name}] = running
			a.Workloads = append(a.Workloads, solver.Workload{Template: solver.Template{Workload: owner}, Pods: a.alike(owner, running, nil)})
		}
	}
}

// sortPods gives each applied workload its pods, and returns the others that hold a place on a node.
func (a *assembly) sortPods() (others []*workload) {
	var strays []*workload
	for _, pod := range a.existing {
		node, hasNode := a.numbers[pod.NodeName]
		if pod.Kind.Bare && pod.finished && hasNode && pod.controller.kind == "Job" {
			a.Finished[pod.Namespace] = append(a.Finished[pod.Namespace], solver.Finished{Workload: pod.Workload, Node: node})
		}
		if !pod.Kind.Bare || pod.finished {
			continue
		}
		switch owner := a.of(pod); {
		case pod.isRunning() && !hasNode:
			strays = append(strays, pod)
		case owner != nil && pod.terminating: // its controller counts it as gone, and will wait for its room
			a.refund(pod)
		case owner != nil:
			if !pod.isRunning() {
				a.refund(pod)
			}
			a.replicas[owner] = append(a.replicas[owner], pod)
		case pod.isRunning():
			others = append(others, pod)
		case !pod.terminating:
			a.leftOut = append(a.leftOut, pod)
		}
	}
	a.found.Add(missingNodes(strays)...)
	return others
}

// refund takes a pod out of the usage that the quotas report, since the plan creates one in its place.
func (a *assembly) refund(pod *workload) {
	if pod.madeFrom == nil {
		for _, c := range a.chain.Admit(pod.spec, pod.Workload, true).Charges {
			c.Quota.Used -= c.Amount
		}
	}
}

func (a *assembly) addGiven() {
	scalers, total := map[identity]scaler{}, 0
	for _, s := range a.scalers {
		scalers[s.target] = s
	}
	a.Workloads = slices.Grow(a.Workloads, len(a.change.given))
	for _, w := range a.change.given {
		pods := a.replicas[w]
		replicas := count(w, a.controllers[w.identity()], len(pods), scalers)
		if total += replicas; total > limit.Replicas {
			a.found.Add(tooManyPods(w))
			return
		}
		t, notes := a.admit(w, replicas)
		if a.found.Add(w.caveats...); replicas > 0 {
			a.found.Add(notes...)
		}
		if w.NodeName != "" {
			a.addPinned(t)
			continue
		}
		t.Volumes = a.onTheirDisks(t.Namespace, t.Volumes)
		applied := solver.Workload{Template: t, Applied: true, Controlled: w.controller.kind != "", DaemonUpdate: w.daemonUpdate}
		a.addReplicas(&applied, w, pods)
		a.sources[t.Workload] = w
		a.Workloads = append(a.Workloads, applied)
	}
}

// admit returns the pods of a template as the API server would store them.
func (a *assembly) admit(w *workload, replicas int) (solver.Template, diag.List) {
	admitted := a.chain.Admit(w.spec, w.Workload, w.Kind.Bare && (w.fetched || w.isRunning()))
	own := *w.Workload
	own.Replicas = replicas
	if len(admitted.Constraints)+len(admitted.Superseded) > 0 {
		own.Constraints = append(xslices.Filter(w.Constraints, func(c *ir.Constraint) bool { return !slices.Contains(admitted.Superseded, c) }), admitted.Constraints...)
	}
	volumes, notes := a.catalog.Volumes(&own, w.claims)
	return solver.Template{Workload: &own, Footprint: admitted.Footprint, Volumes: volumes}, append(admitted.Notes, notes...)
}

// addPinned adds a workload whose template names a node. Its pods skip the scheduler.
func (a *assembly) addPinned(t solver.Template) {
	node, hasNode := a.numbers[t.NodeName]
	if !hasNode {
		a.found.Add(missingNode(t.Workload))
		return
	}
	pods := t
	pods.Workload = new(*t.Workload)
	pods.Labels, pods.Ordinals = t.ReplicaLabels(0, "pinned"), nil
	a.Workloads = append(a.Workloads, solver.Workload{Template: t, Pods: []solver.Pods{{Template: pods, Nodes: slices.Repeat([]int{node}, t.Replicas)}}})
}
