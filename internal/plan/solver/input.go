package solver

import (
	"slices"
	"time"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/plan/cluster"
)

type (
	Node      = cluster.Node
	Resources = cluster.Resources
)

// Cluster is the nodes, what runs on them, and the change.
type Cluster struct {
	Nodes      []Node
	Workloads  []Workload
	Budgets    []*ir.DisruptionBudget
	Finished   map[string][]Finished // by namespace
	Surges     []Surge
	Namespaces map[string]selector.Labels // the labels of those that are given
	Version    kube.Version               // of Kubernetes; a fix is offered only if it has the fields
	Spelling   selector.Spelling          // of the rules that a fix suggests
}

// Finished is a pod of a Job that has ended. It takes no room, but a budget may still select it.
type Finished struct {
	*ir.Workload
	Node int
}

// Template is what a pod asks of the cluster, once it has been admitted.
type Template struct {
	*ir.Workload
	cluster.Footprint
	Volumes cluster.Volumes
}

// Workload is a controller or a bare pod. Unless the change applies it, its template gives only its name and its count.
type Workload struct {
	Template
	Applied      bool
	Controlled   bool                // it is a pod that something would create again
	ReplicaOf    *ir.Workload        // that something, if it is known
	Hash         string              // of its revision, if pods of that exist
	DaemonUpdate *kube.RollingUpdate // of a DaemonSet that replaces its pods by itself
	Pods         []Pods

	cuts []int // the replicas, in order, at which a further group starts
}

// controller returns what creates the workload's pods, or nil.
func (w *Workload) controller() *ir.Workload {
	if w.Kind.Bare {
		return w.ReplicaOf
	}
	return w.Workload
}

// Pods are pods that exist, and that differ only in their nodes. Their labels are those of the template, in full.
type Pods struct {
	Template
	Nodes       []int    // none for a pod that is Pending
	Members     []Member // one for each of the Nodes, if the pods are known by name
	Ordinal     int      // in a numbered workload
	Outdated    bool     // the change replaces them
	Terminating bool
	Assumed     bool // their nodes are a plan's choice, and not known
}

// Member is what tells a pod from those like it.
type Member struct {
	Name   string
	Health Health
}

// Health is how a disruption budget sees a pod that has a node.
type Health uint8

const (
	Ready    Health = iota
	Unready         // it runs, and is not ready
	Starting        // its phase is still Pending
)

type Options struct {
	Timeout time.Duration
	Reserve time.Duration // the searches end so much earlier, to leave time for a later plan
	Lose    []string      // topology keys, each of whose domains is lost in turn
	Drain   bool
	Terse   bool // only the Faults are wanted, so no time is spent on advice or on how sure each is
	Layout  bool // fill in that of the Result
}

type Verdict string

const (
	Fits       Verdict = "fits"
	Impossible Verdict = "impossible"
	Unknown    Verdict = "unknown"
)

type Placement struct {
	Workload *ir.Workload
	Node     *Node
	Replica  int // counted from 0
}

type Result struct {
	Verdict    Verdict
	Placements []Placement // of the applied workloads: the pods that stay, and then an order of creation that the scheduler accepts
	Found      diag.List
	Unplaced   []*ir.Workload // if it is impossible, the workload that each of the first findings is about
	Crowded    bool           // some pod was left without a node, at the start, in an update or after a loss
	Layout     *Layout
	Assurances []string // a sentence for each question that was asked, and has a good answer
	Faults     []Fault
	Undecided  bool // the time ran out on some question
}

// Fault is a finding that more nodes might mend. Its code and its subject tell it from others, on any cluster.
type Fault struct {
	diag.Diagnostic
	Subject string // a workload or a budget
}

func (f Fault) ID() [2]string { return [2]string{f.Code, f.Subject} }

func subject(name, namespace string) string {
	if namespace == "default" {
		return name
	}
	return name + " in " + namespace
}

// withConstraints returns a copy of the cluster in which a workload's template has other constraints. The groups keep their ids.
func (c Cluster) withConstraints(w *workload, change func([]*ir.Constraint) []*ir.Constraint) Cluster {
	c.Workloads = slices.Clone(c.Workloads)
	edited := *w.Template.Workload
	edited.Constraints = change(slices.Clone(c.Workloads[w.index].Constraints))
	c.Workloads[w.index].Workload = &edited
	return c
}
