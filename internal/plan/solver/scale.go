package solver

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
)

// This file asks whether the autoscalers can reach their maxima. The pods that have nodes stay on them.

// Surge is the replicas that an autoscaler may add to a workload.
type Surge struct {
	Workload     // applied, with just those replicas
	Of       int // among the cluster's workloads, unless it has no pod
	From     int // the count that it has
	Most     int
	At       diag.Span
}

// withSurges returns the state after the history, with a workload for each surge. The other groups keep their ids.
func (p *planner) withSurges() (*state, []*workload) {
	c, known := p.Cluster, len(p.Workloads)
	c.Workloads = slices.Clone(c.Workloads)
	for _, surge := range p.Surges {
		if surge.From > 0 {
			surge.Hash = cmp.Or(surge.Hash, c.Workloads[surge.Of].revisionHash(surge.Of))
		}
		c.Workloads = append(c.Workloads, surge.Workload)
	}
	c, _ = c.split() // past the limit the replicas are taken to be alike
	copy(c.Workloads, p.Workloads)
	s := p.replayedOn(c, p.history)
	s.constrainApplied(s.workloads[known:]...)
	return s, s.workloads[known:]
}

// attempt is how far some surges get at once.
type attempt struct {
	outcome
	surges []*workload
}

// scales tries every autoscaler at once and, if that fails, each alone.
func (p *planner) scales() (found diag.List) {
	s, surges := p.withSurges()
	all := p.scaleUp(s, surges)
	if all.verdict != Fits {
		var fitAlone []*workload
		for _, w := range surges {
			if p.isLate() {
				return nil
			} else if alone := p.scaleUp(s, []*workload{w}); alone.verdict == Fits {
				fitAlone = append(fitAlone, w)
			} else {
				found.Add(p.explainAttempt(s, alone))
			}
		}
		if len(found) > 0 {
			all = p.scaleUp(s, fitAlone)
		}
	}
	if all.verdict != Fits {
		return append(found, p.explainAttempt(s, all))
	}
	s.replay(all.steps)
	for _, d := range slices.Concat(s.preemptions(all.steps), p.strandedByVolumes(s, all.surges)) {
		d.Message = "at its maximum, " + d.Message
		found.Add(d)
	}
	if !slices.ContainsFunc(found, func(d diag.Diagnostic) bool { return d.Severity != diag.Note }) {
		p.assurances = append(p.assurances, fmt.Sprintf("The autoscalers can add their %s, all at once.", spell.Count(podsOf(groupsOf(surges)), "further pod")))
	}
	return found
}

func groupsOf(workloads []*workload) []*group {
	return slices.Concat(xslices.Map(workloads, (*workload).groups)...)
}

// scaleUp leaves the state as it found it. If the pods do not fit, the steps are those of a greedy pass.
func (p *planner) scaleUp(s *state, surges []*workload) attempt {
	wanted := s.wanted().only(groupsOf(surges))
	defer p.halve()()
	o := p.solve(s, wanted)
	if o.verdict != Fits {
		var left demand
		o.steps, left = s.tryGreedy(s.hardestFirst(wanted), wanted, scoring{lookAhead: true, preempt: true})
		if o.stuck = s.having(left.only(groupsOf(surges))); len(o.stuck) == 0 {
			o.verdict = Fits
		}
	}
	return attempt{o, surges}
}

func (a attempt) podsOf(w *workload) (pods int) {
	for _, m := range a.steps {
		if m.group.owner == w {
			pods += int(m.by())
		}
	}
	return pods
}

// improve adds to the pods of one surge for as long as another order, or other nodes, take one more. It reports whether
// the count is then proved the highest.
func (p *planner) improve(s *state, a *attempt) bool {
	defer p.halve()()
	for w := a.surges[0]; ; {
		wanted, more := demand{}, a.podsOf(w)+1
		for _, g := range w.current.groups {
			if wanted[g.id] = min(g.size, more); more > 0 {
				more, a.stuck[0] = more-wanted[g.id], g
			}
		}
		o := p.solve(s, wanted)
		if o.verdict != Fits {
			return o.verdict == Impossible
		}
		a.steps = o.steps
	}
}

func (p *planner) explainAttempt(s *state, a attempt) diag.Diagnostic {
	w, only := a.stuck[0].owner, "only"
	surge := p.Surges[w.index-len(p.Workloads)]
	if a.verdict == Unknown {
		return p.outOfTime(surge.At, "the maximum of "+names(groupsOf(a.surges)))
	} else if len(a.surges) == 1 && !p.isTerse && !p.improve(s, &a) {
		only = "perhaps only"
	}
	s.replay(a.steps)
	defer s.undo(a.steps)
	p.crowded = true
	v, fit := s.survey(a.stuck[0], nil), surge.From+a.podsOf(w)
	d := code.CannotScale.Warning(surge.At, "%s may scale to %d, and %s %d of its pods fit: %s", w.Template.Workload, surge.Most, only, fit, v.after("")).
		WithHelp("lower the maximum to %d; or %s", fit, v.helpWithRoom())
	if len(a.surges) > 1 {
		d = code.CannotScale.Warning(surge.At, "the maxima of %s each fit alone, but not all at once: with the others scaled up, %s may get %d of its %d pods: %s",
			names(groupsOf(a.surges)), w.Template.Workload, fit, surge.Most, v.after("")).WithHelp("unless they never peak together, lower a maximum; or %s", v.helpWithRoom())
	}
	d.Related = located(v.causes)
	if len(a.surges) > 1 {
		return p.fault(d, "the autoscalers together")
	}
	return p.fault(d, w.subject())
}
