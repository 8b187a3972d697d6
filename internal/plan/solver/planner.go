// Package solver decides whether pods fit one given cluster.
//
// It models the scheduler's hard filters as counts of pods by domain (state.go), and tries the cheapest method first.
// Counting and matching prove most impossible cases (bounds.go). Greedy placement finds most possible ones (greedy.go).
// The rest goes to an exact search over every order of creation, in which interchangeable nodes are tried once
// (search.go). Only a proof says impossible, and only a placement that passed every filter in order says fits.
package solver

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/meter"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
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
}

// Pod is a workload with what each of its pods takes up. One with a NodeName is running there already.
type Pod struct {
	*ir.Workload
	Requests    Resources
	RequestsAt  diag.Span
	Ports       []HostPort
	HostNetwork bool

	cuts []int // the replicas, in order, at which a further group starts
}

// HostPort is a port that a pod takes on its node.
type HostPort struct {
	IP, Protocol string // "" is every address
	Port         int32
	At           diag.Span
}

type Cluster struct {
	Nodes      []Node
	Pods       []Pod
	Namespaces map[string]selector.Labels // the labels of those that are given
	Version    kube.Version               // of Kubernetes; a fix is offered only if it has the fields
}

type Options struct {
	Timeout time.Duration
	Lose    []string // topology keys, each of whose domains is lost in turn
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
}

type Result struct {
	Verdict    Verdict
	Placements []Placement // in an order of creation that the scheduler accepts
	Found      diag.List
}

// Plan places the pods, and then tries each rollout and each loss. If the context ends, the result is incomplete.
func Plan(ctx context.Context, c Cluster, opts Options) Result {
	timed, cancel := context.WithTimeout(ctx, opts.Timeout)
	defer cancel()
	c, tooMany := c.split()
	if tooMany != nil {
		return Result{Verdict: Unknown, Found: tooMany}
	}
	p := &planner{Cluster: c, timed: meter.New(timed, meter.Unlimited), untimed: meter.New(ctx, meter.Unlimited)}
	s := newState(c)
	o := p.solve(s, s.wanted())
	switch o.verdict {
	case Impossible:
		return Result{Verdict: Impossible, Found: p.explain(s, o)}
	case Unknown:
		return Result{Verdict: Unknown, Found: diag.List{
			code.Budget.Warning(o.stuck[0].At, "the time ran out before a placement was found or ruled out; %s is the hardest to place", o.stuck[0].Workload).
				WithHelp("allow more time with --timeout, or plan fewer workloads at once"),
		}}
	case Fits:
	}
	result := Result{Verdict: Fits, Found: p.deadEnd(s)}
	p.start = o.bindings
	s.replay(p.start)
	result.Placements = xslices.Map(p.start, func(b binding) Placement { return Placement{b.group.Workload, &c.Nodes[b.node]} })
	result.Found.Add(p.rollouts(s)...)
	for _, key := range opts.Lose {
		result.Found.Add(p.losses(s, key)...)
	}
	return result
}

type planner struct {
	Cluster
	start   []binding    // the placement of the first start
	timed   *meter.Meter // spent once the timeout has passed
	untimed *meter.Meter // for the cheap work that is done even then
}

// quickSteps bounds a search that is only a shortcut, or only shortens a message.
const quickSteps = 50_000

type outcome struct {
	verdict  Verdict
	bindings []binding  // if it fits
	proofs   []shortage // if counting shows that it cannot
	stuck    []*group   // otherwise, the groups that were left over or that cannot all be placed
}

// solve places more pods, and leaves the state as it found it.
func (p *planner) solve(s *state, wanted counts) outcome {
	if proofs := s.shortages(wanted); len(proofs) > 0 {
		return outcome{verdict: Impossible, proofs: proofs}
	}
	bindings, stuck := p.greedyWithRetries(s, wanted)
	if len(stuck) == 0 {
		return outcome{verdict: Fits, bindings: bindings}
	}
	// If a few groups cannot fit then all cannot, and a few are quicker to search.
	withAvoided := xslices.Filter(s.groups, func(other *group) bool {
		return other == stuck[0] || slices.ContainsFunc(stuck[0].antiAffinity, func(c *counter) bool { return c.has(other) })
	})
	for _, part := range [][]*group{s.withDependencies(stuck[:1]), s.withDependencies(withAvoided)} {
		if some := wanted.only(part); some.sum() < wanted.sum() && p.refutes(s, some, quickSteps) {
			return outcome{verdict: Impossible, stuck: part}
		}
	}
	verdict, bindings := p.search(s, wanted, meter.Unlimited)
	if verdict == Impossible {
		stuck = s.having(wanted)
	}
	return outcome{verdict: verdict, bindings: bindings, stuck: stuck}
}

// counts is a number of pods for each group, or for each node or domain.
type counts []int

func (c counts) sum() (total int) {
	for _, n := range c {
		total += n
	}
	return total
}

// of returns the part of c that is about a revision, whose groups have consecutive ids.
func (c counts) of(r *revision) counts { return c[r.groups[0].id:][:len(r.groups)] }

func (c counts) only(groups []*group) counts {
	some := make(counts, len(c))
	for _, g := range groups {
		some[g.id] = c[g.id]
	}
	return some
}

// withConstraints returns a copy of the cluster in which one workload has other constraints. The groups keep their ids.
func (c Cluster) withConstraints(r *revision, change func([]*ir.Constraint) []*ir.Constraint) Cluster {
	c.Pods = slices.Clone(c.Pods)
	for i, p := range c.Pods {
		if p.At == r.At && p.String() == r.String() {
			c.Pods[i].Workload = new(*p.Workload)
			c.Pods[i].Constraints = change(slices.Clone(p.Constraints))
		}
	}
	return c
}
