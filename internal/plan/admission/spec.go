package admission

import (
	"encoding/binary"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/plan/cluster"
)

// Spec is what admission needs of a pod or a pod template, as it is written.
type Spec struct {
	containers []container   // init containers first
	podLevel   *requirements // nil if it has no "resources"
	overhead   amounts
	ports      []cluster.HostPort
	requestsAt diag.Span

	priorityClass, runtimeClass reference
	preemptionPolicy            corev1.PreemptionPolicy
	priority                    int32
	hasPriority                 bool

	hostNetwork bool
	hasDeadline bool
	infeasible  bool // its node has turned down a resize
	makesClaims bool
	partial     bool // an operator or a chart may add containers and resources
}

// reference is the name of a class.
type reference struct {
	name string
	at   diag.Span
}

type requirements struct{ requests, limits amounts }

type container struct {
	name string
	role role
	requirements
	resized *resized // nil if its status agrees with it
}

type role uint8

const (
	regular role = iota
	initial
	sidecar
)

// resized is what a container has on its node.
type resized struct {
	requirements
	allocated amounts
}

// WrittenAt returns the spec with every finding about it pointing at one place, for a pod that no text shows.
func (s Spec) WrittenAt(at diag.Span) Spec {
	s.requestsAt, s.priorityClass.at, s.runtimeClass.at, s.ports = at, at, at, slices.Clone(s.ports)
	for i := range s.ports {
		s.ports[i].At = at
	}
	return s
}

// ID is the same for specs that are admitted alike, given workloads of one kind, namespace and constraints.
func (s Spec) ID() string {
	id := make(key, 0, 256).flags(s.podLevel != nil, s.hasPriority, s.hostNetwork, s.hasDeadline, s.infeasible, s.makesClaims, s.partial).
		text(s.priorityClass.name).text(s.runtimeClass.name).text(string(s.preemptionPolicy)).number(int64(s.priority)).amounts(s.overhead)
	if s.podLevel != nil {
		id = id.amounts(s.podLevel.requests).amounts(s.podLevel.limits)
	}
	id = id.number(int64(len(s.containers)))
	for _, c := range s.containers {
		id = id.text(c.name).number(int64(c.role)).amounts(c.requests).amounts(c.limits).flags(c.resized != nil)
		if r := c.resized; r != nil {
			id = id.amounts(r.requests).amounts(r.limits).amounts(r.allocated)
		}
	}
	for _, p := range s.ports {
		id = id.text(p.IP).text(p.Protocol).number(int64(p.Port))
	}
	return string(id)
}

// key is an encoding in which no two sequences of values look alike.
type key []byte

func (k key) number(n int64) key { return binary.AppendVarint(k, n) }

func (k key) text(s string) key { return append(k.number(int64(len(s))), s...) }

func (k key) flags(flags ...bool) key {
	var bits int64
	for i, flag := range flags {
		if flag {
			bits |= 1 << i
		}
	}
	return k.number(bits)
}

func (k key) amounts(all amounts) key {
	k = k.number(int64(len(all)))
	for _, a := range all {
		k = k.text(string(a.name)).number(a.milli)
	}
	return k
}

// sparePods holds those that have been admitted, since a Pod is large and nearly all of it stays empty.
var sparePods sync.Pool

// pod returns the resources of the spec in the form that Kubernetes' own arithmetic takes. No list in it is nil.
func (s Spec) pod() *corev1.Pod {
	pod, _ := sparePods.Get().(*corev1.Pod)
	if pod == nil {
		pod = new(corev1.Pod)
	}
	*pod = corev1.Pod{Spec: corev1.PodSpec{Containers: pod.Spec.Containers[:0], Overhead: s.overhead.list()}}
	if s.podLevel != nil {
		pod.Spec.Resources = new(s.podLevel.api())
	}
	for _, c := range s.containers {
		list, written := &pod.Spec.InitContainers, corev1.Container{Name: c.name, Resources: c.api()}
		switch c.role {
		case regular:
			list = &pod.Spec.Containers
		case sidecar:
			written.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		case initial:
		}
		*list = append(*list, written)
		if r := c.resized; r != nil {
			pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses,
				corev1.ContainerStatus{Name: c.name, Resources: new(r.api()), AllocatedResources: r.allocated.list()})
		}
	}
	if s.infeasible {
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodResizePending, Reason: corev1.PodReasonInfeasible}}
	}
	return pod
}

func (r requirements) api() corev1.ResourceRequirements {
	return corev1.ResourceRequirements{Requests: r.requests.list(), Limits: r.limits.list()}
}

func (r requirements) isEmpty() bool { return len(r.requests)+len(r.limits) == 0 }
