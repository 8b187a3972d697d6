// Package admission works out what the API server of Kubernetes 1.34 makes of a pod: its defaults, its priority, what
// it takes of its node and of its namespace's quotas, and whether it is refused. Webhooks and the plugins that are off
// by default are not modelled.
package admission

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	podresource "k8s.io/component-helpers/resource"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// Chain admits pods to one cluster. It is safe for concurrent use.
type Chain struct {
	limitRanges     map[string][]*limitRange // by namespace
	quotas          map[string][]quota       // by namespace
	priorityClasses map[string]*priorityClass
	globalDefaults  []*priorityClass // the lowest first
	runtimeClasses  map[string]*runtimeClass
}

// New applies the objects in order, so that of two with one name the later counts. A quota keeps its status.
func New(objects []Object) *Chain {
	c := &Chain{
		limitRanges: map[string][]*limitRange{}, quotas: map[string][]quota{},
		priorityClasses: map[string]*priorityClass{}, runtimeClasses: map[string]*runtimeClass{},
	}
	for _, versions := range xslices.GroupBy(objects, func(o Object) identity { return o.identity }) {
		switch o := versions[len(versions)-1]; {
		case o.limitRange != nil:
			c.limitRanges[o.namespace] = append(c.limitRanges[o.namespace], o.limitRange)
		case o.quota != nil:
			c.quotas[o.namespace] = append(c.quotas[o.namespace], newQuota(versions))
		case o.priorityClass != nil:
			c.priorityClasses[o.name] = o.priorityClass
			if o.priorityClass.globalDefault {
				c.globalDefaults = append(c.globalDefaults, o.priorityClass)
			}
		case o.runtimeClass != nil:
			c.runtimeClasses[o.name] = o.runtimeClass
		}
	}
	slices.SortStableFunc(c.globalDefaults, func(a, b *priorityClass) int { return cmp.Compare(a.value, b.value) })
	return c
}

// Admitted is a pod as the API server stores it, or would if it did not refuse it.
type Admitted struct {
	cluster.Footprint
	Constraints []*ir.Constraint // that it gets after those of its workload
	Superseded  []*ir.Constraint // its workload's tolerations that give way to wider ones of a RuntimeClass
	Notes       diag.List
}

// Admit takes a pod of the workload through admission. One that is stored has been through it already, and is only
// measured. Whether a quota has room for the charges is left to the caller.
func (c *Chain) Admit(spec Spec, w *ir.Workload, stored bool) Admitted {
	r := request{spec: spec, workload: w, pod: spec.pod()}
	defer sparePods.Put(r.pod)
	r.Footprint = cluster.Footprint{RequestsAt: spec.requestsAt, Ports: spec.ports, HostNetwork: spec.hostNetwork}
	r.setPriority(spec.priorityClass.name, spec.priority, spec.preemptionPolicy)
	// These change nothing in a pod from a real cluster, but a list of pods may be written by hand.
	if class := c.priorityClass(spec.priorityClass.name); stored && class != nil && !spec.hasPriority {
		r.setPriority(class.name, class.value, class.policy)
	}
	r.defaultContainerRequests()
	r.defaultPodResources()
	if !stored {
		r.pod.Status = corev1.PodStatus{}
		r.doubtPartial(c.limitRanges[w.Namespace], c.quotas[w.Namespace])
		r.applyDefaults(c.limitRanges[w.Namespace])
		c.resolvePriority(&r)
		r.addDefaultTolerations()
		c.applyRuntimeClass(&r)
		r.validateResources()
		r.enforceLimits(c.limitRanges[w.Namespace])
		r.meetQuotas(c.quotas[w.Namespace])
	}
	options := podresource.PodResourcesOptions{UseStatusResources: true}
	r.Requests = total(podresource.PodRequests(r.pod, options))
	if quotas := c.quotas[w.Namespace]; len(quotas) > 0 {
		r.charge(quotas, total(podresource.PodLimits(r.pod, options)))
	}
	return r.Admitted
}

// total keeps a pod's sums within bounds. One that is cut is still more than any node has.
func total(list corev1.ResourceList) cluster.Resources {
	all := cluster.ResourcesOf(list)
	for name, amount := range all {
		all[name] = min(amount, 2*cluster.MaxAmount)
	}
	return all
}

// request is a pod on its way through the chain.
type request struct {
	Admitted
	spec     Spec
	workload *ir.Workload
	pod      *corev1.Pod

	limitFrom map[corev1.ResourceName]string // the LimitRange that gave each default limit
	unsure    bool                           // its containers may get other resources than these, beside those that are written
	warned    bool                           // of a refusal that rests on those
}

// containers returns those of the pod in the order of the spec's. They share their lists with the pod.
func (r *request) containers() []corev1.Container {
	if len(r.pod.Spec.InitContainers) == 0 {
		return r.pod.Spec.Containers
	}
	return slices.Concat(r.pod.Spec.InitContainers, r.pod.Spec.Containers)
}

// refuse keeps the first cause, as the API server does.
func (r *request) refuse(at diag.Span, text, help string) {
	if r.Refusal == nil {
		r.Refusal = &cluster.Obstacle{At: cmp.Or(at, r.workload.At), Text: text, Help: help}
	}
}

// refuseResources refuses the pod, unless the cause rests on amounts that are neither written nor sure.
func (r *request) refuseResources(written bool, text, help string) {
	if written || !r.unsure {
		r.refuse(r.spec.requestsAt, text, help)
	} else if !r.warned {
		r.warned = true
		r.note(r.spec.requestsAt, fmt.Sprintf("the pods of %s may be refused: %s", r.workload, text), help)
	}
}

func (r *request) note(at diag.Span, message, help string) {
	r.Notes.Add(code.NotModelled.Note(cmp.Or(at, r.workload.At), "%s", message).WithHelp("%s", help))
}

// doubtPartial tells of a policy that depends on containers which only an operator or a chart knows.
func (r *request) doubtPartial(ranges []*limitRange, quotas []quota) {
	if r.unsure = r.spec.partial; !r.unsure {
		return
	}
	var policy string
	if i := slices.IndexFunc(ranges, func(l *limitRange) bool { return len(l.items) > 0 }); i >= 0 {
		policy = "LimitRange " + ranges[i].name
	} else if i := slices.IndexFunc(quotas, quota.weighsContainers); i >= 0 {
		policy = "ResourceQuota " + quotas[i].name
	} else {
		return
	}
	r.note(r.workload.At, fmt.Sprintf("%s may have more containers or resources than it shows, and the %s is held only against those that it does", r.workload, policy),
		"plan the pods as a cluster has them")
}
