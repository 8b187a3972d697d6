package plan

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/plan/cluster"
	"github.com/sclc/sclc/internal/plan/nodepool"
	"github.com/sclc/sclc/internal/plan/solver"
)

// This file hands the solver the pods that are asked about.

// waiting is what a pod with no node says of that. A template has only gates.
type waiting struct {
	gates              []string
	nominated, message string
}

func readWaiting(t *manifest.Template) (w waiting) {
	for _, gate := range t.Get(t.Layout.PodSpec).Get("schedulingGates").Items() {
		w.gates = append(w.gates, gate.Get("name").Str())
	}
	if status := t.Object.Node.Get("status"); t.Kind.Bare {
		w.nominated = status.Get("nominatedNodeName").Str()
		for _, c := range status.Get("conditions").Items() {
			if c.Get("type").Text() == string(corev1.PodScheduled) && c.Get("reason").Text() != corev1.PodReasonSchedulingGated {
				w.message = c.Get("message").Str()
			}
		}
	}
	return w
}

// hearing is the cluster that the pods are judged against.
type hearing struct{ *assembly }

func newHearing(a *assembly) hearing {
	a.Version, a.catalog = newestKubelet(a.nodes), a.catalog.Now(a.nodes)
	return hearing{a}
}

// podCase is a subject, and the pods that it stands for.
type podCase struct {
	solver.Subject
	source *workload
	pods   []Explained
}

func (h hearing) cases(a asked) []podCase {
	alike := xslices.GroupBy(a.pods, func(pod *workload) string {
		if pod.waiting.nominated != "" || h.hasOwnClaims(pod) {
			return pod.Namespace + "/" + pod.Name
		}
		return fmt.Sprintf("%q %q %s", pod.Namespace, pod.waiting.gates, signature(pod, pod.Kind))
	})
	return append(xslices.Map(alike, h.storedCase), xslices.Map(a.templates, func(w *workload) podCase { return h.nextCase(w, a.replicas) })...)
}

// hasOwnClaims reports whether a pod has claims that are named after it.
func (h hearing) hasOwnClaims(pod *workload) bool {
	volumes, _ := h.catalog.Volumes(pod.Workload, pod.claims)
	return len(volumes.Own) > 0
}

// storedCase judges some like pods as they are stored, so neither admission nor a quota has a say.
func (h hearing) storedCase(pods []*workload) podCase {
	first := pods[0].inFull()
	t, notes := h.offNode(first)
	h.found.Add(slices.Concat(first.caveats, notes)...)
	c := podCase{Subject: h.subject(first, t, 0), source: first}
	c.Pod, c.Unbound = first.Name, unbound(t.Volumes.Of(0))
	if _, kind := h.ownerOf(first); kind.OnePerNode {
		if i := slices.IndexFunc(t.Constraints, func(c *ir.Constraint) bool { return !isTemplates(c) }); i >= 0 {
			c.TiedTo, _ = t.Constraints[i].Selector[0].Get(selector.NameField).SingleValue()
		}
		c.Supply = nil
	}
	for _, pod := range pods {
		e := Explained{
			Namespace: pod.Namespace, Name: pod.Name, State: Pending, Node: pod.NodeName, TiedTo: c.TiedTo,
			Nominated: pod.waiting.nominated, SchedulerSaid: pod.waiting.message,
		}
		if id, kind := h.ownerOf(pod); id != pod.identity() {
			e.Owner, e.OwnerKind = id.kind+"/"+id.name, kind
		}
		if pod.isRunning() && !pod.finished {
			e.State = Scheduled
		} else if !pod.isPending() {
			e.State = Finished
		}
		c.pods = append(c.pods, e)
	}
	return c
}

// offNode returns a pod as the scheduler would see it with no node.
func (h hearing) offNode(pod *workload) (solver.Template, diag.List) {
	free := *pod
	free.Workload, free.fetched = new(*pod.Workload), true
	free.NodeName = ""
	t, notes := h.admit(&free, 1)
	t.Charges = nil
	return t, notes
}

// nextCase judges the pod that a workload would create next. A StatefulSet's has the lowest ordinal that is free.
func (h hearing) nextCase(w *workload, replicas []*workload) podCase {
	index, hash, name := 0, "next", w.Name
	if w.Kind.Numbered {
		taken := map[int]bool{}
		for _, pod := range replicas {
			if ordinal, has := ordinalOf(pod, w.Name); has && !pod.terminating && !pod.finished {
				taken[ordinal-w.Ordinals.Start] = true
			}
		}
		for taken[index] {
			index++
		}
		name = fmt.Sprint(w.Name, "-", w.Ordinals.Start+index)
	}
	t, notes := h.admit(w, index+1)
	h.found.Add(slices.Concat(w.caveats, notes, heldByController(w, replicas))...)
	if i := slices.IndexFunc(replicas, func(pod *workload) bool { return !w.isPartlyKnown() && h.isCurrent(pod, w, t, t) }); i >= 0 && w.Kind.Name != "CronJob" {
		hash = cmp.Or(hashOf(replicas[i], w.Kind), hash)
	}
	c := podCase{Subject: h.subject(w, t, index), source: w}
	c.Unbound = unbound(t.Volumes.Shared)
	c.Workload = new(*t.Workload)
	c.Labels, c.Ordinals = t.ReplicaLabels(index, hash), nil
	c.pods = []Explained{{Namespace: w.Namespace, Name: name, State: Next, Owner: w.String(), OwnerKind: w.Kind}}
	return c
}

// subject makes one of a template's replicas a subject.
func (h hearing) subject(w *workload, t solver.Template, replica int) solver.Subject {
	one := func(v cluster.Volumes) cluster.Volumes {
		if len(v.Own) > 0 {
			v.Own = v.Own[min(replica, len(v.Own)-1):][:1]
		}
		return v
	}
	s := solver.Subject{Template: t, Gates: w.waiting.gates, Least: h.chain.Least(w.spec, w.Namespace)}
	s.Volumes = one(t.Volumes)
	s.VolumesOn = func(nodes []solver.Node) cluster.Volumes {
		volumes, _ := h.catalog.Now(nodes).Volumes(t.Workload, w.claims)
		return one(volumes)
	}
	if len(h.pools) > 0 {
		single := *t.Workload
		single.Replicas = 1
		s.Supply, _ = nodepool.Supply(h.pools, h.nodes, []*ir.Workload{&single})
	}
	return s
}

// unbound returns the claims that get their volumes without the scheduler, and have none yet.
func unbound(volumes []cluster.Volume) []string {
	return xslices.Map(xslices.Filter(volumes, func(v cluster.Volume) bool { return v.Immediate }), func(v cluster.Volume) string { return v.Claim })
}

func (h hearing) nominees() (all []solver.Nominee) {
	for _, pod := range h.leftOut {
		if node, known := h.numbers[pod.waiting.nominated]; known {
			t, _ := h.offNode(pod)
			all = append(all, solver.Nominee{Template: t, Pod: pod.Name, Node: node})
		}
	}
	return all
}
