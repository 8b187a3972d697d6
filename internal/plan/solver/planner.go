// Package solver decides whether pods fit one given cluster, and what becomes of them there.
//
// It keeps counts of pods by domain (state.go), over which each of the scheduler's filters is written once
// (filters.go). A first start, a change (change.go), a later update (next_update.go), a loss (loss.go, outage.go),
// a drain (drain.go) and an autoscaler's maximum (scale.go) are scenarios over those filters.
//
// To place pods it tries the cheapest method first. Greedy placement finds most possible cases (greedy.go). Counting
// and matching prove most impossible ones (bounds.go). The rest goes by turns to a local search (repair.go), and to an
// exact one over every order of creation, in which interchangeable nodes are tried once (search.go). Only a proof says
// impossible, and only a placement that passed every filter in order says fits. The time is shared out in clock.go.
package solver

import (
	"context"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir"
)

type planner struct {
	Cluster
	*clock
	history  []step // from the cluster as it is given to the state that the scenarios start from
	crowded  bool
	unplaced []*ir.Workload
	isStuck  map[*workload]bool   // an update of it has been reported
	losses   map[*topology][]loss // by domain; kept only for a layout

	isTerse, isUndecided bool
	assurances           []string
	faults               []Fault

	scaledAway map[*workload][]step // the pods that a lower count is taken to delete, where its controller has a choice
}

func newPlanner(ctx context.Context, c Cluster, opts Options) (p *planner, stop func()) {
	p = &planner{Cluster: c, isStuck: map[*workload]bool{}}
	p.clock, stop = newClock(ctx, opts)
	return p, stop
}

// Plan applies the change, and then tries each later update and each loss. If the context ends, the result is incomplete.
func Plan(ctx context.Context, c Cluster, opts Options) Result {
	c, tooMany := c.split()
	if tooMany != nil {
		return Result{Verdict: Unknown, Found: tooMany}
	}
	p, cancel := newPlanner(ctx, c, opts)
	defer cancel()
	if p.isTerse = opts.Terse; opts.Layout {
		p.losses = map[*topology][]loss{}
	}
	s := p.firstState()
	verdict, found := p.apply(s)
	found.Add(s.mixedSystems()...)
	r := Result{Verdict: verdict}
	if verdict == Fits {
		found.Add(s.preemptions(p.history)...)
		found.Add(p.askAfterChange(s, opts)...)
		r.Placements = s.placements(p.history)
	} else if !opts.Terse {
		found.Add(p.askDespitePending(s, opts)...)
	}
	if opts.Layout && verdict == Fits {
		r.Layout = p.layout(s)
	} else if opts.Layout {
		r.Layout = &Layout{Pods: xslices.Map(s.roster(), pod.export)}
	}
	r.Found, r.Unplaced, r.Crowded = found, p.unplaced, p.crowded || verdict != Fits
	r.Assurances, r.Faults, r.Undecided = p.assurances, p.faults, p.isUndecided || verdict == Unknown
	return r
}

// askAfterChange asks the questions that are about a later time.
func (p *planner) askAfterChange(s *state, opts Options) (found diag.List) {
	p.advance(s, removal(s.terminating()...))
	if !p.isTerse {
		found = p.strandedInTime(s)
	}
	found.Add(p.nextUpdates(s)...)
	for _, key := range opts.Lose {
		found.Add(p.lossesOf(s, key)...)
	}
	if opts.Drain {
		found.Add(p.drains(s)...)
	}
	if len(p.Surges) > 0 {
		found.Add(p.ask("the maximum of each autoscaler", p.scales)...)
	}
	return found
}

// askDespitePending places the pods that fit. A drain is still judged, since a Pending pod is a common cause of a stuck one,
// unless an update leaves it open which pods there are.
func (p *planner) askDespitePending(s *state, opts Options) (found diag.List) {
	var unasked []string
	if len(opts.Lose) > 0 {
		unasked = append(unasked, "a loss")
	}
	if len(p.Surges) > 0 {
		unasked = append(unasked, "an autoscaler's maximum")
	}
	if opts.Drain {
		s.replay(removal(s.terminating()...))
	}
	if opts.Drain || opts.Layout {
		s.placeMost()
	}
	if opts.Drain && slices.ContainsFunc(s.groups, (*group).isOutdated) {
		unasked = append(unasked, "a drain")
	} else if opts.Drain {
		found = p.drains(s)
	}
	if len(unasked) > 0 {
		found.Add(code.NotModelled.Note(diag.Span{}, "%s is judged only once every pod has a node", spell.List(unasked, "or")).
			WithHelp("make the pods fit first; --grow says how many nodes would answer every question"))
	}
	return found
}

// fault notes a finding about some workloads or budgets as a Fault, unless it is only a note.
func (p *planner) fault(d diag.Diagnostic, subjects ...string) diag.Diagnostic {
	for _, subject := range subjects {
		if d.Severity != diag.Note {
			p.faults = append(p.faults, Fault{d, subject})
		}
	}
	return d
}

// placeMost puts on the nodes as many of the wanted pods as a greedy pass can.
func (s *state) placeMost() []step {
	wanted := s.wanted()
	steps, _ := s.greedy(s.partnersFirst(s.having(wanted)), wanted, scoring{})
	return steps
}

// Start places as many of the pods as it can, and asks nothing more. Those that are left Pending have no node.
// It reports false if the time ran out before each pod had been tried.
func Start(ctx context.Context, c Cluster, opts Options) ([]Placement, bool) {
	c, _ = c.split() // past the limit the replicas are taken to be alike
	p, cancel := newPlanner(ctx, c, opts)
	defer cancel()
	s := p.firstState()
	steps := s.likeliestScaleDown()
	s.replay(steps)
	outdated := s.outdated()
	s.replay(outdated)
	wanted := s.wanted()
	o := p.solve(s, wanted)
	if s.replay(o.steps); o.verdict != Fits {
		o.steps = s.placeMost()
	}
	placements := s.placements(slices.Concat(steps, outdated, o.steps))
	for _, g := range s.having(wanted) {
		for n := g.placed; n < g.replicas && !g.awaitsTurn() && (n == g.placed || !g.inOrder()); n++ {
			placements = append(placements, Placement{Workload: g.Workload, Replica: g.first + n})
		}
	}
	return placements, o.verdict == Fits || !p.isLate()
}

// placements lists the pods of the applied workloads in the state that the steps have led to.
func (s *state) placements(history []step) (all []Placement) {
	type seat struct {
		group *group
		node  int
	}
	created, removed, fresh := make(map[seat]int, len(history)), map[seat]int{}, make([]step, 0, len(history))
	for _, m := range slices.Backward(history) {
		switch at := (seat{m.group, m.node}); {
		case m.kind != placed:
			removed[at]++
		case removed[at] > 0: // a pod that was taken off again does not count
			removed[at]--
		default:
			created[at]++
			fresh = append(fresh, m)
		}
	}
	slices.Reverse(fresh)
	all = slices.Grow(all, len(fresh))
	for _, g := range s.groups {
		for _, node := range g.on {
			if at := (seat{g, int(node)}); created[at] > 0 {
				created[at]--
			} else if g.owner.Applied {
				all = append(all, Placement{g.owner.Template.Workload, &s.nodes[node], g.first})
			}
		}
	}
	seen := demand{}
	for _, m := range fresh {
		if g := m.group; g.owner.Applied {
			all = append(all, Placement{Workload: g.owner.Template.Workload, Node: &s.nodes[m.node], Replica: g.first + seen[g.id]})
			seen[g.id]++
		}
	}
	return all
}
