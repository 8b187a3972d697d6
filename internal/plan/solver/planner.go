// Package solver answers for one cluster what the prover answers for all: do the pods fit?
//
// It models the scheduler's hard filters as counts of pods by domain (state.go), and works from cheap to dear.
// Counting and matching prove most impossible cases (bounds.go). Placing pods greedily, as a patient scheduler
// would, finds most possible ones (greedy.go). What is left goes to an exact search over every order of creation, in
// which interchangeable nodes are tried once (search.go). Only a proof says impossible, and only a placement that
// passed every filter in order says fits.
package solver

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/ir/selector"
)

// Resources are amounts: of CPU in thousandths, and of all else in units.
type Resources map[corev1.ResourceName]int64

// Node is a node of the cluster.
type Node struct {
	Name        string
	Labels      selector.Labels
	Taints      []corev1.Taint
	Cordoned    bool
	Allocatable Resources // nil for no limits; otherwise a node has none of what it does not list
}

// Pod is a workload with what each of its pods takes up. One with a NodeName is running there already.
type Pod struct {
	*ir.Workload
	Requests    Resources
	RequestsAt  diag.Span
	Ports       []HostPort
	HostNetwork bool
}

// HostPort is a port that a pod takes on its node.
type HostPort struct {
	IP, Protocol string // "" is every address
	Port         int32
	At           diag.Span
}

// Cluster is what is to be planned.
type Cluster struct {
	Nodes      []Node
	Pods       []Pod
	Namespaces map[string]selector.Labels // the labels of those that are given
}

// Options say what else to ask, and for how long.
type Options struct {
	Timeout time.Duration
	Lose    []string // topology keys, each of whose domains is lost in turn
}

// Verdict speaks of the first start.
type Verdict string

// The verdicts.
const (
	Fits       Verdict = "fits"
	Impossible Verdict = "impossible"
	Unknown    Verdict = "unknown"
)

// Placement is one replica on its node.
type Placement struct {
	Workload *ir.Workload
	Node     *Node
}

// Result is the answer.
type Result struct {
	Verdict    Verdict
	Placements []Placement // in an order of creation that the scheduler accepts
	Found      diag.List
}

// Plan places the pods, and then tries each rollout and each loss.
func Plan(c Cluster, opts Options) Result {
	p := &planner{Cluster: c, deadline: time.Now().Add(opts.Timeout)}
	s := newState(c)
	outcome := p.solve(s, s.wanted())
	switch outcome.verdict {
	case Impossible:
		return Result{Verdict: Impossible, Found: p.explain(s, outcome)}
	case Unknown:
		return Result{Verdict: Unknown, Found: diag.List{
			code.Budget.Warning(outcome.stuck[0].At, "the time ran out before a placement was found or ruled out; %s is the hardest to place", outcome.stuck[0].Workload).
				WithHelp("allow more time with --timeout, or plan fewer workloads at once"),
		}}
	case Fits:
	}
	result := Result{Verdict: Fits, Found: p.deadEnd(s)}
	s.replay(outcome.bindings)
	for _, m := range outcome.bindings {
		result.Placements = append(result.Placements, Placement{m.group.Workload, &c.Nodes[m.node]})
	}
	result.Found.Add(p.rollouts(s, outcome.bindings)...)
	for _, key := range opts.Lose {
		result.Found.Add(p.losses(s, key)...)
	}
	return result
}

type planner struct {
	Cluster
	deadline time.Time
}

func (p *planner) late() bool { return time.Now().After(p.deadline) }

// counts is a number of pods for each group.
type counts []int

func (t counts) sum() (total int) {
	for _, n := range t {
		total += n
	}
	return total
}

// outcome is a verdict with its evidence.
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
	// A few groups that cannot fit settle it for all, and are quicker to search.
	const glance = 50_000
	for _, part := range [][]*group{s.withDependencies(stuck[:1]), s.withDependencies(s.withAntiAffine(stuck[0]))} {
		if some := wanted.only(part); some.sum() < wanted.sum() {
			if verdict, _ := p.search(s, some, glance); verdict == Impossible {
				return outcome{verdict: Impossible, stuck: part}
			}
		}
	}
	verdict, bindings := p.search(s, wanted, unbounded)
	if verdict == Impossible {
		stuck = s.having(wanted)
	}
	return outcome{verdict: verdict, bindings: bindings, stuck: stuck}
}

func (t counts) only(groups []*group) counts {
	some := make(counts, len(t))
	for _, g := range groups {
		some[g.id] = t[g.id]
	}
	return some
}
