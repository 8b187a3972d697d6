// Package cluster is the data that the readers of a plan hand to its solver: nodes, pods and what they take up.
package cluster

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
)

// Resources are amounts: of CPU in thousandths, and of all else in units.
type Resources map[corev1.ResourceName]int64

type Node struct {
	Name        string
	Labels      selector.Labels
	Taints      []corev1.Taint
	Cordoned    bool
	Version     kube.Version // of its kubelet, if that is known
	Allocatable Resources    // nil for no limits; otherwise a node has none of what it does not list
	Pool        string       // the NodePool that would supply it; "" if it exists
}

// Footprint is what each pod of a template asks of the cluster, once the API server has admitted it.
type Footprint struct {
	Requests    Resources
	RequestsAt  diag.Span
	Ports       []HostPort
	HostNetwork bool

	Priority      int32
	NeverPreempts bool
	Charges       []Charge
	Refusal       *Obstacle // why the API server creates no such pod
}

// HostPort is a port that a pod takes on its node.
type HostPort struct {
	IP, Protocol string // "" is every address
	Port         int32
	At           diag.Span
}

// Obstacle is what keeps a pod from some nodes, or from all.
type Obstacle struct {
	At         diag.Span
	Text, Help string // Text is a clause that stands by itself
}

// Quota is one limit of a ResourceQuota. All the pods that it counts point to the same one.
type Quota struct {
	Name     string
	Resource corev1.ResourceName // as the quota spells it, such as requests.cpu or pods
	Hard     int64
	Used     int64 // as its status says
	At       diag.Span
}

// Charge is what one pod uses of a quota.
type Charge struct {
	Quota  *Quota
	Amount int64
}
